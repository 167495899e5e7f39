/* Finds each directive's statement. Outside constructs most text is skipped; inside, blocks need only their brackets
 * matched, and the grammar of statements matters where there are no braces. */
#include "opari-lite/c/cursor.h"
#include "opari-lite/c/last_branches.h"

static void scan_statement(struct scanner *scanner);
static void scan_item(struct scanner *scanner);

static bool descend(struct scanner *scanner)
{
    if (++scanner->depth > NESTING_LIMIT && !scanner->too_deep) {
        unit_warn(scanner->unit, scanner->token.start, "constructs and statements nest more than %d deep",
                  NESTING_LIMIT);
        scanner->too_deep = true;
        scanner->token.kind = TOKEN_END;
        g_ptr_array_set_size(scanner->pending, 0);
    }
    return !scanner->too_deep;
}

static void lose_end(struct scanner *scanner)
{
    if (scanner->open && !scanner->open->fault) {
        scanner->open->fault = "the end of its statement cannot be found";
    }
}

/* Moves past the bracket that is next, if one is, and all up to its partner. */
static void scan_brackets(struct scanner *scanner)
{
    for (long depth = 0; depth > 0 || token_nesting(scanner->token) > 0;) {
        if (scanner->token.kind == TOKEN_END) {
            lose_end(scanner);
            return;
        }
        depth += token_nesting(scanner->token);
        scan_item(scanner);
        if (depth == 0) {
            return;
        }
    }
}

/* Moves past the next `last` outside brackets. */
static void scan_until(struct scanner *scanner, int last)
{
    for (long questions = 0;;) {
        int kind = scanner->token.kind;
        if (kind == TOKEN_END || token_nesting(scanner->token) < 0 || next_directive(scanner)) {
            lose_end(scanner);
            return;
        }
        if (token_nesting(scanner->token) > 0) {
            scan_brackets(scanner);
        } else {
            scan_item(scanner);
        }
        if (kind == last && (last == ';' || !questions)) {
            return;
        }
        questions += (kind == '?') - (kind == ':');
    }
}

static void scan_expression(struct scanner *scanner)
{
    /* Before preprocessing, `NAME(...) {` is a macro that stands for the head of a loop. */
    if (scanner->token.kind == TOKEN_WORD && !scanner->unit->options->preprocessed && peek(scanner).kind == '(') {
        scan_item(scanner);
        if (scanner->token.kind == '(') {
            scan_brackets(scanner);
        }
        if (scanner->token.kind == '{') {
            scan_brackets(scanner);
            return;
        }
    }
    scan_until(scanner, ';');
}

/* Scans `if`, its condition and its first branch, and says whether `else` followed. */
static bool scan_if(struct scanner *scanner)
{
    do {
        advance(scanner);
    } while (at_word(scanner, "constexpr") || at_word(scanner, "consteval") || at_word(scanner, "not") ||
             scanner->token.kind == '!');
    if (scanner->token.kind == '(') {
        scan_brackets(scanner);
    }
    scan_statement(scanner);
    bool has_else = at_word(scanner, "else");
    if (has_else) {
        advance(scanner);
    }
    return has_else;
}

/* Moves past something after which the statement is still to come, and says whether there was any. */
static bool scan_prefix(struct scanner *scanner)
{
    static const char *const heads[] = {"for", "while", "switch", "__attribute__", NULL};
    const struct directive *directive = next_directive(scanner);
    if (directive && directive_association(directive) == ASSOCIATION_CONTROL) {
        scan_item(scanner);
    } else if (token_is_one_of(scanner->unit, scanner->token, heads)) {
        advance(scanner);
        scan_brackets(scanner);
    } else if (scanner->token.kind == '[' && peek(scanner).kind == '[') {
        scan_brackets(scanner);
    } else if (at_word(scanner, "case") || (scanner->token.kind == TOKEN_WORD && peek(scanner).kind == ':')) {
        scan_until(scanner, ':');
    } else {
        return false;
    }
    return true;
}

static void scan_simple_statement(struct scanner *scanner)
{
    if (next_directive(scanner)) {
        scan_item(scanner);
    } else if (scanner->token.kind == '{') {
        scan_brackets(scanner);
    } else if (at_word(scanner, "do")) {
        advance(scanner);
        scan_statement(scanner);
        scan_until(scanner, ';');
    } else if (at_word(scanner, "try") && peek(scanner).kind == '{') {
        advance(scanner);
        scan_brackets(scanner);
        while (at_word(scanner, "catch")) {
            advance(scanner);
            scan_brackets(scanner);
            scan_brackets(scanner);
        }
    } else {
        scan_expression(scanner);
    }
}

/* Chains of `else if` and of labels are loops here, so that only true nesting counts against the limit. */
static void scan_statement(struct scanner *scanner)
{
    for (bool more = descend(scanner); more;) {
        if (at_word(scanner, "if")) {
            more = scan_if(scanner);
        } else if (!scan_prefix(scanner)) {
            scan_simple_statement(scanner);
            more = false;
        }
    }
    scanner->depth--;
}

static bool at_section(const struct scanner *scanner)
{
    return next_directive(scanner) && next_directive(scanner)->leaves[0] == CONSTRUCT_SECTION;
}

static void scan_section(struct scanner *scanner)
{
    while (scanner->token.kind != TOKEN_END && token_nesting(scanner->token) >= 0 && !at_section(scanner)) {
        const struct directive *directive = next_directive(scanner);
        size_t start = scanner->token.start;
        if (directive) {
            scan_item(scanner);
        } else {
            scan_statement(scanner);
        }
        if (!directive && scanner->token.start == start) {
            return;
        }
    }
}

static void note_last_constructs(const struct scanner *scanner, guint index)
{
    const struct c_site *site = scanner->sites->pdata[index], *inner = site->last_inner;
    if (!site_is(site, CONSTRUCT_PARALLEL) || !inner || inner->fault) {
        return;
    }
    bool is_last = site->braced ? !inner->is_substatement && !inner->has_prefix && inner->closing_brace == site->end
                                : inner->start == site->node->body_start && inner->end == site->end;
    if (is_last) {
        node_note_last(inner->node);
    } else if (scanner->unit->options->preprocessed && !site->fault) {
        note_last_branches(scanner->unit, scanner->sites, index);
    }
}

static void scan_body(struct scanner *scanner, struct c_site *site, void (*scan)(struct scanner *))
{
    long outer_braces = scanner->braces_at_open;
    guint index = scanner->sites->len - 1;
    while (scanner->sites->pdata[index] != site) {
        index--;
    }
    scanner->open = site;
    scanner->braces_at_open = scanner->braces;
    site->braced = scanner->token.kind == '{' && !next_directive(scanner);
    site->node->body_start = scanner->token.start;
    scan(scanner);
    scanner->open = site->parent;
    scanner->braces_at_open = outer_braces;

    site->end = site->node->body_end = MAX(site->head_end, scanner->previous.end);
    site->last_token = scanner->previous.start;
    note_last_constructs(scanner, index);
    if (site->parent) {
        site->parent->last_inner = site;
        site->parent->node->has_functions |= site->node->has_functions;
    }
    site->closing_brace = scanner->token.kind == '}' ? scanner->token.end : 0;
    if (site->fault && site->parent && site->parent->fault == NULL && scanner->braces == outer_braces) {
        site->parent->fault = site->fault;
    }
}

/* Makes a site of the next directive. Those of one attribute follow each other, and the last one takes its text. */
static struct c_site *take_directive(struct scanner *scanner)
{
    guint last = scanner->pending->len - 1;
    struct directive *directive = g_steal_pointer(&scanner->pending->pdata[last]);
    g_ptr_array_remove_index(scanner->pending, last);
    struct c_site *site = add_site(scanner, directive);
    bool needed_statement = scanner->needs_statement;
    if (scanner->pending->len) {
        site->head_end = site->end = site->start;
    } else {
        advance(scanner);
    }
    enum association association = directive_association(site->directive);
    scanner->needs_statement = association == ASSOCIATION_BLOCK || association == ASSOCIATION_LOOP ||
                               (association == ASSOCIATION_CONTROL && needed_statement);
    return site;
}

static void scan_sections(struct scanner *scanner)
{
    if (scanner->token.kind != '{') {
        scan_statement(scanner);
        return;
    }
    advance(scanner);
    if (descend(scanner) && !at_section(scanner) && scanner->token.kind != '}') {
        struct c_site *first = add_site(scanner, directive_parse("section", scanner->unit->options->language));
        first->head_end = first->start;
        first->is_attribute = false;
        scan_body(scanner, first, scan_section);
    }
    while (at_section(scanner)) {
        scan_body(scanner, take_directive(scanner), scan_section);
    }
    scanner->depth--;
    if (scanner->token.kind == '}') {
        advance(scanner);
    } else {
        lose_end(scanner);
    }
}

static void scan_directive(struct scanner *scanner)
{
    struct c_site *site = take_directive(scanner);
    enum association association = directive_association(site->directive);
    bool is_meta = site_is(site, CONSTRUCT_METADIRECTIVE);
    if (site_is(site, CONSTRUCT_SECTION)) {
        site->fault = "it is not directly inside `sections`";
    } else if (directive_has_leaf(site->directive, CONSTRUCT_SECTIONS)) {
        scan_body(scanner, site, scan_sections);
    } else if ((association == ASSOCIATION_BLOCK || association == ASSOCIATION_LOOP) &&
               !(is_meta && scanner->token.kind == '}')) {
        scan_body(scanner, site, scan_statement);
    } else if (association == ASSOCIATION_NONE && site->is_attribute && scanner->token.kind == ';') {
        site->head_end = site->end = scanner->token.end;
        advance(scanner);
    }
    if (association == ASSOCIATION_CONTROL && scanner->token.kind == '}') {
        site->is_substatement = false;
    }
}

/* Moves past a token, or a directive with its statement. */
static void scan_item(struct scanner *scanner)
{
    if (next_directive(scanner)) {
        scan_directive(scanner);
        return;
    }
    note_routine_call(scanner);
    advance(scanner);
}

static void free_site(void *data)
{
    struct c_site *site = data;
    directive_free(site->directive);
    g_free(site->thread);
    g_free(site);
}

GPtrArray *sites_new(void)
{
    return g_ptr_array_new_with_free_func(free_site);
}

static void free_directive(void *directive)
{
    directive_free(directive);
}

bool sites_scan(struct unit *unit, GPtrArray *sites, struct tree *tree)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new_with_free_func(free_directive);
    g_autoptr(GHashTable) redefined = g_hash_table_new(NULL, NULL);
    struct scanner scanner = {.unit = unit,
                              .lexer = {.unit = unit},
                              .pending = pending,
                              .sites = sites,
                              .tree = tree,
                              .redefined = redefined};
    read_next(&scanner);
    for (size_t horizon = 0; scanner.token.kind != TOKEN_END;) {
        if (scanner.token.kind == ';' && scanner.token.start >= horizon) {
            horizon = lexer_skip(&scanner.lexer);
        }
        scan_item(&scanner);
    }
    for (guint i = 0; i < sites->len; i++) {
        struct c_site *site = sites->pdata[i];
        const struct c_site *parent = site->parent;
        site->silent = site->silent || g_hash_table_contains(redefined, site->routine);
        site->sealed = parent && (parent->sealed || directive_has_trait(parent->directive, TRAIT_SEALED));
        site->silent = site->silent || site->sealed;
    }
    return !scanner.too_deep;
}
