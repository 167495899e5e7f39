/* Decides what a report says of the run as a whole. */
#include "measure/analysis/findings/findings.h"
#include "measure/analysis/findings/wording.h"
#include "measure/analysis/mpi/places.h"

const char *verdict_name(enum verdict_kind kind)
{
    static const char *const names[] = {
        [VERDICT_GAINS] = "gains",           [VERDICT_MISTAKES] = "mistakes",       [VERDICT_TOO_SHORT] = "too_short",
        [VERDICT_ONE_THREAD] = "one_thread", [VERDICT_INEFFICIENT] = "inefficient", [VERDICT_INCOMPLETE] = "incomplete",
        [VERDICT_HEALTHY] = "healthy"};
    return names[kind];
}

/* With MPI_Init. */
static double start_up_s(const struct model *model)
{
    double seconds = model->start_up_s;
    for (uint32_t i = 0; i < model->region_count; i++) {
        seconds += region_starts_mpi(model->regions[i]) ? model->regions[i]->totals.self_s / model->rank_count : 0;
    }
    return MIN(seconds, model->wall_s);
}

static bool is_too_short(const struct model *model)
{
    return model->wall_s < threshold.shortest_judged_run_s * MAX(model->run_count, 1);
}

/* Whether the run would be efficient without it. */
static bool is_slowed_by_start_up(const struct model *model)
{
    double share = start_up_s(model) / model->wall_s;
    double working_share = model->start_up_s / model->wall_s * model->rank_count / model->thread_count;
    return model->efficiencies[0].grade != GRADE_GOOD && share > threshold.notable_share &&
           (share > 1 - threshold.good_efficiency ||
            model->efficiencies[0].value - working_share >= threshold.good_efficiency * (1 - share));
}

static enum verdict_kind kind_of(const struct model *model, double gain_s)
{
    bool needs_repair = gain_s > threshold.minor_gains_share * model->wall_s;
    for (guint i = 0; i < model->findings->len; i++) {
        const struct finding *finding = model->findings->pdata[i];
        needs_repair |= finding->is_mistake || finding->is_major;
    }
    if (needs_repair) {
        return gain_s > 0 ? VERDICT_GAINS : VERDICT_MISTAKES;
    }
    if (is_too_short(model) || is_slowed_by_start_up(model)) {
        return VERDICT_TOO_SHORT;
    }
    if (model->thread_count == 1) {
        return VERDICT_ONE_THREAD;
    }
    if (model->efficiencies[0].grade != GRADE_GOOD) {
        return VERDICT_INEFFICIENT;
    }
    return model->is_incomplete || model->only ? VERDICT_INCOMPLETE : VERDICT_HEALTHY;
}

static const struct efficiency *lowest_factor(const struct model *model)
{
    const struct efficiency *lowest = &model->efficiencies[1];
    for (uint32_t i = 2; i < model->efficiency_count; i++) {
        lowest = model->efficiencies[i].value < lowest->value ? &model->efficiencies[i] : lowest;
    }
    return lowest;
}

static struct words say_verdict(const struct model *model)
{
    guint count = model->findings->len;
    double gain_s = model->verdict.gain_s;
    switch (model->verdict.kind) {
    case VERDICT_GAINS:
        return say("%s could save %s of %s (%s).", say_counted(count, "change").text, say_gain(model, gain_s).text,
                   say_seconds(model->wall_s).text, say_gain_share(model, gain_s).text);
    case VERDICT_MISTAKES:
        return say("%s to look at.", say_counted(count, "finding").text);
    case VERDICT_TOO_SHORT:
        return say("The run was too short to judge%s.", is_too_short(model) ? "" : ": measure one with more work");
    case VERDICT_ONE_THREAD:
        return say("The run used one thread, so it cannot show how the program scales.");
    case VERDICT_INEFFICIENT:
        return say("No single change stands out, but only %s of the threads' time is work. The lowest factor is "
                   "\"%s\".",
                   say_share(model->efficiencies[0].value).text, lowest_factor(model)->title);
    case VERDICT_INCOMPLETE:
        return model->only ? say("No change stands out in this part of the run.")
                           : say("No change stands out in what was measured, but part of the run was not.");
    default:
        return say("Healthy: %s of the threads' time is work, and %s.", say_share(model->efficiencies[0].value).text,
                   count ? say("no change found would save %s", say_share(threshold.major_gain_share).text).text
                         : "nothing was found to fix");
    }
}

static void append_checks(GString *text, const GPtrArray *checks)
{
    g_string_append(text, " Checked: waiting, serial code and the launch");
    for (guint i = 0; i < checks->len; i++) {
        g_string_append_printf(text, "%s%s", i ? ", " : "; in the work, ", (const char *)checks->pdata[i]);
    }
    g_string_append(text, checks->len ? "." : ". There were too few samples to check the work itself.");
}

void findings_judge(struct model *model)
{
    for (guint i = 0; i < model->findings->len; i++) {
        const struct finding *finding = model->findings->pdata[i];
        model->verdict.gain_s += finding->gain_known ? finding->gain_s : 0;
    }
    model->verdict.kind = kind_of(model, model->verdict.gain_s);
    g_autoptr(GString) text = g_string_new(say_verdict(model).text);
    if (model->verdict.kind == VERDICT_HEALTHY) {
        append_checks(text, model->checks);
    }
    if (!is_too_short(model) && start_up_s(model) > threshold.notable_share * model->wall_s) {
        g_string_append_printf(text, " Start-up (%s) took %s (%s), which more threads do not shorten.",
                               start_up_s(model) > 2 * model->start_up_s ? "MPI_Init" : "imports, loading and shutdown",
                               say_seconds(start_up_s(model)).text, say_share(start_up_s(model) / model->wall_s).text);
    }
    model->verdict.text = model_string(model, text->str);
}
