#include "opari-lite/c/functions.h"

#include <stdlib.h>

struct definition {
    struct range name, body;
    char *text; /* of the name, once it was asked for */
};

void ranges_add(GArray *ranges, size_t start, size_t end)
{
    struct range range = {start, end};
    g_array_append_val(ranges, range);
}

static void free_bodies(void *bodies)
{
    g_array_unref(bodies);
}

static void clear_definition(void *definition)
{
    g_free(((struct definition *)definition)->text);
}

static void add_function(struct functions *functions, size_t qualified, struct token name, size_t start, size_t end)
{
    struct definition definition = {{qualified, name.end}, {start, end}, NULL};
    g_array_append_val(functions->definitions, definition);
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
    functions->definitions = g_array_new(FALSE, FALSE, sizeof(struct definition));
    g_array_set_clear_func(functions->definitions, clear_definition);
    struct lexer lexer = {functions->unit, 0, true};
    struct token name = {0};
    struct token previous = {0};
    size_t qualified = 0;      /* where the run of `a::b::name` starts */
    bool follows_word = false; /* said of `previous` */
    for (struct token token; (token = lexer_next(&lexer)).kind != TOKEN_END; previous = token) {
        if (token.kind == TOKEN_WORD && !name.kind) {
            qualified = previous.kind == TOKEN_SCOPE && follows_word ? qualified : token.start;
        }
        follows_word = previous.kind == TOKEN_WORD;
        if (token.kind == '(') {
            name = !name.kind && token_may_name_function(functions->unit, previous) ? previous : name;
            token = lexer_close(&lexer);
        } else if (token.kind == '{' && name.kind) {
            add_function(functions, qualified, name, token.start, lexer_close(&lexer).end);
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

static int compare_with_body(const void *key, const void *element)
{
    size_t offset = *(const size_t *)key;
    const struct range *body = &((const struct definition *)element)->body;
    return offset < body->start ? -1 : offset >= body->end;
}

static struct definition *definition_at(struct functions *functions, size_t offset)
{
    if (!functions->index) {
        make_index(functions);
    }
    const GArray *all = functions->definitions;
    return all->len ? bsearch(&offset, all->data, all->len, sizeof(struct definition), compare_with_body) : NULL;
}

struct range functions_head_at(struct functions *functions, size_t offset)
{
    const struct definition *found = definition_at(functions, offset);
    return (struct range){found->name.end, found->body.start};
}

const char *functions_name_at(struct functions *functions, size_t offset)
{
    struct definition *found = definition_at(functions, offset);
    if (found && !found->text) {
        found->text = tokens_text(functions->unit, found->name.start, found->name.end);
    }
    return found ? found->text : NULL;
}

void functions_clear(struct functions *functions)
{
    g_clear_pointer(&functions->definitions, g_array_unref);
    g_clear_pointer(&functions->index, g_hash_table_unref);
}
