#include "opari-lite/c/taskloops.h"

enum { DEEPEST_CALL = 8, MOST_HEAD_TOKENS = 64, MOST_PARAMETERS = 32 };

/* A loop of under 100 steps is too short for two events, and may be unrolled so that the one around it is vectorised.
 */
#define FEW "\\d\\d?[uUlL]*"

struct judge {
    struct functions *functions;
    GHashTable *verdicts;  /* the bodies of a name, and its small arguments -> whether all are long */
    GHashTable *constants; /* a name in capitals -> whether it is set only to small numbers; NULL until needed */
    int depth;
};

struct code {
    struct range range;
    struct range parameters;  /* of the function whose body it is */
    uint32_t small_arguments; /* a bit for each of those that gets a small number */
};

static bool is_long(struct judge *judge, struct code code);

static GHashTable *read_constants(const struct unit *unit)
{
    GHashTable *constants = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) setting =
        g_regex_new("\\b([A-Z][A-Z0-9_]*+) *+=(?!=)( *" FEW "\\s*[;,}])?", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(setting, unit->text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        char *name = g_match_info_fetch(match, 1);
        bool was_large = g_hash_table_contains(constants, name) && !g_hash_table_lookup(constants, name);
        g_hash_table_insert(constants, name, GINT_TO_POINTER(!was_large && g_match_info_get_match_count(match) > 2));
    }
    return constants;
}

static bool is_small_parameter(struct unit *unit, struct code code, const char *name)
{
    struct lexer lexer = {unit, code.parameters.start, true};
    uint32_t rest = code.small_arguments;
    for (struct token token; rest && (token = lexer_next(&lexer)).start < code.parameters.end;) {
        if (token_is(unit, token, name)) {
            return rest & 1;
        }
        rest >>= token.kind == ',';
    }
    return false;
}

static bool is_small(struct judge *judge, struct code code, struct token token)
{
    struct unit *unit = judge->functions->unit;
    g_autofree char *text = token_text(unit, token);
    if (g_ascii_isupper(*text) && !judge->constants) {
        judge->constants = read_constants(unit);
    }
    return g_ascii_isdigit(*text) ? g_regex_match_simple("^" FEW "$", text, G_REGEX_RAW, 0)
                                  : is_small_parameter(unit, code, text) ||
                                        (g_ascii_isupper(*text) && g_hash_table_lookup(judge->constants, text));
}

/* Given a lexer after the call's opening parenthesis. */
static uint32_t small_arguments(struct judge *judge, struct code code, struct lexer lexer)
{
    uint32_t found = 0;
    int before = ',', position = 0;
    for (struct token token = lexer_next(&lexer), next;
         token.kind != TOKEN_END && token_nesting(token) >= 0 && position < MOST_PARAMETERS;
         before = token.kind, token = next) {
        if (token_nesting(token) > 0) {
            lexer_close(&lexer);
        }
        next = lexer_next(&lexer);
        if (before == ',' && (next.kind == ',' || next.kind == ')') && is_small(judge, code, token)) {
            found |= 1U << position;
        }
        position += token.kind == ',';
    }
    return found;
}

static bool are_long(struct judge *judge, const GArray *bodies, uint32_t small)
{
    g_autofree char *key = g_strdup_printf("%p %x", (const void *)bodies, small);
    void *verdict = NULL;
    if (judge->depth < DEEPEST_CALL && !g_hash_table_lookup_extended(judge->verdicts, key, NULL, &verdict)) {
        /* A function that is met again meanwhile is recursive. */
        g_hash_table_insert(judge->verdicts, g_strdup(key), GINT_TO_POINTER(true));
        bool all = true;
        judge->depth++;
        for (guint i = 0; i < bodies->len && all; i++) {
            struct range body = g_array_index(bodies, struct range, i);
            all = is_long(judge, (struct code){body, functions_head_at(judge->functions, body.start), small});
        }
        judge->depth--;
        verdict = GINT_TO_POINTER(all);
        g_hash_table_insert(judge->verdicts, g_steal_pointer(&key), verdict);
    }
    return verdict != NULL;
}

/* A function from elsewhere is taken for long if it is called for its effect; in an expression it may be `sqrt`. */
static bool is_long_call(struct judge *judge, struct code code, struct token name, struct lexer arguments,
                         bool is_statement)
{
    g_autofree char *word = token_text(judge->functions->unit, name);
    const GArray *bodies = functions_named(judge->functions, word);
    if (!bodies) {
        return is_statement && word[0] != '_' && !g_str_has_prefix(word, "mem") && !g_str_has_prefix(word, "sincos");
    }
    return are_long(judge, bodies, small_arguments(judge, code, arguments));
}

/* Given a lexer after `for`. A loop is short if it counts up to a small bound, or down from one. */
static bool is_long_for(struct judge *judge, struct code code, struct lexer lexer)
{
    struct token last[4] = {0}; /* the latest first */
    bool is_test = false, starts_small = false;
    for (int tokens = 0; tokens < MOST_HEAD_TOKENS; tokens++) {
        struct token token = lexer_next(&lexer);
        if (token.kind == ';' && is_test) {
            int or_equal = last[1].kind == '=', relation = last[1 + or_equal].kind;
            bool compares = (relation == '<' || relation == '>') && last[2 + or_equal].kind == TOKEN_WORD;
            return !compares || !is_small(judge, code, last[0]) || (relation == '>' && !starts_small);
        }
        if (token.kind == ';') {
            is_test = true;
            starts_small = last[1].kind == '=' && is_small(judge, code, last[0]);
        }
        memmove(last + 1, last, sizeof last - sizeof *last);
        last[0] = token;
    }
    return true;
}

/* Given a lexer after `while`. */
static bool is_while_zero(struct lexer lexer)
{
    lexer_next(&lexer);
    struct token condition = lexer_next(&lexer);
    return lexer.unit->text[condition.start] == '0' && lexer_next(&lexer).kind == ')';
}

static bool is_long(struct judge *judge, struct code code)
{
    struct unit *unit = judge->functions->unit;
    struct lexer lexer = {unit, code.range.start, true};
    struct token previous = {.kind = ';'};
    int before = 0;
    for (struct token token; (token = lexer_next(&lexer)).start < code.range.end;
         before = previous.kind, previous = token) {
        bool is_statement = before == ';' || before == '{' || before == '}';
        if (token.kind == TOKEN_PRAGMA || (token_is(unit, token, "for") && is_long_for(judge, code, lexer)) ||
            (token_is(unit, token, "while") && !is_while_zero(lexer)) ||
            (token.kind == '(' && token_may_name_function(unit, previous) &&
             is_long_call(judge, code, previous, lexer, is_statement))) {
            return true;
        }
    }
    return false;
}

void find_long_taskloops(struct functions *functions, GPtrArray *sites)
{
    g_autoptr(GHashTable) verdicts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct judge judge = {functions, verdicts, NULL, 0};
    for (guint i = 0; i < sites->len; i++) {
        struct c_site *site = sites->pdata[i];
        if (site->directive && !site->silent && directive_has_leaf(site->directive, CONSTRUCT_TASKLOOP)) {
            site->long_iterations =
                site->node->loops && is_long(&judge, (struct code){.range = {site->node->body_start, site->end}});
        }
    }
    g_clear_pointer(&judge.constants, g_hash_table_unref);
}
