#include "opari-lite/c/plain_bodies.h"

enum { DEEPEST_CALL = 16 };

/* Functions from elsewhere that only compute, throw, or tell of a failed assertion; and what only looks like a call. */
static const char harmless[] =
    "^(__builtin_(?!.*(jmp|exit|fork))|__(atomic|sync|assert|glibcxx|throw)_|_mm\\d*_|omp_get_|"
    "(bool|char|short|int|long|unsigned|float|double|size_t|constexpr|noexcept|catch)$|"
    "(mem(cpy|move|set)|(a?(sin|cos|tan)h?|atan2|exp(2|m1)?|log(2|10|1p)?|pow|sqrt|cbrt|hypot|erfc?|"
    "(f|l|ll)?abs|fm(in|ax|od|a)|floor|ceil|l?l?(round|rint)|trunc|copysign)[fl]?)$)";

struct judge {
    struct functions *functions;
    GHashTable *verdicts; /* the bodies of a name -> whether all are plain */
    int depth;
};

static bool is_plain(struct judge *judge, struct range range);

static bool are_plain(struct judge *judge, const GArray *bodies)
{
    void *verdict = NULL;
    if (judge->depth < DEEPEST_CALL && !g_hash_table_lookup_extended(judge->verdicts, bodies, NULL, &verdict)) {
        /* A recursion ends here. */
        g_hash_table_insert(judge->verdicts, (void *)bodies, NULL);
        bool all = true;
        judge->depth++;
        for (guint i = 0; i < bodies->len && all; i++) {
            all = is_plain(judge, g_array_index(bodies, struct range, i));
        }
        judge->depth--;
        verdict = GINT_TO_POINTER(all);
        g_hash_table_insert(judge->verdicts, (void *)bodies, verdict);
    }
    return verdict != NULL;
}

/* A name before `<` is a call only if it is that of a template. */
static bool is_plain_use(struct judge *judge, struct token name, bool is_call)
{
    g_autofree char *word = token_text(judge->functions->unit, name);
    const GArray *bodies = functions_named(judge->functions, word);
    return (!bodies && !is_call) || g_regex_match_simple(harmless, word, G_REGEX_RAW, 0) ||
           (bodies && are_plain(judge, bodies));
}

static bool is_control(const struct unit *unit, struct token token)
{
    const char *text = unit->text + token.start;
    gssize length = (gssize)(token.end - token.start);
    return token.kind == TOKEN_PRAGMA && (g_strstr_len(text, length, "pomp") || g_strstr_len(text, length, " inst "));
}

static bool is_plain(struct judge *judge, struct range range)
{
    struct unit *unit = judge->functions->unit;
    struct lexer lexer = {unit, range.start, true};
    struct token previous = {0};
    int before[2] = {0};
    for (struct token token; (token = lexer_next(&lexer)).start < range.end; previous = token) {
        bool may_be_name = (token.kind == '(' || token.kind == '<') && token_may_name_function(unit, previous);
        bool calls_pointer = token.kind == '(' && (previous.kind == ']' || (previous.kind == ')' && before[1] == '*'));
        if (is_control(unit, token) || calls_pointer ||
            (may_be_name && !is_plain_use(judge, previous, token.kind == '('))) {
            return false;
        }
        before[1] = before[0];
        before[0] = previous.kind;
    }
    return true;
}

void find_plain_bodies(struct functions *functions, GPtrArray *sites)
{
    g_autoptr(GHashTable) verdicts = g_hash_table_new(NULL, NULL);
    struct judge judge = {functions, verdicts, 0};
    for (guint i = 0; i < sites->len; i++) {
        struct c_site *site = sites->pdata[i];
        if (site->node && site->node->points && !site->node->silent) {
            site->has_plain_body = is_plain(&judge, (struct range){site->head_end, site->end});
        }
    }
}
