/* Finds where each construct ends. */
#include "opari-lite/fortran/scanner.h"

#include "opari-lite/fortran/words.h"
#include "opari-lite/source/quirks.h"

#include <string.h>

static char *without_blanks(const char *text)
{
    GString *squeezed = g_string_new(NULL);
    while (*text) {
        const char *end = *text == '\'' || *text == '"' ? after_group(text) : NULL;
        end = end ? end : text + 1;
        g_string_append_len(squeezed, text, *text == ' ' ? 0 : end - text);
        text = end;
    }
    return g_string_free(squeezed, FALSE);
}

static bool same_name(const struct directive *a, const struct directive *b)
{
    return a->leaf_count == b->leaf_count && memcmp(a->leaves, b->leaves, a->leaf_count * sizeof *a->leaves) == 0;
}

static bool same_meaning(const struct directive *spaced, const struct directive *squeezed)
{
    bool same = same_name(spaced, squeezed) && spaced->clause_count == squeezed->clause_count;
    for (size_t i = 0; same && i < spaced->clause_count; i++) {
        const char *a = spaced->clauses[i].arguments, *b = squeezed->clauses[i].arguments;
        same = strcmp(spaced->clauses[i].name, squeezed->clauses[i].name) == 0 && !a == !b &&
               (!a || strcspn(a, " ,") == strcspn(b, ","));
    }
    return same;
}

/* In fixed form a blank may stand inside any word. The user's blanks are kept where they change nothing. */
static struct directive *parse(const struct scanner *scanner)
{
    const char *text = scanner->statement->text->str;
    struct directive *spaced = directive_parse(text, LANGUAGE_FORTRAN);
    if (!scanner->program->unit->options->fixed_form) {
        return spaced;
    }
    g_autofree char *squeezed_text = without_blanks(text);
    struct directive *squeezed = directive_parse(squeezed_text, LANGUAGE_FORTRAN);
    bool keep_spaced = spaced && (!squeezed || same_meaning(spaced, squeezed));
    directive_free(keep_spaced ? squeezed : spaced);
    if (!keep_spaced && squeezed) {
        directive_respell(squeezed, NULL);
    }
    return keep_spaced ? spaced : squeezed;
}

static bool is_open(const struct scanner *scanner, enum construct construct)
{
    const struct directive *open = scanner->region ? scanner->region->directive : NULL;
    return open && open->leaves[open->leaf_count - 1] == construct;
}

static bool awaits_loop(const struct omp_region *region)
{
    return region && !region->loop && directive_association(region->directive) == ASSOCIATION_LOOP;
}

static bool awaits_statement(const struct scanner *scanner)
{
    return scanner->region && scanner->region->has_no_end && !scanner->region->loop && !scanner->region->block_depth;
}

static struct omp_region *open_region(struct scanner *scanner, struct directive *directive)
{
    struct omp_region *parent = scanner->region, *region = g_new0(struct omp_region, 1);
    *region = (struct omp_region){
        .parent = parent,
        .scope = scanner->scope,
        .directive = directive,
        .node = tree_add(scanner->program->tree, parent ? parent->node : NULL, directive, scanner->item),
        .in_pure_loop = scanner->loop && scanner->loop->pure,
        .first = scanner->item,
        .last = scanner->item,
        .depth = parent ? parent->depth + 1 : 1,
        .sealed = directive_has_trait(directive, TRAIT_SEALED) || (parent && parent->sealed),
        .muted = scanner->muted};
    g_ptr_array_add(scanner->program->regions, region);
    if (region->depth > NESTING_LIMIT) {
        scanner_refuse(scanner, scanner->item, "constructs nest too deeply");
    }
    return scanner->region = region;
}

static struct omp_region *close_region(struct scanner *scanner)
{
    struct omp_region *region = scanner->region;
    region->last = scanner->item;
    scanner->region = region->parent;
    return region;
}

/* A section ends before the item that follows it. */
static void close_section(struct scanner *scanner)
{
    if (is_open(scanner, CONSTRUCT_SECTION)) {
        struct omp_region *section = close_region(scanner);
        section->last--;
        /* gfortran drops an empty section, which decides what `lastprivate` writes back. */
        section->muted |= section->last == section->first;
    }
}

static void open_implied_section(struct scanner *scanner)
{
    /* A BLOCK around the sections may start with declarations, among which no call can stand. */
    if (is_open(scanner, CONSTRUCT_SECTIONS) && !scanner->region->block_depth) {
        struct omp_region *section = open_region(scanner, directive_parse("section", LANGUAGE_FORTRAN));
        section->implied = true;
        section->first = section->parent->first;
    }
}

/* These apply to one statement, which needs no events after it, and may or may not have an END directive. */
static bool covers_one_statement(const struct directive *directive)
{
    return directive->leaves[0] == CONSTRUCT_ATOMIC || directive->leaves[0] == CONSTRUCT_DISPATCH;
}

static void warn_misplaced(const struct scanner *scanner, size_t item)
{
    unit_warn(scanner->program->unit, program_item(scanner->program, item)->span.start,
              "no call may stand here, so this directive is ignored");
}

static void drop_controls_after(struct scanner *scanner, size_t item)
{
    GArray *controls = scanner->program->controls;
    while (controls->len && g_array_index(controls, struct mention, controls->len - 1).item > item) {
        warn_misplaced(scanner, g_array_index(controls, struct mention, controls->len - 1).item);
        g_array_set_size(controls, controls->len - 1);
    }
}

static bool take_optional_end(struct scanner *scanner, struct directive *end)
{
    GPtrArray *closed = scanner->just_closed;
    for (guint i = 0; i < closed->len; i++) {
        struct omp_region *region = closed->pdata[i];
        if (same_name(region->directive, end) && !region->has_no_end) {
            drop_controls_after(scanner, region->last);
            region->end = end;
            for (guint outer = i; outer < closed->len; outer++) {
                ((struct omp_region *)closed->pdata[outer])->last = scanner->item;
            }
            g_ptr_array_remove_range(closed, 0, i + 1);
            return true;
        }
    }
    return false;
}

static void take_end(struct scanner *scanner, struct directive *end)
{
    if (take_optional_end(scanner, end)) {
        return;
    }
    g_ptr_array_set_size(scanner->just_closed, 0);
    if (covers_one_statement(end) || directive_association(end) == ASSOCIATION_DECLARATIVE) {
        directive_free(end);
        return;
    }
    close_section(scanner);
    const struct omp_region *open = scanner->region;
    if (open && same_name(open->directive, end) && directive_association(end) == ASSOCIATION_BLOCK) {
        close_region(scanner)->end = end;
    } else {
        scanner_refuse(scanner, scanner->item, "this END directive matches no construct");
        directive_free(end);
    }
}

static void note_device_names(struct scanner *scanner, const char *list)
{
    g_auto(GStrv) names = g_strsplit(list ? list : "", ",", -1);
    for (char **name = names; *name; name++) {
        g_hash_table_add(scanner->device_names, g_ascii_strdown(g_strstrip(*name), -1));
    }
}

static void take_declaration(struct scanner *scanner, struct directive *directive)
{
    if (directive->leaves[0] == CONSTRUCT_DECLARE_TARGET) {
        bool lists_names = directive->argument;
        note_device_names(scanner, directive->argument);
        for (size_t i = 0; i < directive->clause_count; i++) {
            if (strcmp(directive->clauses[i].name, "device_type") != 0) {
                note_device_names(scanner, directive->clauses[i].arguments);
                lists_names = true;
            }
        }
        scanner->scope->on_device |= !lists_names && scanner->scope->name;
        scanner->declares_target = true;
    } else if (directive->leaves[0] == CONSTRUCT_THREADPRIVATE) {
        tree_note_threadprivate(scanner->program->tree, directive);
    }
    directive_free(directive);
}

static void take_construct(struct scanner *scanner, struct directive *directive)
{
    enum construct first = directive->leaves[0];
    if (first == CONSTRUCT_SECTION) {
        close_section(scanner);
    } else {
        open_implied_section(scanner);
    }
    if (awaits_statement(scanner)) {
        scanner_refuse(scanner, scanner->region->first, "no statement follows this metadirective");
    } else if (first == CONSTRUCT_SECTION && !is_open(scanner, CONSTRUCT_SECTIONS)) {
        scanner_refuse(scanner, scanner->item, "this section is outside a sections construct");
    } else if (awaits_loop(scanner->region) && directive_association(directive) != ASSOCIATION_LOOP) {
        scanner_refuse(scanner, scanner->region->first, "no DO statement follows this directive");
    }
    open_region(scanner, directive)->has_no_end = first == CONSTRUCT_METADIRECTIVE;
    if (first == CONSTRUCT_BEGIN_METADIRECTIVE) {
        directive->leaves[0] = CONSTRUCT_METADIRECTIVE;
        directive->variant_association = ASSOCIATION_BLOCK;
        scanner->region->sealed = true;
    }
    if (directive_association(directive) == ASSOCIATION_NONE || first == CONSTRUCT_SCAN ||
        covers_one_statement(directive)) {
        close_region(scanner);
    }
}

static void warn_unknown(const struct scanner *scanner, const char *sentinel)
{
    unit_warn(scanner->program->unit, scanner->statement->span.start, "unknown directive is left as it is: %s %.80s",
              sentinel, scanner->statement->text->str);
}

void nesting_directive(struct scanner *scanner)
{
    struct directive *directive = parse(scanner);
    if (!directive || directive_association(directive) == ASSOCIATION_CONTROL) {
        warn_unknown(scanner, "!$omp");
        directive_free(directive);
        return;
    }
    scanner_need_scope(scanner);
    if (directive->is_end) {
        take_end(scanner, directive);
        return;
    }
    g_ptr_array_set_size(scanner->just_closed, 0);
    if (directive_association(directive) == ASSOCIATION_DECLARATIVE &&
        directive->leaves[0] != CONSTRUCT_BEGIN_METADIRECTIVE) {
        take_declaration(scanner, directive);
    } else {
        take_construct(scanner, directive);
    }
}

void nesting_control(struct scanner *scanner)
{
    struct directive *directive = parse(scanner);
    if (!directive || directive->is_end || directive_association(directive) != ASSOCIATION_CONTROL) {
        warn_unknown(scanner, "!$pomp");
    } else if (directive->leaves[0] == CONSTRUCT_NOINSTRUMENT || directive->leaves[0] == CONSTRUCT_INSTRUMENT) {
        scanner->muted = directive->leaves[0] == CONSTRUCT_NOINSTRUMENT;
    } else if (awaits_loop(scanner->region) || is_open(scanner, CONSTRUCT_SECTIONS) ||
               (scanner->loop && scanner->loop->pure)) {
        warn_misplaced(scanner, scanner->item);
    } else if (!scanner->muted) {
        scanner_need_scope(scanner);
        struct mention control = scanner_mention(scanner);
        control.directive = g_steal_pointer(&directive);
        g_array_append_val(scanner->program->controls, control);
        tree_note_call(scanner->program->tree, scanner->item);
    }
    directive_free(directive);
}

void nesting_statement(struct scanner *scanner, struct do_loop *loop)
{
    g_ptr_array_set_size(scanner->just_closed, 0);
    open_implied_section(scanner);
    if (awaits_loop(scanner->region) && !loop) {
        scanner_refuse(scanner, scanner->region->first, "no DO statement follows this directive");
    }
    for (struct omp_region *region = scanner->region; awaits_loop(region); region = region->parent) {
        region->loop = loop;
    }
    if (awaits_statement(scanner) && loop) {
        scanner->region->loop = loop;
    } else if (awaits_statement(scanner)) {
        close_region(scanner);
    }
}

void nesting_loop_ends(struct scanner *scanner, const struct do_loop *loop)
{
    while (scanner->region && scanner->region->loop == loop) {
        g_ptr_array_add(scanner->just_closed, close_region(scanner));
    }
    if (scanner->region && scanner->region->first > loop->first) {
        scanner_refuse(scanner, scanner->region->first, "this construct has no end inside its loop");
    }
}

/* For gfortran a body that starts with BLOCK ends with it. flang always waits for the END directive. */
void nesting_block_begins(struct scanner *scanner)
{
    struct omp_region *region = scanner->region;
    if (region && region->first + 1 == scanner->item && !is_open(scanner, CONSTRUCT_SECTION) &&
        (is_open(scanner, CONSTRUCT_METADIRECTIVE)
             ? region->has_no_end
             : has_quirk(scanner->program->unit->options, QUIRK_BLOCK_ENDS_CONSTRUCT))) {
        region->block_depth = scanner->scope->block_depth;
    }
}

void nesting_block_ends(struct scanner *scanner)
{
    const struct omp_region *region = is_open(scanner, CONSTRUCT_SECTION) ? scanner->region->parent : scanner->region;
    if (region && region->block_depth && region->block_depth == scanner->scope->block_depth) {
        close_section(scanner);
        g_ptr_array_add(scanner->just_closed, close_region(scanner));
    }
}
