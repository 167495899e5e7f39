/* Evidence and advice for waiting at critical sections, locks and ordered blocks. */
#include "measure/analysis/openmp/blame.h"
#include "measure/analysis/openmp/schedule.h"
#include "measure/analysis/openmp/source.h"

const char private_results_advice[] =
    "Let each thread collect its own result, and combine them once at the end. For a single number, use a reduction "
    "clause. For an array, allocate a copy for each thread on the heap: the clause would put it on the thread's stack, "
    "which a large array overflows.";

static double mean_hold_s(const struct region *region)
{
    return MAX(0, region->totals.inclusive_s - region->totals.wait_s) / (double)MAX(region->totals.visits, 1);
}

static const char *ordered_advice(const struct path *path)
{
    while (path->region && path->region->kind != KIND_LOOP) {
        path = path->parent;
    }
    struct schedule schedule = path->region ? schedule_of(path->region) : (struct schedule){.chunk = 1};
    if (schedule.chunk != 1 && schedule.kind != SCHEDULE_UNSEEN) {
        return "If it has larger chunks, give the loop schedule(static, 1): a thread waits for all of the chunk before "
               "its "
               "own. Keep in the block only what must be in order.";
    }
    return "Keep in the block only what must be in order, or store results by index and put them out after the loop.";
}

static const char *advice_for(const struct loss *loss)
{
    const struct region *holder = loss->cause->region;
    if (holder->kind == KIND_ORDERED) {
        return ordered_advice(loss->cause);
    }
    if (holder->kind == KIND_ATOMIC) {
        return "The runtime takes one lock for all atomics on wide types and for reductions of arrays. Let each thread "
               "collect its own result for longer, and combine the results less often.";
    }
    if (holder->kind != KIND_CRITICAL) {
        return "Hold the lock for less: compute first, and lock only to store the result. If threads touch different "
               "data, give each part a lock of its own.";
    }
    if (holder != loss->place->region && !*holder->name) {
        return "All unnamed critical sections share one lock: if these two guard different data, give them different "
               "names. Otherwise move out of this one all work that needs no protection.";
    }
    if (mean_hold_s(holder) < threshold.short_hold_s) {
        return private_results_advice;
    }
    return "Move out of it all work that needs no protection: compute into private variables, and enter only to store "
           "the result.";
}

/* A profile cannot tell so short a wait from the fetching of a free lock. */
static bool may_have_been_free(const struct loss *loss)
{
    const struct region *lock = loss->place->region;
    return lock->kind == KIND_LOCK && lock == loss->cause->region &&
           lock->totals.wait_s < threshold.free_lock_s * (double)lock->totals.visits &&
           loss->traced_s < threshold.steady_skew_share * loss->wall_s;
}

static bool is_one_of_many(const struct model *model, const struct region *lock)
{
    return text_matches(source_line(source_of(model, lock->file), lock->line), "_lock\\s*\\([^)]*[[(+]");
}

static void explain_frequent_lock(struct finding *finding, const struct region *lock)
{
    bool has_many = is_one_of_many(finding->model, lock);
    finding->title = "Lock is taken too often";
    finding_seconds(finding, "visit_s", lock->totals.wait_s / (double)lock->totals.visits);
    finding_evidence(finding,
                     "Threads took %s {visits:time}, in {wait_s} in all. That is {visit_s} each time, which even a "
                     "free lock can cost.",
                     has_many ? "one of these locks" : "it");
    finding_advice(finding,
                   "Take it less often%s. Let each thread collect its updates and apply many under one lock, or "
                   "divide the data so that only one thread updates each part. For a sum, use a reduction "
                   "clause.",
                   has_many ? "; more locks would not help" : "");
    if (!has_many) {
        finding_advice(finding, "If one lock guards unrelated data, a lock for each part saves some of the time.");
    }
}

struct finding *explain_held(struct model *model, const struct loss *loss)
{
    const struct region *holder = loss->cause->region, *waiter = loss->place->region;
    enum problem problem = holder->kind == KIND_CRITICAL  ? PROBLEM_CONTENDED_CRITICAL
                           : holder->kind == KIND_ORDERED ? PROBLEM_ORDERED_QUEUE
                                                          : PROBLEM_CONTENDED_LOCK;
    struct finding *finding = findings_add(model, problem, holder);
    finding->estimated = waiter->totals.estimated;
    finding_seconds(finding, "wait_s", waiter->totals.wait_s);
    finding_count(finding, "visits", waiter->totals.visits);
    finding_region(finding, "waited_in", waiter);
    if (may_have_been_free(loss)) {
        explain_frequent_lock(finding, waiter);
        return finding;
    }
    finding_evidence(finding, "Threads waited {wait_s} in all%s%s.",
                     waiter->totals.visits ? ", over {visits:visit}" : "",
                     problem == PROBLEM_ORDERED_QUEUE ? ", for earlier iterations to pass it"
                     : holder == waiter               ? ", while another thread held it at this same line"
                                                      : " to the {waited_in}, while it was held from this line");
    if (problem != PROBLEM_CONTENDED_LOCK && holder->totals.visits) {
        finding_seconds(finding, "hold_s", mean_hold_s(holder));
        finding_evidence(finding, "A visit here holds it for {hold_s}.");
    }
    finding_advice(finding, "%s", advice_for(loss));
    return finding;
}
