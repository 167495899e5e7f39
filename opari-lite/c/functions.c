#include "opari-lite/c/functions.h"

void ranges_add(GArray *ranges, size_t start, size_t end)
{
    struct range range = {start, end};
    g_array_append_val(ranges, range);
}

static void free_bodies(void *bodies)
{
    g_array_unref(bodies);
}

static void add_function(struct functions *functions, struct token name, size_t start, size_t end)
{
    g_autofree char *word = token_text(functions->unit, name);
    GArray *bodies = g_hash_table_lookup(functions->index, word);
    if (!bodies) {
        bodies = g_array_new(FALSE, FALSE, sizeof(struct range));
        g_hash_table_insert(functions->index, g_steal_pointer(&word), bodies);
    }
    ranges_add(bodies, start, end);
}

/* Outside functions, a brace after `name(...)` opens a body; any other opens a scope that may hold more functions. */
static void make_index(struct functions *functions)
{
    functions->index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_bodies);
    struct lexer lexer = {functions->unit, 0, true};
    struct token name = {0};
    struct token previous = {0};
    for (struct token token; (token = lexer_next(&lexer)).kind != TOKEN_END; previous = token) {
        if (token.kind == '(') {
            name = !name.kind && token_may_name_function(functions->unit, previous) ? previous : name;
            token = lexer_close(&lexer);
        } else if (token.kind == '{' && name.kind) {
            add_function(functions, name, token.start, lexer_close(&lexer).end);
            struct lexer ahead = lexer;
            int next = lexer_next(&ahead).kind;
            bool was_initialiser = next == ',' || next == '{';
            name.kind = was_initialiser ? name.kind : 0;
        } else if (token.kind == ';' || token.kind == '}') {
            name.kind = 0;
        }
    }
}

const GArray *functions_named(struct functions *functions, const char *name)
{
    if (!functions->index) {
        make_index(functions);
    }
    return g_hash_table_lookup(functions->index, name);
}

void functions_clear(struct functions *functions)
{
    g_clear_pointer(&functions->index, g_hash_table_unref);
}
