#include "opari-lite/wrapper/warnings.h"

#include "opari-lite/wrapper/process.h"

#include <stdio.h>
#include <unistd.h>

/* GCC quotes the user's own lines, so its warnings on preprocessed text can stand. Not so these: it withholds them
 * for a comment or inside a macro, which it can no longer see. */
static const char *const unreliable_in_gcc[] = {
    "-Wimplicit-fallthrough",
    "-Wmisleading-indentation",
    "-Wtautological-compare",
    "-Wlogical-op",
    "-Wduplicated-",
    "-Waddress",
    "-Wint-in-bool-context",
    "-Wempty-body",
    "-Wbool-compare",
    "-Wtype-limits",
    "-Wuseless-cast",
    "-Wold-style-cast",
    "-Wzero-as-null",
    "-Wunused-macros",
    "-Wpedantic",
    "-Wvariadic-macros",
    "pomp_",
    "POMP_",
};

/* Clang and the Fortran compilers quote the text that they were given. */
static bool misleads(const struct plan *plan, const char *text)
{
    /* Build systems read the link line from this text. */
    if (plan->call->last[ROLE_VERBOSE]) {
        return false;
    }
    if (plan->is_clang) {
        return strstr(text, "[-W");
    }
    if (invocation_has_source(plan->call, SOURCE_FORTRAN)) {
        return strstr(text, "Warning:") || strstr(text, "warning:");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(unreliable_in_gcc); i++) {
        if (strstr(text, unreliable_in_gcc[i])) {
            return true;
        }
    }
    return false;
}

/* Only a Fortran compiler proper knows the modules and INCLUDE files that belong in a dependency file. */
static bool lacks_dependencies(const struct plan *plan, const struct unit *unit)
{
    return unit->replacement && unit->input->kind->language == SOURCE_FORTRAN && plan->call->last[ROLE_DEPENDENCIES];
}

/* The compiler writes to a file here, and would not use colour by itself. */
int warnings_capture(const struct plan *plan, GPtrArray *command, GBytes **errors)
{
    const char *terminal = g_getenv("TERM");
    bool knows_flag = plan->is_clang || !compiler_is_named_llvm(plan->call);
    if (knows_flag && isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0) {
        g_ptr_array_insert(command, (gint)plan->call->compiler->len, g_strdup("-fdiagnostics-color=always"));
    }
    return process_run(command, NULL, errors);
}

bool warnings_show(const struct plan *plan, const char *preprocessor_text, const char *compiler_text)
{
    bool asks_again = misleads(plan, compiler_text);
    g_autoptr(GString) of_originals = g_string_new(NULL);
    FOR_EACH_UNIT (unit, plan) {
        if (asks_again || lacks_dependencies(plan, unit)) {
            g_autoptr(GPtrArray) check = plan_check_original(plan, unit);
            g_autoptr(GBytes) errors = NULL;
            if (warnings_capture(plan, check, &errors)) {
                return false;
            }
            g_string_append(of_originals, g_bytes_get_data(errors, NULL));
        }
    }
    fputs(asks_again ? of_originals->str : preprocessor_text, stderr);
    fputs(asks_again ? "" : compiler_text, stderr);
    return true;
}
