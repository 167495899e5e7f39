#include "opari-lite/fortran/scanner.h"

#include "opari-lite/fortran/sites.h"
#include "opari-lite/fortran/syntax.h"
#include "opari-lite/fortran/words.h"

#include <string.h>

void scanner_refuse(struct scanner *scanner, size_t item, const char *reason)
{
    if (!scanner->refused) {
        unit_warn(scanner->program->unit, program_item(scanner->program, item)->span.start,
                  "%s; the file is compiled unchanged", reason);
    }
    scanner->refused = true;
}

struct mention scanner_mention(const struct scanner *scanner)
{
    return (struct mention){.scope = scanner->scope,
                            .region = scanner->region,
                            .loop = scanner->loop,
                            .item = scanner->item,
                            .label = scanner->statement->label};
}

static struct scope *open_scope(struct scanner *scanner)
{
    struct scope *scope = g_new0(struct scope, 1);
    scope->parent = scanner->scope;
    scope->first = scope->prologue = scanner->item;
    g_ptr_array_add(scanner->program->scopes, scope);
    return scanner->scope = scope;
}

void scanner_need_scope(struct scanner *scanner)
{
    if (!scanner->scope) {
        open_scope(scanner)->declares_before = true;
    }
}

static void open_unit(struct scanner *scanner, const struct syntax *syntax)
{
    struct scope *scope = open_scope(scanner);
    scope->pure = syntax->pure;
    scope->saves_all = scanner->program->unit->options->static_locals;
    if (syntax->name) {
        scope->name = g_ascii_strdown(syntax->name, after_name(syntax->name) - syntax->name);
        g_hash_table_add(scanner->program->procedures, scope->name);
    }
}

static void close_unit(struct scanner *scanner)
{
    struct scope *scope = scanner->scope;
    if (scanner->region && scanner->region->scope == scope) {
        scanner_refuse(scanner, scanner->region->first, "this construct has no end");
    }
    if (!scope->parent || !scope->parent->interface_depth) {
        scanner->loop = NULL;
    }
    scanner->scope = scope->parent;
}

static enum syntax_place place_of(const struct scope *scope)
{
    return !scope                   ? PLACE_OUTSIDE
           : scope->interface_depth ? PLACE_INTERFACE
           : scope->in_contains     ? PLACE_CONTAINS
           : scope->block_depth     ? PLACE_BLOCK
                                    : PLACE_BODY;
}

static struct do_loop *open_loop(struct scanner *scanner, const struct syntax *syntax)
{
    const char *text = scanner->statement->text->str, *control = after_blanks(syntax->control);
    struct do_loop *parent = scanner->loop, *loop = g_new0(struct do_loop, 1);
    *loop = (struct do_loop){.parent = parent,
                             .first = scanner->item,
                             .label = syntax->label,
                             .own_label = scanner->statement->label,
                             .head = g_strndup(text, (size_t)(control - text)),
                             .control = g_strdup(control),
                             .counted = syntax->variable != NULL,
                             .pure = syntax->concurrent || (parent && parent->pure),
                             .has_jumps = syntax->label != 0};
    g_ptr_array_add(scanner->program->loops, loop);
    if (parent) {
        /* A loop of a few steps is too short for two events. */
        parent->heavy |= !g_regex_match_simple("=\\s*\\d\\d?\\s*,\\s*\\d\\d?\\s*(,|$)", control, G_REGEX_RAW, 0);
        parent->inner = parent->first + 1 == loop->first ? loop : parent->inner;
    }
    return scanner->loop = loop;
}

static void close_loop(struct scanner *scanner)
{
    struct do_loop *loop = scanner->loop;
    loop->last = scanner->item;
    loop->has_jumps |= scanner->statement->label != 0;
    scanner->loop = loop->parent;
    if (loop->parent) {
        loop->parent->heavy |= loop->heavy;
    }
    nesting_loop_ends(scanner, loop);
}

static void close_loops(struct scanner *scanner, enum syntax_kind kind)
{
    long label = scanner->statement->label;
    if (scanner->loop && !scanner->loop->label && kind == SYNTAX_END_DO) {
        close_loop(scanner);
        return;
    }
    while (scanner->loop && label && scanner->loop->label == label) {
        close_loop(scanner);
    }
}

static void extend_prologue(struct scanner *scanner)
{
    if (!scanner->scope->block_depth) {
        scanner->scope->prologue = scanner->item;
        scanner->scope->declares_before = false;
    }
}

static void follow_structure(struct scanner *scanner, enum syntax_kind kind)
{
    struct scope *scope = scanner->scope;
    switch (kind) {
    case SYNTAX_END_UNIT:
        close_unit(scanner);
        break;
    case SYNTAX_CONTAINS:
    case SYNTAX_END_TYPE:
        scope->in_contains = kind == SYNTAX_CONTAINS;
        break;
    case SYNTAX_INTERFACE:
    case SYNTAX_END_INTERFACE:
        scope->interface_depth = kind == SYNTAX_INTERFACE;
        break;
    case SYNTAX_IMPLICIT:
        scope->has_implicit = true;
        extend_prologue(scanner);
        break;
    case SYNTAX_USE:
        extend_prologue(scanner);
        break;
    case SYNTAX_INCLUDE:
        /* The file was not found, and might hold an IMPLICIT statement. */
        if (!scope->has_implicit && scanner->item <= scope->prologue + 1) {
            extend_prologue(scanner);
        }
        break;
    case SYNTAX_SAVE_ALL:
        scope->saves_all |= scope->name || scope->parent;
        break;
    case SYNTAX_END_BLOCK:
        nesting_block_ends(scanner);
        scope->block_depth -= scope->block_depth > 0;
        break;
    default:
        break;
    }
}

static void follow_branches(struct scanner *scanner, const struct syntax *syntax)
{
    GArray *open = scanner->open_branches;
    scanner->has_lost_branches |= syntax->branch ? scanner->statement->span.branch || scanner->statement->span.is_cut
                                                 : syntax->kind == SYNTAX_INCLUDE && open->len;
    if (!syntax->branch || scanner->has_lost_branches) {
        return;
    }
    size_t item = syntax->branch == BRANCH_IF ? 0 : scanner->item;
    g_array_append_val(open, item);
    while (syntax->branch == BRANCH_END_IF && open->len && item) {
        item = g_array_index(open, size_t, open->len - 1);
        g_array_set_size(open, open->len - 1);
        program_item(scanner->program, item)->end_if = item ? scanner->item : 0;
    }
}

/* Notes what a statement may do. Each guess errs on the safe side. */
static void note_content(struct scanner *scanner, const struct syntax *syntax)
{
    GString *text = scanner->statement->text;
    g_autofree char *lower = g_ascii_strdown(text->str, (gssize)text->len);
    if (scanner->region) {
        note_statement_uses(scanner, lower);
    }
    scanner->program->already_instrumented |= g_str_has_prefix(lower, "integer(8) :: pomp") &&
                                              strstr(lower, "_" SITES_VARIABLE "(2,") && strstr(lower, "= 0_8");
    if (scanner->loop) {
        scanner->loop->heavy |= strstr(lower, "call") != NULL;
        for (struct do_loop *loop = strstr(lower, "cycle") ? scanner->loop : NULL; loop && !loop->has_jumps;
             loop = loop->parent) {
            loop->has_jumps = true;
        }
    }
    /* A directive must stand directly before its DO statement. */
    bool is_plain = syntax->kind == SYNTAX_OTHER || (syntax->kind == SYNTAX_DO && !syntax->variable);
    if (is_plain && !scanner->muted && strstr(lower, "omp_")) {
        struct mention call = scanner_mention(scanner);
        call.text = g_strdup(text->str);
        g_array_append_val(scanner->program->calls, call);
    }
}

static void scan_statement(struct scanner *scanner)
{
    struct syntax syntax = syntax_of(scanner->statement->text->str, place_of(scanner->scope));
    if (syntax.kind == SYNTAX_UNIT) {
        open_unit(scanner, &syntax);
        return;
    }
    scanner_need_scope(scanner);
    if (syntax.kind == SYNTAX_OTHER || syntax.kind == SYNTAX_DO) {
        note_content(scanner, &syntax);
    }
    struct do_loop *loop = syntax.kind == SYNTAX_DO ? open_loop(scanner, &syntax) : NULL;
    GArray *calls = scanner->program->calls;
    if (calls->len && g_array_index(calls, struct mention, calls->len - 1).item == scanner->item) {
        g_array_index(calls, struct mention, calls->len - 1).own_loop = loop;
    }
    if (syntax.kind == SYNTAX_BLOCK) {
        scanner->scope->block_depth++;
        nesting_block_begins(scanner);
    }
    nesting_statement(scanner, loop);
    follow_structure(scanner, syntax.kind);
    struct do_loop *open = scanner->loop;
    follow_branches(scanner, &syntax);
    close_loops(scanner, syntax.kind);
    /* The label of an END IF may end a loop, which then goes on. */
    if (scanner->loop != open) {
        program_item(scanner->program, scanner->item)->end_if = 0;
    }
}

static void scan_item(struct scanner *scanner)
{
    const struct statement *statement = scanner->statement;
    struct item item = {.span = statement->span};
    scanner->item = scanner->program->items->len;
    g_array_append_val(scanner->program->items, item);
    if (statement->kind == LINE_OMP) {
        nesting_directive(scanner);
    } else if (statement->kind == LINE_POMP) {
        nesting_control(scanner);
    } else {
        scan_statement(scanner);
        program_item(scanner->program, scanner->item)->scope = scanner->scope;
    }
}

bool program_scan(struct program *program)
{
    struct reader reader;
    reader_init(&reader, program->unit);
    struct scanner scanner = {.program = program,
                              .statement = &reader.statement,
                              .just_closed = g_ptr_array_new(),
                              .open_branches = g_array_new(FALSE, FALSE, sizeof(size_t)),
                              .device_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    while (!scanner.refused && reader_next(&reader)) {
        scan_item(&scanner);
    }
    if (scanner.region) {
        scanner_refuse(&scanner, scanner.region->first, "this construct has no end");
    }
    if (!scanner.refused) {
        device_seal_procedures(&scanner);
        conditionals_check(&scanner);
        complete_tree(program);
    }
    program->branch_ends = g_array_ref(reader.branch_ends);
    g_ptr_array_unref(scanner.just_closed);
    g_array_unref(scanner.open_branches);
    g_hash_table_unref(scanner.device_names);
    reader_clear(&reader);
    return !scanner.refused;
}
