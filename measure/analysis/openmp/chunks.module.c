/* Finds dynamically scheduled loops that spend their time fetching chunks: their timer samples fall inside the OpenMP
 * runtime. Counting the chunks would itself slow such a loop. */
#include "measure/analysis/findings/ledger.h"
#include "measure/analysis/model/module.h"
#include "measure/analysis/openmp/loop_work.h"
#include "measure/analysis/openmp/runtime_time.h"
#include "measure/analysis/openmp/schedule.h"
#include "measure/analysis/openmp/source.h"
#include "measure/analysis/repairs/repair.h"

#include <math.h>

static void read_chunks(void *state, struct model *model, const struct loaded_process *process)
{
    runtime_time_read(state, model, process);
}

/* Spinning at the loop's barrier is in the runtime too, and so may be all of the short constructs inside the loop. */
static double fetching_s(const struct path *loop, const struct runtime_time *sampled)
{
    struct runtime_tally tally = runtime_tally_at(sampled, loop);
    double others_s = loop->totals.wait_s + loop->totals.overhead_s;
    for (const struct path *child = loop->first_child; child; child = child->next_sibling) {
        others_s += child->totals.overhead_s + (child->totals.estimated ? child->totals.inclusive_s : 0);
    }
    if (tally.count < threshold.least_chunk_samples || tally.runtime_s <= others_s) {
        return 0;
    }
    return loop->totals.self_s * (tally.runtime_s - others_s) / (tally.all_s - others_s);
}

/* Sums over the paths of a loop; times are thread-seconds. */
struct fetching {
    double runtime_s, body_s, threads;
    double chunks; /* 0 if unknown */
};

/* In larger chunks the body is faster too: threads stop sharing cache lines, and it can be vectorised. */
static double body_saving_s(double runtime_s, double body_s)
{
    return threshold.chunk_body_saving * MIN(runtime_s, body_s);
}

/* A dynamic schedule stays dynamic, since nothing shows that its iterations are equal. Returns the share of the chunks
 * that remain, if iterations were counted. */
static double advise_on_size(struct finding *finding, struct schedule schedule, struct fetching fetching)
{
    const struct region *loop = finding->region;
    double passes = (double)loop->totals.visits / fetching.threads, old_size = (double)MAX(schedule.chunk, 1);
    double cost_s =
        fetching.chunks > 0 ? fetching.runtime_s / fetching.chunks : chunk_cost_s(finding->model, fetching.threads);
    double trips = loop->totals.trips ? loop_trip_count(loop) : fetching.runtime_s / cost_s * old_size / passes;
    double iteration_s = (fetching.body_s - body_saving_s(fetching.runtime_s, fetching.body_s)) / passes / trips;
    double largest = exp2(floor(log2(trips / fetching.threads / threshold.least_advised_chunks)));
    double even = exp2(floor(log2(trips / fetching.threads / threshold.advised_chunks)));
    double size = MAX(even, (double)advised_chunk_size(trips, fetching.threads, iteration_s, cost_s));
    size = MIN(largest, size * iteration_s < cost_s / threshold.dearest_chunk_share ? largest : size);
    if (fetching.chunks > 0) {
        finding_count(finding, "iterations", llround(trips));
        finding_seconds(finding, "iteration_s", iteration_s);
        finding_seconds(finding, "chunk_cost_s", cost_s);
        finding_evidence(finding,
                         "A pass has {iterations:iteration} of about {iteration_s}, and a chunk costs {chunk_cost_s}.");
    }
    if (!schedule.chunk && !loop->totals.trips) {
        finding_count(finding, "factor", (uint64_t)MAX(2, size));
        finding_advice(finding,
                       "Make its chunks {factor} times as large, or use schedule(static) if iterations cost the same.");
        return 0;
    }
    double remaining = MIN(1, trips * passes / size * cost_s / fetching.runtime_s);
    if (remaining > 0.5 || size <= old_size) {
        finding_advice(finding, "It has too few iterations for larger chunks: use schedule(static) if they cost the "
                                "same, or share an outer loop.");
        return 0;
    }
    g_autofree char *clause = g_strdup_printf(
        "schedule(%sdynamic, %.0f)", text_matches(loop->schedule, "^\\s*monotonic") ? "monotonic: " : "", size);
    finding_text(finding, "clause", clause);
    finding_advice(finding, "Change to {clause}, or to schedule(static) if its iterations cost the same.");
    finding_set_clause(finding, loop, clause);
    return loop->totals.trips ? remaining : 0;
}

/* 0 if unknown. A macro or a variable may hide the size. */
static double chunk_count(const struct region *loop, struct schedule schedule, double runtime_s)
{
    double trips = schedule.kind == SCHEDULE_DYNAMIC ? (double)loop->totals.trips : 0;
    return schedule.chunk                                    ? trips / (double)schedule.chunk
           : runtime_s >= threshold.cheapest_chunk_s * trips ? trips
                                                             : 0;
}

static void check_loop(struct model *model, const struct region *loop, const struct runtime_time *sampled)
{
    struct fetching fetching = {.threads = 1};
    for (const struct path *path = loop->paths; path; path = path->next_of_region) {
        fetching.runtime_s += fetching_s(path, sampled);
        fetching.threads = MAX(fetching.threads, path->team ? path->team->teams.size : 1);
    }
    if (fetching.runtime_s <= threshold.counted_fetching_share * loop->totals.self_s) {
        return;
    }
    const struct source *source = source_of(model, loop->file);
    g_autofree char *directive = source_directive_of(source, loop);
    struct schedule schedule = schedule_in_effect(model, source, loop);
    fetching.body_s = MAX(0, loop->totals.inclusive_s - loop->totals.wait_s - fetching.runtime_s);
    fetching.chunks = chunk_count(loop, schedule, fetching.runtime_s);
    bool is_explained =
        fetching.chunks > 0
            ? fetching.chunks * threshold.dearest_creation_s * MAX(1, fetching.threads / 2) >= fetching.runtime_s
            : fetching.runtime_s > threshold.least_fetching_share * loop->totals.self_s;
    if (!is_explained || schedule.kind == SCHEDULE_NONE || schedule.kind == SCHEDULE_STATIC ||
        text_matches(directive, "\\bordered\\b")) {
        return;
    }
    struct finding *finding = findings_add(model, PROBLEM_TINY_CHUNKS, loop);
    finding_share(finding, "runtime_share", fetching.runtime_s / loop->totals.self_s);
    finding_evidence(
        finding,
        "Timer samples put {runtime_share} of its time inside the OpenMP runtime, which hands out its chunks.");
    double remaining = advise_on_size(finding, schedule, fetching);
    for (const struct path *path = loop->paths; path; path = path->next_of_region) {
        double seconds = fetching_s(path, sampled);
        seconds += body_saving_s(seconds, path->totals.self_s - seconds);
        ledger_claim(finding, accounts_at(path, ACCOUNT_WORK), path_wall_s(model, path, (1 - remaining) * seconds));
    }
}

static void detect_chunks(void *state, struct model *model)
{
    for (uint32_t i = 0; i < model->region_count; i++) {
        if (model->regions[i]->kind == KIND_LOOP) {
            check_loop(model, model->regions[i], state);
        }
    }
    runtime_time_clear(state);
}

const struct analysis_module chunks_module = {
    .state_size = sizeof(struct runtime_time), .read = read_chunks, .phases[PHASE_DETECT] = detect_chunks};
