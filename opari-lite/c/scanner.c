/* Finds each directive's statement. Outside constructs most text is skipped; inside, blocks need only their brackets
 * matched, and the grammar of statements matters where there are no braces. */
#include "opari-lite/c/sites.h"
#include "opari-lite/c/spellings.h"

enum { MOST_INNER_CALLS = 16 };

struct scanner {
    struct unit *unit;
    struct lexer lexer;
    struct token token, previous, before_previous;
    GPtrArray *pending; /* the directives of `token`, innermost first */
    GPtrArray *sites;
    GHashTable *redefined; /* routines that the program declares itself */
    struct site *open;
    struct tally tally;
    long braces, braces_at_open, braces_at_if;
    size_t call_end;
    int depth, inner_calls;
    bool needs_statement, muted, too_deep;
};

static void scan_statement(struct scanner *scanner);
static void scan_item(struct scanner *scanner);

static bool at_word(const struct scanner *scanner, const char *word)
{
    return token_is(scanner->unit, scanner->token, word);
}

static struct token peek(const struct scanner *scanner)
{
    struct lexer ahead = scanner->lexer;
    return lexer_next(&ahead);
}

static struct directive *next_directive(const struct scanner *scanner)
{
    return scanner->pending->len ? scanner->pending->pdata[scanner->pending->len - 1] : NULL;
}

static struct site *add_site(struct scanner *scanner, struct directive *directive)
{
    struct site *parent = scanner->open;
    struct site *site = g_new(struct site, 1);
    *site = (struct site){.directive = directive,
                          .parent = parent,
                          .start = scanner->token.start,
                          .head_end = scanner->token.end,
                          .end = scanner->token.end,
                          .is_attribute = scanner->token.kind == TOKEN_ATTRIBUTE,
                          .silent = scanner->muted,
                          .is_substatement = scanner->needs_statement,
                          .opens_block = scanner->previous.kind == '{'};
    g_ptr_array_add(scanner->sites, site);
    return site;
}

/* Records a directive that has no place among the statements, and says whether it is one. */
static bool absorb_directive(struct scanner *scanner, struct directive *directive)
{
    enum construct construct = directive->leaves[0];
    if (construct == CONSTRUCT_NOINSTRUMENT || construct == CONSTRUCT_INSTRUMENT) {
        scanner->muted = construct == CONSTRUCT_NOINSTRUMENT;
    } else if (!directive->is_end && directive_association(directive) != ASSOCIATION_DECLARATIVE) {
        return false;
    }
    add_site(scanner, directive)->is_attribute = false;
    return true;
}

static void read_next(struct scanner *scanner)
{
    g_autoptr(GPtrArray) directives = NULL;
    for (unsigned passed = 0;; passed = scanner->token.passed) {
        scanner->token = lexer_next(&scanner->lexer);
        scanner->token.passed |= passed;
        if (!token_holds_directives(scanner->token)) {
            return;
        }
        directives = directives ? directives : g_ptr_array_new();
        read_directives(scanner->unit, scanner->token, directives);
        while (directives->len) {
            struct directive *directive = g_ptr_array_steal_index(directives, directives->len - 1);
            if (!absorb_directive(scanner, directive)) {
                g_ptr_array_add(scanner->pending, directive);
            }
        }
        if (scanner->pending->len) {
            return;
        }
    }
}

/* A conditional is harmless only inside braces, and only if its branches open equally many. */
static void check_conditionals(struct scanner *scanner)
{
    unsigned passed = scanner->token.passed;
    bool unequal = (passed & PASSED_ELSE) && !(passed & PASSED_IF) && scanner->braces != scanner->braces_at_if;
    scanner->braces_at_if = passed & PASSED_IF ? scanner->braces : scanner->braces_at_if;
    for (struct site *site = scanner->open; site; site = unequal ? site->parent : NULL) {
        if (unequal || scanner->braces == scanner->braces_at_open) {
            site->fault = "its statement depends on conditional compilation; preprocess the file first";
        }
    }
}

static bool may_declare_storage(const struct scanner *scanner)
{
    static const char *const before_scalars[] = {"int",    "long",   "short",    "char",  "unsigned", "signed", "float",
                                                 "double", "size_t", "register", "const", "else",     NULL};
    struct token token = scanner->token;
    if (token.kind != TOKEN_WORD) {
        return token.kind == '[' || (token.kind == '{' && scanner->braces > scanner->braces_at_open);
    }
    return scanner->unit->options->language == LANGUAGE_CXX || at_word(scanner, "__builtin_alloca") ||
           at_word(scanner, "alloca") ||
           (scanner->previous.kind == TOKEN_WORD && !token_is_one_of(scanner->unit, scanner->previous, before_scalars));
}

static void count_token(struct scanner *scanner)
{
    struct tally *tally = &scanner->tally;
    int kind = scanner->token.kind;
    scanner->open->has_words = scanner->open->has_words || kind == TOKEN_WORD;
    tally->calls += kind == '(' && token_may_name_function(scanner->unit, scanner->previous);
    tally->addresses += kind == '&';
    tally->lambdas += scanner->previous.kind == ']' && (kind == '(' || kind == '{' || kind == '<');
    scanner->open->may_own_storage = scanner->open->may_own_storage || may_declare_storage(scanner);
}

static void advance(struct scanner *scanner)
{
    if (scanner->token.kind == TOKEN_END) {
        return;
    }
    if (scanner->token.passed) {
        check_conditionals(scanner);
    }
    if (scanner->open) {
        count_token(scanner);
    }
    scanner->braces += (scanner->token.kind == '{') - (scanner->token.kind == '}');
    scanner->needs_statement = scanner->token.kind == ')' || at_word(scanner, "else") || at_word(scanner, "do");
    scanner->before_previous = scanner->previous;
    scanner->previous = scanner->token;
    read_next(scanner);
}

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

static void scan_body(struct scanner *scanner, struct site *site, void (*scan)(struct scanner *))
{
    struct tally before = scanner->tally;
    long outer_braces = scanner->braces_at_open;
    scanner->open = site;
    scanner->braces_at_open = scanner->braces;
    site->braced = scanner->token.kind == '{';
    scan(scanner);
    scanner->open = site->parent;
    scanner->braces_at_open = outer_braces;

    struct tally after = scanner->tally;
    site->tally = (struct tally){after.calls - before.calls, after.addresses - before.addresses,
                                 after.lambdas - before.lambdas, after.directives - before.directives};
    site->end = MAX(site->head_end, scanner->previous.end);
    site->closing_brace = scanner->token.kind == '}' ? scanner->token.end : 0;
    if (site->fault && site->parent && site->parent->fault == NULL && scanner->braces == outer_braces) {
        site->parent->fault = site->fault;
    }
}

/* Makes a site of the next directive. Those of one attribute follow each other, and the last one takes its text. */
static struct site *take_directive(struct scanner *scanner)
{
    struct site *site = add_site(scanner, g_ptr_array_steal_index(scanner->pending, scanner->pending->len - 1));
    bool needed_statement = scanner->needs_statement;
    scanner->tally.directives++;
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
        struct site *first = add_site(scanner, directive_parse("section", scanner->unit->options->language));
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

static void mark_cancelled(struct site *site)
{
    for (; site; site = site->parent) {
        site->cancelled = true;
        enum pomp_kind kind = construct_table[site->directive->leaves[0]].kind;
        if (kind != KIND_SECTION && kind != KIND_UNKNOWN) {
            return;
        }
    }
}

static void scan_directive(struct scanner *scanner)
{
    struct site *site = take_directive(scanner);
    enum association association = directive_association(site->directive);
    bool is_meta = site_is(site, CONSTRUCT_METADIRECTIVE);
    if (directive_has_trait(site->directive, TRAIT_CANCELS) || (is_meta && strstr(site->directive->text, "cancel"))) {
        mark_cancelled(site->parent);
    }
    if (site_is(site, CONSTRUCT_SECTION)) {
        site->fault = "it is not directly inside `sections`";
    } else if (site_is(site, CONSTRUCT_SCAN) && site->parent) {
        site->parent->scan = site;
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

static bool starts_expression(const struct scanner *scanner, struct token word)
{
    static const char *const words[] = {"return", "else", "do", "not", "and", "or", "co_return", "__extension__", NULL};
    return word.kind != TOKEN_WORD || token_is_one_of(scanner->unit, word, words);
}

/* Calls are `name(`, `::name(` and `(name)(`. Members, and names in other namespaces, are not OpenMP's. */
static void note_routine(struct scanner *scanner, const struct routine *routine)
{
    struct token previous = scanner->previous;
    struct lexer ahead = scanner->lexer;
    struct token next = lexer_next(&ahead);
    bool bracketed = previous.kind == '(' && next.kind == ')' && scanner->before_previous.kind != ')';
    next = bracketed ? lexer_next(&ahead) : next;
    bool prefixed = bracketed || previous.kind == TOKEN_SCOPE;
    struct token before = prefixed ? scanner->before_previous : previous;
    if (next.kind != '(' || before.kind == '.' || before.kind == TOKEN_ARROW || (prefixed && before.kind == '>')) {
        return;
    }
    if (!starts_expression(scanner, before)) {
        if (!prefixed && !g_str_has_suffix(line_map_locate(scanner->unit->lines, next.start).file, "omp.h")) {
            g_hash_table_add(scanner->redefined, (void *)routine);
        }
        return;
    }
    /* Each call is read ahead to its end, so those in the arguments of another are limited. */
    scanner->inner_calls = next.start < scanner->call_end ? scanner->inner_calls + 1 : 0;
    if (scanner->inner_calls > MOST_INNER_CALLS) {
        return;
    }
    struct token last = lexer_close(&ahead);
    scanner->call_end = MAX(scanner->call_end, last.end);
    if (last.kind == ')') {
        struct site *site = add_site(scanner, NULL);
        site->routine = routine;
        site->start = prefixed ? previous.start : site->start;
        site->head_end = next.end;
        site->end = last.end;
    }
}

/* Moves past a token, or a directive with its statement. */
static void scan_item(struct scanner *scanner)
{
    if (next_directive(scanner)) {
        scan_directive(scanner);
        return;
    }
    const struct instrument_options *options = scanner->unit->options;
    const char *text = scanner->unit->text + scanner->token.start;
    if (scanner->token.kind == TOKEN_WORD && options->openmp && strncmp(text, "omp_", 4) == 0) {
        const struct routine *routine = routine_find(text, scanner->token.end - scanner->token.start, &options->levels);
        if (routine) {
            note_routine(scanner, routine);
        }
    }
    advance(scanner);
}

static void free_site(void *data)
{
    struct site *site = data;
    directive_free(site->directive);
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

bool sites_scan(struct unit *unit, GPtrArray *sites)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new_with_free_func(free_directive);
    g_autoptr(GHashTable) redefined = g_hash_table_new(NULL, NULL);
    struct scanner scanner = {
        .unit = unit, .lexer = {unit}, .pending = pending, .sites = sites, .redefined = redefined};
    read_next(&scanner);
    for (size_t horizon = 0; scanner.token.kind != TOKEN_END;) {
        if (scanner.token.kind == ';' && scanner.token.start >= horizon) {
            horizon = lexer_skip(&scanner.lexer);
        }
        scan_item(&scanner);
    }
    for (guint i = 0; i < sites->len; i++) {
        struct site *site = sites->pdata[i];
        const struct site *parent = site->parent;
        site->silent = site->silent || g_hash_table_contains(redefined, site->routine);
        site->sealed = parent && (parent->sealed || directive_has_trait(parent->directive, TRAIT_SEALED));
        site->silent = site->silent || site->sealed;
    }
    return !scanner.too_deep;
}
