/* Finds work that is really waiting: at locks outside OpenMP, in system calls, and asleep. The keeper sees where
 * threads are blocked. Where it did not, blocked time goes to the calls that were sampled in the kernel, on the way to
 * sleep. */
#include "measure/analysis/findings/wording.h"
#include "measure/analysis/samples/blocking_line.h"
#include "measure/analysis/samples/costs.h"

static bool was_seen_waiting(const struct cost *delay)
{
    return delay->waiting_count + delay->blocked_count >= threshold.least_blocking_samples;
}

static struct finding *add_finding(struct model *model, enum problem problem, const struct region_costs *in,
                                   const struct cost *delay)
{
    const struct cost_line *hottest = cost_hottest(delay);
    struct finding *finding = findings_add(model, problem, in->region);
    cost_place(finding, hottest);
    finding_text(finding, "within", say_within(in).text);
    finding_share(finding, "work_share", delay->seconds / MAX(in->work_s, delay->seconds));
    finding_seconds(finding, "kernel_s", delay->waiting_s);
    finding_seconds(finding, "blocked_s", delay->blocked_s);
    if (hottest) {
        finding_text(finding, "hottest", say_cost_line(hottest).text);
    }
    return finding;
}

static void claim(struct finding *finding, const struct region_costs *in, const struct cost *delay)
{
    cost_claim(finding, in, delay->seconds);
    cost_claim_unevenness(finding, in, delay);
}

static bool joins_finding(struct model *model, enum problem problem, const struct region_costs *in,
                          const struct cost *delay)
{
    struct finding *finding = cost_finding_at(model, problem, cost_hottest(delay));
    if (finding) {
        claim(finding, in, delay);
        cost_add_region(finding, in, delay);
    }
    return finding;
}

static const char *advice_for_lock(unsigned calls, const struct cost *delay)
{
    if (calls & CALL_RANDOM) {
        return "All threads share this generator and its lock. Give each thread or iteration its own, with a different "
               "seed: erand48, an engine of <random>, or Fortran's random_number. The numbers drawn will change.";
    }
    if (calls & CALL_INTERPRETER) {
        return "Only one thread at a time may run the interpreter. Call it before or after the parallel region, or use "
               "processes in place of threads.";
    }
    if (calls & CALL_STREAM) {
        return "All threads share this stream and its lock. Let each collect its text in a buffer of its own, and read "
               "or write large pieces.";
    }
    if (delay->blocked_s >= threshold.long_hold_share * delay->seconds) {
        return "The lock is held for long. Do the work before taking it, and hold it only to store the result; or give "
               "each part of the data a lock of its own.";
    }
    return "Take the lock less often: let each thread work on its own copy of the data, and combine the copies once, "
           "under the lock. If the lock is inside a library, call that outside the loop or use its reentrant form.";
}

/* A lock that nobody else wants never enters the kernel, and one that is seldom wanted spends little time there. */
static bool check_lock(struct model *model, const struct region_costs *in, const struct cost *delay)
{
    if (!in->has_team_mates || !was_seen_waiting(delay) || !cost_is_large(model, in, delay) ||
        delay->waiting_s + delay->blocked_s < threshold.least_contended_share * delay->seconds) {
        return false;
    }
    if (joins_finding(model, PROBLEM_FOREIGN_LOCK, in, delay)) {
        return true;
    }
    const struct cost_line *hottest = cost_hottest(delay);
    struct finding *finding = add_finding(model, PROBLEM_FOREIGN_LOCK, in, delay);
    claim(finding, in, delay);
    finding_evidence(
        finding, "A lock took {work_share} of the work in the {within}%s. Threads met there: they spent %s%s%s.",
        hottest ? ", most at {hottest}" : "", delay->waiting_s > 0 ? "{kernel_s} spinning or waking each other" : "",
        delay->waiting_s > 0 && delay->blocked_s > 0 ? ", and " : "", delay->blocked_s > 0 ? "{blocked_s} asleep" : "");
    if (!hottest) {
        place_at_blocking_line(finding);
    }
    finding_advice(finding, "%s", advice_for_lock(hottest ? hottest->calls : 0, delay));
    return true;
}

/* Nobody waits in drand48, but each call fetches its state from another thread's cache. */
static void check_shared_state(struct model *model, const struct region_costs *in)
{
    const struct cost *cost = &in->of[COST_SHARED_STATE];
    if (!in->has_team_mates || in->threads <= 1 || cost->count < threshold.least_cost_samples ||
        !cost_is_large(model, in, cost) || cost_finding_at(model, PROBLEM_CONTENDED_WORD, cost_hottest(cost))) {
        return;
    }
    struct finding *finding = add_finding(model, PROBLEM_CONTENDED_WORD, in, cost);
    cost_claim(finding, in, threshold.shared_state_saving * cost->seconds);
    finding_evidence(finding,
                     "Drawing random numbers took {work_share} of the work in the {within}, most at {hottest}. "
                     "All threads update one state without a lock, so they may also draw the same numbers.");
    finding_advice(finding, "Give each thread or iteration a state of its own, with a different seed: erand48, or an "
                            "engine of <random>. The numbers drawn will change.");
}

/* Serial calls that no line of the user's leads to, as in loading a program, are left to the finding on serial code. */
static bool check_system_calls(struct model *model, const struct region_costs *in, const struct cost *delay)
{
    const struct cost_line *hottest = cost_hottest(delay);
    if (!hottest || !was_seen_waiting(delay) || !cost_is_large(model, in, delay) ||
        !(in->is_in_team || hottest->code->is_users)) {
        return false;
    }
    if (joins_finding(model, PROBLEM_SYSTEM_CALLS, in, delay)) {
        return true;
    }
    struct finding *finding = add_finding(model, PROBLEM_SYSTEM_CALLS, in, delay);
    claim(finding, in, delay);
    finding_evidence(finding,
                     "System calls took {work_share} of the work in the {within}, most at {hottest}: {kernel_s} in the "
                     "kernel%s. The gain is all of that; moving data that is really needed will keep a part.",
                     delay->blocked_s > 0 ? ", and {blocked_s} blocked" : "");
    finding_advice(finding, "Make fewer and larger calls: keep files open, collect data in a buffer, and flush or sync "
                            "only where the data must be safe. Or overlap the calls with computing.");
    return true;
}

/* Blocked time that nobody saw is only what samples lack. Time without a CPU counts for the region of the next sample,
 * so a short region may seem blocked by it. */
static bool is_surely_blocked(const struct model *model, const struct region_costs *in, const struct cost *delay)
{
    double least_s = MAX(threshold.least_cost_share * model->seconds[METRIC_COMPUTATION],
                         threshold.shortest_blocked_s * (in->is_in_team ? model->thread_count : model->rank_count));
    return delay->blocked_count >= threshold.least_blocking_samples ||
           (delay->blocked_s >= threshold.least_blocked_share * in->work_s &&
            (delay->count > 0 || delay->blocked_s >= least_s));
}

/* A program that does little but sleep is there to wait for something, so no gain can be promised. Its sleep then
 * counts as work in the other findings. */
static void check_sleep(struct model *model, const struct region_costs *in, const struct cost *delay, bool only_sleeps)
{
    if (delay->blocked_s == 0 || !is_surely_blocked(model, in, delay) || !cost_is_large(model, in, delay) ||
        (!only_sleeps && joins_finding(model, PROBLEM_BLOCKED, in, delay))) {
        return;
    }
    struct finding *finding = add_finding(model, PROBLEM_BLOCKED, in, delay);
    if (only_sleeps) {
        finding->is_mistake = delay->blocked_s >= threshold.major_gain_share * model->seconds[METRIC_COMPUTATION];
        model->wasted_s += delay->blocked_s;
    } else {
        claim(finding, in, delay);
    }
    finding_evidence(finding, "For {work_share} of the work in the {within}, {blocked_s} in all, threads did not run.");
    if (cost_hottest(delay)) {
        finding_evidence(finding, "They waited longest at {hottest}.");
    } else {
        finding_evidence(finding, "They slept, waited for I/O, a lock or another process, or the job was suspended.");
        place_at_blocking_line(finding);
    }
    if (only_sleeps) {
        finding_evidence(finding, "The program computed next to nothing, so the gain depends on what it waits for.");
    }
    finding_advice(finding, "Unless the job was suspended, shorten the wait or overlap it with computing. In place of "
                            "sleeping and polling, wait for the event itself.");
}

static void add_unplaced(struct cost *delay, double seconds)
{
    delay->seconds += seconds;
    delay->blocked_s += seconds;
}

static double sampled_in_kernel_s(const struct cost *delay)
{
    return delay->waiting_count >= threshold.least_blocking_samples ? delay->waiting_s : 0;
}

static void share_out(double unplaced_s, struct cost *lock, struct cost *calls, struct cost *sleep, bool only_sleeps)
{
    double lock_s = sampled_in_kernel_s(lock), calls_s = sampled_in_kernel_s(calls);
    double sleep_s = sleep->count > 0 ? sleep->seconds - sleep->blocked_s : 0, all_s = lock_s + calls_s + sleep_s;
    if (all_s > 0 && !(only_sleeps && sleep->count > 0)) {
        add_unplaced(lock, unplaced_s * lock_s / all_s);
        add_unplaced(calls, unplaced_s * calls_s / all_s);
        add_unplaced(sleep, unplaced_s * sleep_s / all_s);
    } else if (unplaced_s > 0 && !only_sleeps && calls->waiting_count + 1 >= threshold.least_blocking_samples) {
        /* The blocked time itself is one more sign that threads wait in these calls. */
        add_unplaced(calls, unplaced_s);
        calls->blocked_count++;
    } else {
        add_unplaced(sleep, unplaced_s);
    }
}

/* An old kernel lets no sample be taken in it. Its time then goes to where threads were seen to enter it. */
static void place_kernel_time(double kernel_s, struct cost *lock, struct cost *calls)
{
    struct cost *delay = lock->blocked_count >= calls->blocked_count ? lock : calls;
    if (kernel_s > 0 && delay->blocked_count > 0 && delay->count >= threshold.least_blocking_samples) {
        delay->seconds += kernel_s;
        delay->waiting_s += kernel_s;
        delay->waiting_count += delay->count;
    }
}

/* What the keeper saw blocked at a lock or a call that is no finding of its own still counts as blocked. */
static void check_region(struct model *model, const struct region_costs *in, bool only_sleeps, bool has_refaults)
{
    struct cost lock = {0}, calls = {0}, sleep = {0};
    const struct cost *stream = &in->of[COST_STREAM_LOCK];
    cost_add(&lock, &in->of[COST_LOCK]);
    cost_add(&calls, &in->of[COST_SYSTEM_CALLS]);
    cost_add(&sleep, &in->of[COST_SLEEP]);
    if (!has_refaults) {
        cost_add_blocked(&sleep, &in->of[COST_PAGE_FAULTS]);
        cost_add_blocked(&calls, &in->of[COST_MAPPING]);
    }
    /* Threads queue for a stream because its holder is in a system call, if there are many of those. */
    bool is_queue = calls.seconds < threshold.least_stream_call_share * stream->seconds;
    cost_add(is_queue ? &lock : &calls, stream);
    /* A stream's lock is inlined, and its buffer moves between CPUs with it. The more threads meet, the more of a
     * call's time goes to that. */
    if (is_queue) {
        cost_add_share(&lock, &in->of[COST_STREAM], stream->seconds / (stream->seconds + in->of[COST_STREAM].seconds));
    }
    place_kernel_time(in->unsampled_kernel_s, &lock, &calls);
    share_out(in->unplaced_s, &lock, &calls, &sleep, only_sleeps);

    bool is_idle = only_sleeps && sampled_in_kernel_s(&calls) == 0;
    if (!check_lock(model, in, &lock)) {
        cost_add_blocked(&sleep, &lock);
    }
    if (is_idle || !check_system_calls(model, in, &calls)) {
        cost_add_blocked(&sleep, &calls);
    }
    check_sleep(model, in, &sleep, only_sleeps);
    check_shared_state(model, in);
    cost_clear(&lock);
    cost_clear(&calls);
    cost_clear(&sleep);
}

void detect_blocking(struct model *model, const struct costs *costs)
{
    double blocked_s = 0;
    for (guint slot = 0; slot < costs->regions->len; slot++) {
        blocked_s += ((const struct region_costs *)costs->regions->pdata[slot])->blocked_s;
    }
    for (guint i = 0; i < costs->longest_first->len; i++) {
        check_region(model, costs->longest_first->pdata[i],
                     costs->computing_s + costs->suspended_s < threshold.least_computing_share * blocked_s,
                     costs->has_refaults);
    }
    add_blocked_lines(model, costs);
    if (costs->lacks_stacks && findings_worth_showing(model, blocked_s / model->thread_count)) {
        model_note(model, "The lines at which threads were blocked could not be seen: the process was not dumpable, or "
                          "the system lets no process read another's stack (kernel.yama.ptrace_scope).");
    }
    if (findings_worth_showing(model, costs->suspended_s / model->rank_count)) {
        model_warn(model, "The job was suspended for about %s, which counts for whatever it was doing. Measure again.",
                   say_seconds(costs->suspended_s / model->rank_count).text);
    }
}
