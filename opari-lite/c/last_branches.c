/* A construct counts as last only if no variable ends its life between it and the end of the body. Declarations cannot
 * be told from other statements, so the branches around it must hold nothing but constructs and further `if`s. */
#include "opari-lite/c/last_branches.h"

struct reader {
    struct lexer lexer;
    struct token token;
    const GPtrArray *sites;
    guint next_site;
    GPtrArray *last; /* the nodes that end the statement just read */
    int depth;
};

static bool read_statement(struct reader *reader);

static void step(struct reader *reader)
{
    reader->token = lexer_next(&reader->lexer);
}

static bool at(const struct reader *reader, const char *word)
{
    return token_is(reader->lexer.unit, reader->token, word);
}

static const struct c_site *construct_here(struct reader *reader)
{
    for (; reader->next_site < reader->sites->len; reader->next_site++) {
        const struct c_site *site = reader->sites->pdata[reader->next_site];
        if (site->start >= reader->token.start) {
            return site->start == reader->token.start && site->directive ? site : NULL;
        }
    }
    return NULL;
}

/* Other directives are no statements, or need none, and so may stand between a loop's head and its body. */
static bool has_statement(const struct c_site *construct)
{
    enum association association = directive_association(construct->directive);
    return association == ASSOCIATION_BLOCK || association == ASSOCIATION_LOOP;
}

/* Moves past a construct, a group in brackets, or any other token. */
static void skip(struct reader *reader)
{
    const struct c_site *construct = construct_here(reader);
    if (construct) {
        reader->lexer.position = MAX(construct->end, reader->token.end);
    } else if (token_nesting(reader->token) > 0) {
        lexer_close(&reader->lexer);
    }
    step(reader);
}

static bool at_block_end(const struct reader *reader)
{
    return reader->token.kind == TOKEN_END || token_nesting(reader->token) < 0;
}

/* False if it may declare a variable or hold a compound literal. */
static bool read_condition(struct reader *reader)
{
    const char *text = reader->lexer.unit->text;
    long depth = 0;
    do {
        struct token token = reader->token;
        bool assigns = token.kind == '=' && text[token.end] != '=' && !strchr("=!<>", text[token.start - 1]);
        if (assigns || token.kind == '{' || token.kind == ';' || token.kind == TOKEN_END) {
            return false;
        }
        depth += token_nesting(token);
        step(reader);
    } while (depth > 0);
    return true;
}

static bool read_if(struct reader *reader)
{
    while (at(reader, "if")) {
        step(reader);
        if (reader->token.kind != '(' || !read_condition(reader) || !read_statement(reader)) {
            return false;
        }
        if (!at(reader, "else")) {
            return true;
        }
        step(reader);
    }
    return read_statement(reader);
}

static bool read_block(struct reader *reader)
{
    gint found_before = (gint)reader->last->len;
    step(reader);
    while (construct_here(reader) || at(reader, "if")) {
        g_ptr_array_set_size(reader->last, found_before);
        const struct c_site *construct = construct_here(reader);
        if (construct && !has_statement(construct)) {
            skip(reader);
        } else if (!read_statement(reader)) {
            return false;
        }
    }
    while (!at_block_end(reader)) {
        g_ptr_array_set_size(reader->last, found_before);
        skip(reader);
    }
    step(reader);
    return true;
}

/* False if its end is not found. */
static bool read_statement(struct reader *reader)
{
    const struct c_site *construct = construct_here(reader);
    if (construct) {
        g_ptr_array_add(reader->last, construct->node);
        skip(reader);
        return !construct->fault && has_statement(construct);
    }
    bool is_read = ++reader->depth <= NESTING_LIMIT &&
                   (reader->token.kind == '{' ? read_block(reader) : at(reader, "if") && read_if(reader));
    reader->depth--;
    return is_read;
}

/* Anything may come before the last statement of the body's own block. */
static bool read_body(struct reader *reader)
{
    step(reader);
    for (bool starts_statement = true; !at_block_end(reader);) {
        struct reader ahead = *reader;
        g_ptr_array_set_size(reader->last, 0);
        if (starts_statement && (at(reader, "if") || reader->token.kind == '{') && read_statement(&ahead) &&
            at_block_end(&ahead)) {
            return true;
        }
        const struct c_site *construct = construct_here(reader);
        starts_statement = construct ? starts_statement || has_statement(construct)
                                     : reader->token.kind == ';' || reader->token.kind == '{';
        skip(reader);
    }
    return false;
}

void note_last_branches(struct unit *unit, const GPtrArray *sites, guint index)
{
    const struct c_site *site = sites->pdata[index];
    g_autoptr(GPtrArray) last = g_ptr_array_new();
    struct reader reader = {.lexer = {.unit = unit, .position = site->node->body_start},
                            .sites = sites,
                            .next_site = index + 1,
                            .last = last};
    step(&reader);
    if (site->braced ? read_body(&reader) : at(&reader, "if") && read_statement(&reader)) {
        for (guint i = 0; i < last->len; i++) {
            node_note_last(last->pdata[i]);
        }
    }
}
