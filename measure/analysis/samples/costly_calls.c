/* Finds library calls that do none of the program's computing, and that a team makes so often that they take much of
 * its time. */
#include "measure/analysis/samples/costs.h"

static const struct costly_call {
    enum cost_kind kind;
    enum problem problem;
    const char *activity, *advice;
} costly_calls[] = {
    {COST_CLOCK, PROBLEM_FREQUENT_CLOCK, "Reading the clock",
     "Read the clock before and after the whole loop, or only in one iteration of a thousand."},
    {COST_THROW, PROBLEM_FREQUENT_THROW, "Throwing exceptions",
     "Keep exceptions for rare failures. Test for the usual case first, or return a status."},
    {COST_SEEDING, PROBLEM_FREQUENT_SEEDING, "Getting seeds and seeding random generators",
     "Make one generator for each thread, with a seed of its own, before the loop, and draw all numbers from that; "
     "std::random_device is only for seeds. "
     "The numbers drawn will change. If they must not depend on the threads, seed once for each large block of "
     "iterations."},
};

/* A thread that waits on the clock would gain nothing by reading it less often. */
static bool reads_clock_in_passing(const struct region_costs *in, const struct cost *cost)
{
    return in->region && cost->seconds < threshold.passing_clock_s * (double)in->region->totals.trips;
}

/* A twister that has just been seeded fills its whole state for the first number. */
static double aftermath_s(const struct region_costs *in, enum cost_kind kind)
{
    return kind == COST_SEEDING ? MIN(in->of[COST_REFILL].seconds, threshold.most_refill_ratio * in->of[kind].seconds)
                                : 0;
}

static void check_call(struct model *model, const struct region_costs *in, const struct costly_call *call)
{
    const struct cost *cost = &in->of[call->kind];
    if (!in->is_in_team || cost->count < threshold.least_cost_samples || !cost_is_large(model, in, cost) ||
        (call->kind == COST_CLOCK && !reads_clock_in_passing(in, cost))) {
        return;
    }
    struct finding *finding = cost_finding_at(model, call->problem, cost_hottest(cost));
    if (finding) {
        cost_add_region(finding, in, cost);
    } else {
        finding = findings_add(model, call->problem, in->region);
        cost_place(finding, cost_hottest(cost));
        finding_share(finding, "work_share", cost->seconds / MAX(in->work_s, cost->seconds));
        finding_text(finding, "within", say_within(in).text);
        finding_text(finding, "hottest", say_cost_line(cost_hottest(cost)).text);
        finding_evidence(finding, "%s took {work_share} of the work in the {within}, most at {hottest}.",
                         call->activity);
        finding_advice(finding, "%s", call->advice);
    }
    cost_claim(finding, in, cost->seconds + aftermath_s(in, call->kind));
}

void detect_costly_calls(struct model *model, const struct costs *costs)
{
    for (guint i = 0; i < costs->longest_first->len; i++) {
        for (size_t call = 0; call < G_N_ELEMENTS(costly_calls); call++) {
            check_call(model, costs->longest_first->pdata[i], &costly_calls[call]);
        }
    }
}
