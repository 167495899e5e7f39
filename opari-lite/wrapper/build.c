#include "opari-lite/wrapper/build.h"

#include "opari-lite/wrapper/process.h"
#include "opari-lite/wrapper/translate.h"
#include "opari-lite/wrapper/warnings.h"

#include <stdio.h>

struct build {
    struct plan *plan;
    struct remarks remarks;
    enum plan_variant variant; /* of the command that made the output */
};

static int run_variant(struct build *build, enum plan_variant variant, bool silently)
{
    g_autoptr(GPtrArray) command = plan_build(build->plan, variant);
    build->variant = variant;
    if (silently) {
        words_add(command, variant == PLAN_INSTRUMENTED ? "-w" : NULL, NULL);
        return process_run_silently(command);
    }
    return process_run(command, NULL, NULL);
}

static bool replaces_anything(const struct plan *plan)
{
    FOR_EACH_UNIT (unit, plan) {
        if (unit->replacement) {
            return true;
        }
    }
    return false;
}

/* Names the place and the reason of the first error in `errors`. */
static void warn_unchanged(const struct unit *unit, const char *stage, const char *errors)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("^(\\S[^\\n]*?:\\d+):(?:\\d+:)?(?:\\n(?:[ \\d][^\\n]*\\n|\\n)*| )(?:fatal )?error: ([^\\n]*)",
                    G_REGEX_MULTILINE | G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool found = g_regex_match(pattern, errors, 0, &match);
    g_autofree char *place = found ? g_match_info_fetch(match, 1) : g_strconcat(unit->input->value, ":1", NULL);
    g_autofree char *reason = found ? g_match_info_fetch(match, 2) : g_strndup(errors, strcspn(errors, "\n"));
    fprintf(stderr, "%s: warning: %s compiles %s unchanged, because %s: %s\n", place, g_get_prgname(),
            unit->input->value, stage, reason);
}

static void drop_broken_replacements(struct plan *plan)
{
    FOR_EACH_UNIT (unit, plan) {
        if (!unit->replacement) {
            continue;
        }
        g_autoptr(GPtrArray) check = plan_check_replacement(plan, unit);
        g_autoptr(GBytes) output = NULL;
        g_autoptr(GBytes) errors = NULL;
        if (process_run(check, &output, &errors)) {
            warn_unchanged(unit, "its instrumented text does not compile", g_bytes_get_data(errors, NULL));
            unit->replacement = NULL;
        }
    }
}

/* The user's own sources, with the compiler's own messages. */
static int build_originals(struct build *build)
{
    int status = run_variant(build, PLAN_ORIGINAL, false);
    if (status && invocation_links(build->plan->call) && !run_variant(build, PLAN_UNLINKED, true)) {
        wrapper_warning("linked without our libraries, which caused the error above; nothing will be measured");
        return 0;
    }
    return status;
}

/* Something failed. If the originals build, the fault is ours: most often a warning that -Werror made fatal. */
static int recover(struct build *build)
{
    struct plan *plan = build->plan;
    int status = build_originals(build);
    if (status || build->variant == PLAN_UNLINKED) {
        return status;
    }
    g_string_truncate(build->remarks.instrumentor, 0);
    FOR_EACH_UNIT (unit, plan) {
        g_string_truncate(build->remarks.preprocessor, 0);
        if (!translate_unit(plan, unit, true, &build->remarks)) {
            warn_unchanged(unit, "it cannot be preprocessed alone", build->remarks.preprocessor->str);
        }
    }
    if (!replaces_anything(plan) || !run_variant(build, PLAN_INSTRUMENTED, true)) {
        return 0;
    }
    drop_broken_replacements(plan);
    if (replaces_anything(plan)) {
        if (!run_variant(build, PLAN_INSTRUMENTED, true)) {
            return 0;
        }
        wrapper_warning("compiled unchanged: the instrumented build fails; --pomp-verbose shows its command");
    }
    return run_variant(build, PLAN_ORIGINAL, true);
}

static int build_instrumented(struct build *build)
{
    g_autoptr(GPtrArray) command = plan_build(build->plan, PLAN_INSTRUMENTED);
    g_autoptr(GBytes) errors = NULL;
    build->variant = PLAN_INSTRUMENTED;
    if (warnings_capture(build->plan, command, &errors) ||
        !warnings_show(build->plan, build->remarks.preprocessor->str, g_bytes_get_data(errors, NULL))) {
        return recover(build);
    }
    return 0;
}

static int build_output(struct build *build)
{
    struct plan *plan = build->plan;
    FOR_EACH_UNIT (unit, plan) {
        size_t length = build->remarks.preprocessor->len;
        if (!translate_unit(plan, unit, false, &build->remarks)) {
            return recover(build);
        }
        if (!unit->replacement) {
            g_string_truncate(build->remarks.preprocessor, length);
        }
    }
    if (replaces_anything(plan)) {
        return build_instrumented(build);
    }
    if (invocation_links(plan->call) || build->remarks.instrumentor->len) {
        return build_originals(build);
    }
    g_autoptr(GPtrArray) command = plan_build(plan, PLAN_ORIGINAL);
    return process_become(command);
}

static guint link_word_count(const struct plan *plan)
{
    return plan->additions.link_first->len + plan->additions.link_last->len;
}

static int relink_if_asked(struct build *build)
{
    struct plan *plan = build->plan;
    const struct argument *output = plan->call->last[ROLE_OUTPUT];
    guint first_count = plan->additions.link_first->len;
    guint last_count = plan->additions.link_last->len;
    for (const struct extension *const *each = extensions; *each; each++) {
        if ((*each)->after_link) {
            (*each)->after_link(plan->call, output ? output->value : "a.out", &plan->additions);
        }
    }
    if (link_word_count(plan) == first_count + last_count || !run_variant(build, build->variant, true)) {
        return 0;
    }
    wrapper_warning("some library calls will not be measured: the link fails with our wrappers for them");
    g_ptr_array_set_size(plan->additions.link_first, (gint)first_count);
    g_ptr_array_set_size(plan->additions.link_last, (gint)last_count);
    return run_variant(build, build->variant, true);
}

int build_run(struct plan *plan)
{
    g_autoptr(GString) preprocessor = g_string_new(NULL);
    g_autoptr(GString) instrumentor = g_string_new(NULL);
    struct build build = {plan, {preprocessor, instrumentor}, PLAN_ORIGINAL};
    int status = build_output(&build);
    if (status) {
        return status;
    }
    fputs(instrumentor->str, stderr);
    return invocation_links(plan->call) && build.variant != PLAN_UNLINKED ? relink_if_asked(&build) : 0;
}
