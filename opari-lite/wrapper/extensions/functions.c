/* --pomp-functions: the compiler starts each function that is left after inlining with a call of __fentry__. That
 * call brings in our marker library, which has the functions patched when their module is loaded. */
#include "opari-lite/wrapper/compiler.h"
#include "opari-lite/wrapper/extension.h"
#include "opari-lite/wrapper/process.h"
#include "opari-lite/wrapper/support_object.h"

#define OPTION "--pomp-functions"
#define PLANNER "pomp-functions"
#define LIST_SYMBOL "pomp_functions_list"

static bool is_available(const struct invocation *call)
{
    g_autofree char *planner = invocation_library(call, PLANNER);
    return g_file_test(planner, G_FILE_TEST_IS_EXECUTABLE);
}

/* These spellings of -pg do not reach the linker, which would add gprof's start-up code. */
static void add_marker_flags(const struct invocation *call, GPtrArray *words)
{
    if (compiler_is_clang(call)) {
        words_add(words, "-Xclang", "-pg", "-mfentry", NULL);
    } else {
        words_add(words, "-fprofile", "-mfentry", NULL);
    }
}

static bool compile(const struct invocation *call, const char *value, struct additions *additions)
{
    if (!value) {
        return true;
    }
    if (!is_available(call)) {
        wrapper_warning(OPTION " is ignored: it needs x86-64, and an installation that was built with Zydis");
    } else if (g_strcmp0(invocation_flag(call, "-mcmodel="), "large") == 0) {
        wrapper_warning(OPTION " is ignored with -mcmodel=large; dpomp -f measures such a program's functions");
    } else {
        add_marker_flags(call, additions->compile);
    }
    return true;
}

/* Commas between brackets belong to a C++ name. */
static char *lines_of_names(const char *names)
{
    char *lines = g_strdup(names);
    int depth = 0;
    for (char *c = lines; *c; c++) {
        depth += (*c == '(' || *c == '<') - (*c == ')' || *c == '>');
        *c = *c == ',' && depth <= 0 ? '\n' : *c;
    }
    return lines;
}

static bool check_list_file(const struct invocation *call, const char *path)
{
    g_autofree char *planner = invocation_library(call, PLANNER);
    g_autoptr(GPtrArray) command = words_new();
    words_add(command, planner, "check", path, "", NULL);
    return process_run(command, NULL, NULL) == 0;
}

/* LIST is a file, unless it can only be names. */
static char *list_text(const struct invocation *call, const char *list)
{
    char *text = NULL;
    if (!g_file_test(list, G_FILE_TEST_IS_REGULAR) && !strpbrk(list, "/.")) {
        return lines_of_names(list);
    }
    return check_list_file(call, list) && g_file_get_contents(list, &text, NULL, NULL) ? text : NULL;
}

static void define_string(GString *source, const char *declaration, const char *value)
{
    g_string_append_printf(source, "%s[] = ", declaration);
    support_append_literal(source, value, strlen(value));
    g_string_append(source, ";\n");
}

static bool add_settings(const struct invocation *call, const char *list, GPtrArray *words)
{
    g_autoptr(GString) source = g_string_new(NULL);
    if (*list) {
        g_autofree char *text = list_text(call, list);
        if (!text) {
            return wrapper_error("cannot use " OPTION "=%s", list);
        }
        define_string(source,
                      "__attribute__((section(\".pomp_functions\"), visibility(\"hidden\"))) const char " LIST_SYMBOL,
                      text);
        words_add_linker(words, "-u", LIST_SYMBOL, NULL);
    }
    if (call->last[ROLE_STATIC]) {
        g_autofree char *planner = invocation_library(call, PLANNER);
        define_string(source, "const char pomp_functions_planner", planner);
    }
    const char *object = source->len ? support_object(call, source->str) : NULL;
    if (object) {
        words_add_linker(words, object, NULL);
    }
    return object || !source->len;
}

/* The libraries go into every link, since its objects may have been compiled with the option; they add nothing to
 * one that needs none. A program that is built for gprof keeps the C library's __fentry__. */
static bool add_to_link(const struct invocation *call, const char *value, struct additions *additions)
{
    if (!is_available(call) || (!value && g_strcmp0(invocation_flag(call, "-pg"), "") == 0)) {
        return true;
    }
    if (value && !add_settings(call, value, additions->link_last)) {
        return false;
    }
    if (value && invocation_flag(call, "-flto") && !compiler_is_clang(call)) {
        add_marker_flags(call, additions->link_last);
    }
    g_autofree char *marker = invocation_library(call, "libpomp-functions-marker.a");
    g_autofree char *guest =
        invocation_library(call, call->last[ROLE_STATIC] ? "libpomp-functions.a" : "libpomp-functions.so");
    if (value) {
        words_add_linker(additions->link_first, "-u", "__fentry__", marker, NULL);
    }
    if (call->last[ROLE_STATIC]) {
        words_add_linker(additions->link_last, marker, guest, NULL);
    } else {
        words_add_linker(additions->link_last, marker, "--push-state", "-Bdynamic", "--as-needed", guest, "--pop-state",
                         NULL);
    }
    return true;
}

const struct extension functions_extension = {
    .option = OPTION,
    .argument = "[=LIST]",
    .help = "Also measure functions: all, or those in the file LIST, or those named, as in =solve,init*",
    .compile = compile,
    .link = add_to_link,
};
