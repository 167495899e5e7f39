#include "opari-lite/wrapper/warnings.h"

#include "opari-lite/wrapper/process.h"

#include <stdio.h>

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

int warnings_show(const struct plan *plan, const char *preprocessor_text, const char *compiler_text)
{
    bool asks_again = misleads(plan, compiler_text);
    if (!asks_again) {
        fputs(preprocessor_text, stderr);
        fputs(compiler_text, stderr);
    }
    int status = 0;
    FOR_EACH_UNIT (unit, plan) {
        g_autoptr(GPtrArray) check = plan_check_original(plan, unit);
        if (asks_again) {
            status |= process_run(check, NULL, NULL);
        } else if (lacks_dependencies(plan, unit)) {
            process_run_silently(check);
        }
    }
    return status;
}
