#include "opari-lite/fortran/sites.h"

#include "opari-lite/source/quirks.h"
#include "pomp/fortran/signatures.def"

#include <string.h>

/* Fortran 95 allows 19 continuation lines in fixed form. */
enum { MOST_DUMMIES = 7, PIECES_IN_A_STATEMENT = 16 };

enum dummy_type {
#define POMP_FORTRAN_TYPE(type, ...) DUMMY_##type,
#include "pomp/fortran/types.def"
#undef POMP_FORTRAN_TYPE
};

static const char *const declarations[] = {
#define POMP_FORTRAN_TYPE(type, by_hand, instrumented) instrumented,
#include "pomp/fortran/types.def"
#undef POMP_FORTRAN_TYPE
};

struct procedure {
    const char *name;   /* after "pomp_f_" */
    const char *result; /* NULL for a subroutine */
    struct dummy {
        const char *name;
        enum dummy_type type;
    } dummies[MOST_DUMMIES + 1];
};

#define A(name, type) {#name, DUMMY_##type},
#define TESTED                                                                                                         \
    {                                                                                                                  \
        A(handle, OPENED) A(lock, ANY) A(outcome, ANY) A(ctc, CTC)                                                     \
    }
#define ASKED                                                                                                          \
    {                                                                                                                  \
        A(handle, OPENED) A(event, INT32) A(outcome, ANY) A(ctc, CTC)                                                  \
    }

/* Events by their numbers, then helpers. */
static const struct procedure procedures[EVENT_NUMBERS + HELPER_COUNT] = {
#define POMP_EVENT(number, name, signature, ...) [number] = {#name, NULL, {POMP_FORTRAN_##signature(A){0}}},
#include "pomp/all_events.def"
    [EVENT_NUMBERS + HELPER_TESTED_LOGICAL] = {"tested_logical", "logical(4)", TESTED},
    [EVENT_NUMBERS + HELPER_TESTED_INTEGER] = {"tested_integer", "integer(4)", TESTED},
    [EVENT_NUMBERS + HELPER_ASKED_LOGICAL] = {"asked_logical", "logical(4)", ASKED},
    [EVENT_NUMBERS + HELPER_ASKED_INTEGER] = {"asked_integer", "integer(4)", ASKED},
    [EVENT_NUMBERS + HELPER_ASKED_REAL] = {"asked_real", "real(8)", ASKED},
    [EVENT_NUMBERS + HELPER_TEAM_TOKEN] = {"team_token", "integer(8)", {A(handle, HANDLE)}},
    [EVENT_NUMBERS + HELPER_TASK_TOKEN] = {"task_token", "integer(8)", {A(handle, OPENED) A(ctc, CTC)}},
    [EVENT_NUMBERS +
        HELPER_TALLY] = {"tally", "integer(4)", {A(handle, OPENED) A(event, INT32) A(tally, INT32) A(ctc, CTC)}},
    [EVENT_NUMBERS + HELPER_NEXT_ITERATION] = {"next_iteration",
                                               NULL,
                                               {A(handle, HANDLE) A(progress, ANY) A(distance, INT64) A(step, INT64)
                                                    A(size, INT64) A(each, INT32)}},
    [EVENT_NUMBERS + HELPER_LAST_ITERATION] = {"last_iteration", NULL, {A(handle, HANDLE) A(progress, ANY)}},
    [EVENT_NUMBERS + HELPER_TUNABLE_ENTER] = {"tunable_enter", NULL, {A(id, INT64) A(way, INT64) A(chunk, INT64)}},
    [EVENT_NUMBERS + HELPER_TUNABLE_LEAVE] = {"tunable_leave", NULL, {{0}}},
};

struct sites {
    GPtrArray *contexts, *variables;
    bool used[G_N_ELEMENTS(procedures)];
};

static struct sites *sites_of(struct scope *scope)
{
    if (!scope->sites) {
        scope->sites = g_new0(struct sites, 1);
        scope->sites->contexts = g_ptr_array_new_with_free_func(g_free);
        scope->sites->variables = g_ptr_array_new_with_free_func(g_free);
    }
    return scope->sites;
}

void sites_free(struct sites *sites)
{
    if (sites) {
        g_ptr_array_unref(sites->contexts);
        g_ptr_array_unref(sites->variables);
        g_free(sites);
    }
}

struct fortran_site site_new(struct scope *scope, const char *ctc)
{
    g_ptr_array_add(sites_of(scope)->contexts, g_strdup(ctc));
    return (struct fortran_site){scope, (int)scope->sites->contexts->len};
}

bool sites_exist(const struct scope *scope)
{
    return scope->sites && scope->sites->contexts->len;
}

void sites_declare(struct scope *scope, const char *type, const char *name)
{
    g_autofree char *declaration = g_strconcat(type, " :: ", name, NULL);
    if (!g_ptr_array_find_with_equal_func(sites_of(scope)->variables, declaration, g_str_equal, NULL)) {
        g_ptr_array_add(scope->sites->variables, g_steal_pointer(&declaration));
    }
}

/* Standard Fortran has no BIND(C) for a result of the default logical kind. */
static bool is_bound(const struct program *program, const struct procedure *procedure)
{
    return program->binds_names && !(procedure->result && g_str_has_prefix(procedure->result, "logical"));
}

static GString *name_of(const struct program *program, const struct procedure *procedure)
{
    GString *name = g_string_new(is_bound(program, procedure) ? program->prefix : "");
    g_string_append_printf(name, "pomp_f_%s%s", procedure->name, program->unit->options->bare_symbols ? "_" : "");
    return g_string_ascii_down(name);
}

static bool takes(const struct procedure *procedure, enum dummy_type type)
{
    for (const struct dummy *dummy = procedure->dummies; dummy->name; dummy++) {
        if (dummy->type == type) {
            return true;
        }
    }
    return false;
}

static char *reference(const struct program *program, struct fortran_site site, size_t index, const char *arguments)
{
    const struct procedure *procedure = &procedures[index];
    sites_of(site.scope)->used[index] = true;
    GString *text = g_string_append_c(name_of(program, procedure), '(');
    if (takes(procedure, DUMMY_OPENED) || takes(procedure, DUMMY_HANDLE)) {
        g_string_append_printf(text, "%s" SITES_VARIABLE "(1,%d)", program->prefix, site.number);
    }
    if (arguments) {
        g_string_append_printf(text, text->str[text->len - 1] == '(' ? "%s" : ", %s", arguments);
    }
    if (takes(procedure, DUMMY_CTC)) {
        g_string_append_printf(text, ", %sctc_%d", program->prefix, site.number);
    }
    if (takes(procedure, DUMMY_CTC) && is_bound(program, procedure)) {
        g_string_append_printf(text, ", %zu_8", strlen(site.scope->sites->contexts->pdata[site.number - 1]));
    }
    return g_string_free(g_string_append_c(text, ')'), FALSE);
}

void site_raise(struct code *code, struct fortran_site site, enum pomp_event event, const char *arguments)
{
    g_autofree char *text = reference(code->program, site, event, arguments);
    code_statement(code, "call %s", text);
}

char *site_helper(const struct program *program, struct fortran_site site, enum helper helper, const char *arguments)
{
    return reference(program, site, EVENT_NUMBERS + helper, arguments);
}

static void declare_procedure(struct code *code, const struct procedure *procedure)
{
    g_autoptr(GString) name = name_of(code->program, procedure);
    g_autoptr(GString) list = g_string_new(NULL);
    for (const struct dummy *dummy = procedure->dummies; dummy->name; dummy++) {
        if (declarations[dummy->type]) {
            g_string_append_printf(list, list->len ? ", %s" : "%s", dummy->name);
        }
    }
    const char *keyword = procedure->result ? "function" : "subroutine";
    bool binds = is_bound(code->program, procedure);
    /* BIND(C) passes no hidden length, so that becomes an argument. */
    bool has_length = binds && takes(procedure, DUMMY_CTC);
    g_autofree char *lower = g_ascii_strdown(procedure->name, -1);
    g_autofree char *binding = binds ? g_strdup_printf(" bind(c, name='pomp_f_%s_')", lower) : g_strdup("");
    code_declaration(code, "  %s %s(%s%s)%s", keyword, name->str, list->str, has_length ? ", length" : "", binding);
    if (has_length) {
        code_declaration(code, "    integer(8), value :: length");
    }
    if (procedure->result) {
        code_declaration(code, "    %s :: %s", procedure->result, name->str);
    }
    bool is_gcc = has_quirk(code->program->unit->options, QUIRK_NO_ARG_CHECK);
    for (const struct dummy *dummy = procedure->dummies; dummy->name; dummy++) {
        const char *type = binds && dummy->type == DUMMY_CTC ? "character, dimension(*)" : declarations[dummy->type];
        if (type) {
            code_declaration(code, "    %s :: %s", type, dummy->name);
        }
        if (g_strcmp0(type, "integer") == 0) {
            g_string_append_printf(
                code->text, is_gcc ? "!GCC$ ATTRIBUTES NO_ARG_CHECK :: %s\n" : "!DIR$ IGNORE_TKR %s\n", dummy->name);
        }
    }
    code_declaration(code, "  end %s", keyword);
}

/* Appends as much of the text as fits on a line, as a literal, and returns the rest. */
static const char *append_piece(const struct code *code, GString *value, const char *text)
{
    enum { SPARE = 10 }; /* for the quotes, the operator, and the rest of a character in UTF-8 */
    size_t start = value->len, room = MAX(code_room(code), SPARE + 1) - SPARE;
    bool escapes = code->program->unit->options->backslash;
    g_string_append_c(value, '\'');
    for (; *text && value->len - start < room + ((*text & 0xC0) == 0x80 ? 3 : 0); text++) {
        if (*text == '\'' || (*text == '\\' && escapes)) {
            g_string_append_c(value, *text);
        }
        g_string_append_c(value, g_ascii_iscntrl(*text) ? '?' : *text);
    }
    g_string_append_c(value, '\'');
    return text;
}

/* A long string is built up over several constants, each of which starts with the one before. */
static void declare_context(struct code *code, guint number, const char *ctc)
{
    g_autoptr(GString) value = g_string_new(NULL);
    const char *prefix = code->program->prefix;
    for (int part = 1; *ctc; part++) {
        for (int piece = 0; piece < PIECES_IN_A_STATEMENT && *ctc; piece++) {
            g_string_append(value, value->len ? "// " : "");
            ctc = append_piece(code, value, ctc);
        }
        g_autofree char *name =
            *ctc ? g_strdup_printf("%sctc_%u_%d", prefix, number, part) : g_strdup_printf("%sctc_%u", prefix, number);
        code_declaration(code, "character(len=*), parameter :: %s = %s", name, value->str);
        g_string_assign(value, name);
    }
}

void sites_place_declarations(struct program *program, struct scope *scope)
{
    const struct sites *sites = scope->sites;
    if (!sites) {
        return;
    }
    AUTO_CODE code = code_new(program, scope->prologue);
    code_statement(&code, "interface");
    for (size_t i = 0; i < G_N_ELEMENTS(procedures); i++) {
        if (sites->used[i]) {
            declare_procedure(&code, &procedures[i]);
        }
    }
    code_declaration(&code, "end interface");
    if (sites->contexts->len) {
        code_declaration(&code, "integer(8) :: %s" SITES_VARIABLE "(2,%u) = 0_8", program->prefix,
                         sites->contexts->len);
    }
    for (guint i = 0; i < sites->variables->len; i++) {
        code_declaration(&code, "%s", (const char *)sites->variables->pdata[i]);
    }
    for (guint i = 0; i < sites->contexts->len; i++) {
        declare_context(&code, i + 1, sites->contexts->pdata[i]);
    }
    (scope->declares_before ? code_close_before : code_close_after)(&code, scope->prologue);
}
