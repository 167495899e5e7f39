#include "opari-lite/c/taskloops.h"

enum { DEEPEST_CALL = 8, MOST_HEAD_TOKENS = 64 };

/* A loop of fewer steps is too short for two events, and may be unrolled so that the one around it is vectorised. */
#define FEW_STEPS "[1-9][0-9]?[uUlL]*"

struct judge {
    struct functions *functions;
    GHashTable *verdicts[2]; /* by `may_get_few`: the bodies of a name -> whether all are long */
    GHashTable *constants;   /* a name -> whether it is defined as FEW_STEPS */
    int depth;
};

/* With `may_get_few`, a loop's bound may be a parameter for which the caller has passed a small number. */
static bool is_long(struct judge *judge, struct range range, bool may_get_few);

static bool is_few(struct unit *unit, struct token token)
{
    g_autofree char *text = g_ascii_isdigit(unit->text[token.start]) ? token_text(unit, token) : NULL;
    return text && g_regex_match_simple("^" FEW_STEPS "$", text, G_REGEX_RAW, 0);
}

static bool is_small_constant(struct judge *judge, struct token token)
{
    struct unit *unit = judge->functions->unit;
    if (token.kind != TOKEN_WORD || g_ascii_isdigit(unit->text[token.start])) {
        return is_few(unit, token);
    }
    g_autofree char *name = token_text(unit, token), *escaped = g_regex_escape_string(name, -1);
    void *answer = NULL;
    if (!g_hash_table_lookup_extended(judge->constants, name, NULL, &answer)) {
        g_autofree char *definition = g_strdup_printf(
            "\\b(const(expr)?\\b[\\w: ]{0,40}|enum\\b[^;]{0,200}?)\\b%s\\s*=\\s*" FEW_STEPS "\\s*[;,}]", escaped);
        answer = GINT_TO_POINTER(g_regex_match_simple(definition, unit->text, G_REGEX_RAW, 0));
        g_hash_table_insert(judge->constants, g_steal_pointer(&name), answer);
    }
    return answer != NULL;
}

/* Given a lexer after the call's opening parenthesis. */
static bool passes_few(struct judge *judge, struct lexer lexer)
{
    int before = ',';
    for (struct token token = lexer_next(&lexer), next; token.kind != TOKEN_END && token_nesting(token) >= 0;
         before = token.kind, token = next) {
        if (token_nesting(token) > 0) {
            lexer_close(&lexer);
        }
        next = lexer_next(&lexer);
        if (before == ',' && (next.kind == ',' || next.kind == ')') && is_small_constant(judge, token)) {
            return true;
        }
    }
    return false;
}

static bool are_long(struct judge *judge, const GArray *bodies, bool may_get_few)
{
    GHashTable *verdicts = judge->verdicts[may_get_few];
    void *verdict = NULL;
    if (judge->depth < DEEPEST_CALL && !g_hash_table_lookup_extended(verdicts, bodies, NULL, &verdict)) {
        /* A function that is met again meanwhile is recursive. */
        g_hash_table_insert(verdicts, (void *)bodies, GINT_TO_POINTER(true));
        bool all = true;
        judge->depth++;
        for (guint i = 0; i < bodies->len && all; i++) {
            all = is_long(judge, g_array_index(bodies, struct range, i), may_get_few);
        }
        judge->depth--;
        verdict = GINT_TO_POINTER(all);
        g_hash_table_insert(verdicts, (void *)bodies, verdict);
    }
    return verdict != NULL;
}

/* A function from elsewhere is taken for long if it is called for its effect; in an expression it may be `sqrt`. */
static bool is_long_call(struct judge *judge, struct token name, struct lexer arguments, bool is_statement,
                         bool may_get_few)
{
    g_autofree char *word = token_text(judge->functions->unit, name);
    const GArray *bodies = functions_named(judge->functions, word);
    if (!bodies) {
        return is_statement && word[0] != '_' && !g_str_has_prefix(word, "mem") && !g_str_has_prefix(word, "sincos");
    }
    return are_long(judge, bodies, may_get_few || passes_few(judge, arguments));
}

/* Given a lexer after `for` or `while`. `while (0)` is no loop. */
static bool is_long_loop(struct judge *judge, struct lexer lexer, bool is_for, bool may_get_few)
{
    lexer_next(&lexer);
    struct token last = {0};
    int semicolons = is_for ? 2 : 1;
    for (int tokens = 0; tokens < MOST_HEAD_TOKENS; tokens++) {
        struct token token = lexer_next(&lexer);
        if (token.kind == (is_for ? ';' : ')') && --semicolons == 0) {
            bool is_zero = token_is(lexer.unit, last, "0");
            bool is_name = last.kind == TOKEN_WORD && !g_ascii_isdigit(lexer.unit->text[last.start]);
            return is_for ? !is_zero && !(may_get_few && is_name) && !is_small_constant(judge, last)
                          : tokens > 1 || !is_zero;
        }
        last = token;
    }
    return true;
}

static bool is_long(struct judge *judge, struct range range, bool may_get_few)
{
    struct unit *unit = judge->functions->unit;
    struct lexer lexer = {unit, range.start, true};
    struct token previous = {.kind = ';'};
    int before = 0;
    for (struct token token; (token = lexer_next(&lexer)).start < range.end; before = previous.kind, previous = token) {
        bool is_for = token_is(unit, token, "for");
        bool is_statement = before == ';' || before == '{' || before == '}';
        if (token.kind == TOKEN_PRAGMA ||
            ((is_for || token_is(unit, token, "while")) && is_long_loop(judge, lexer, is_for, may_get_few)) ||
            (token.kind == '(' && token_may_name_function(unit, previous) &&
             is_long_call(judge, previous, lexer, is_statement, may_get_few))) {
            return true;
        }
    }
    return false;
}

void find_long_taskloops(struct functions *functions, GPtrArray *sites)
{
    g_autoptr(GHashTable) verdicts = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) verdicts_with_few = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) constants = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct judge judge = {functions, {verdicts, verdicts_with_few}, constants, 0};
    for (guint i = 0; i < sites->len; i++) {
        struct c_site *site = sites->pdata[i];
        if (site->directive && !site->silent && directive_has_leaf(site->directive, CONSTRUCT_TASKLOOP)) {
            site->long_iterations =
                site->node->loops && is_long(&judge, (struct range){site->node->body_start, site->end}, false);
        }
    }
}
