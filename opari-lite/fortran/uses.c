/* Tells the tree what the statements inside constructs do with their names, and where loops and bodies are. Each guess
 * errs on the safe side. */
#include "opari-lite/fortran/scanner.h"

#include "opari-lite/fortran/words.h"

#include <string.h>

/* Fixed form needs no blank after a keyword, nor after the label in a DO statement. */
static const char *after_keyword(const char *name)
{
    const char *rest = after_word(name, "do");
    return rest ? rest + strspn(rest, " 0123456789") : name;
}

static void note_assignment(const struct scanner *scanner, const char *name, const char *end)
{
    const char *counter = after_keyword(name);
    tree_note_use(scanner->program->tree, USE_ASSIGNED, name, (size_t)(end - name), scanner->item);
    if (counter > name && counter < end) {
        tree_note_use(scanner->program->tree, USE_ASSIGNED, counter, (size_t)(end - counter), scanner->item);
    }
}

static const char *after_token(const char *text)
{
    const char *end = *text == '\'' || *text == '"' ? after_group(text) : text;
    if (!end) {
        return text + strlen(text);
    }
    while (is_name_character(*text) && is_name_character(*end)) {
        end++;
    }
    return end > text ? end : text + 1;
}

/* A function's dummy arguments do not outlive it, so only a CALL statement or a pointer can leave an address behind. */
void note_statement_uses(const struct scanner *scanner, const char *statement)
{
    struct tree *tree = scanner->program->tree;
    bool calls = strstr(statement, "call"), points = strstr(statement, "=>") || strstr(statement, "c_loc");
    int depth = 0;
    char before = ' ';
    if (calls || strstr(statement, "stop")) {
        tree_note_call(tree, scanner->item);
    }
    for (const char *text = after_blanks(statement), *end; *text; before = end[-1], text = after_blanks(end)) {
        end = after_token(text);
        depth += (*text == '(') - (*text == ')');
        const char *next = after_blanks(end);
        if (!g_ascii_isalpha(*text)) {
            continue;
        }
        if (!depth && next[0] == '=' && next[1] != '=') {
            note_assignment(scanner, text, end);
        }
        bool is_argument = depth == 1 && strchr("(,=", before) && *next && strchr("),(%", *next);
        if (points || (calls && (is_argument || (!depth && *next == '%')))) {
            tree_note_use(tree, USE_EXPOSED, text, (size_t)(end - text), scanner->item);
        }
    }
}

static char *take_bound(const char **mark)
{
    const char *start = *mark + 1;
    *mark = find_outside_groups(start, ',');
    return g_strstrip(*mark ? g_strndup(start, (size_t)(*mark - start)) : g_strdup(start));
}

static struct loop_header header_of(const struct do_loop *loop)
{
    const char *mark = strchr(loop->control, '=');
    struct loop_header header = {.counter = g_strstrip(g_ascii_strdown(loop->control, mark - loop->control)),
                                 .counts_integers = true};
    header.first = take_bound(&mark);
    header.limit = mark ? take_bound(&mark) : NULL;
    header.step = mark ? take_bound(&mark) : g_strdup("1");
    return header;
}

static void read_loops(const struct omp_region *region)
{
    const struct do_loop *loop = region->loop && region->loop->first == region->first + 1 ? region->loop : NULL;
    int left = directive_collapsed_loops(region->directive);
    for (; left && loop && loop->counted; loop = loop->inner, left--) {
        node_add_loop(region->node, header_of(loop));
        region->node->body_start = loop->first + 1;
    }
    if (left) {
        g_clear_pointer(&region->node->loops, g_array_unref);
    }
}

/* A label that ends the construct's loop may also end a loop around it, which then goes on. */
static bool is_last_statement(const struct program *program, const struct omp_region *region)
{
    const struct do_loop *around = region->loop ? region->loop->parent : NULL;
    const struct omp_region *parent = region->parent;
    if (!parent || !parent->end || parent->block_depth || (around && around->last == region->last) ||
        region->in_pure_loop) {
        return false;
    }
    size_t next = region->last + 1;
    while (next < parent->last && program_item(program, next)->end_if) {
        size_t end_if = program_item(program, next)->end_if;
        next = end_if + (end_if == next);
    }
    return next == parent->last;
}

void complete_tree(const struct program *program)
{
    for (guint i = 0; i < program->regions->len; i++) {
        const struct omp_region *region = program->regions->pdata[i];
        struct node *node = region->node;
        node->end = region->end;
        node->silent =
            region->muted || (construct_table[region->directive->leaves[0]].kind != KIND_UNKNOWN &&
                              unit_leaves_alone(program->unit, program_item(program, region->first)->span.start));
        node->body_start = region->first + 1;
        node->body_end = region->last;
        read_loops(region);
        if (is_last_statement(program, region)) {
            node_note_last(node);
        }
    }
}
