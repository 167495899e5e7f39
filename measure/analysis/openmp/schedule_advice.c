#include "measure/analysis/openmp/schedule_advice.h"

#include "measure/analysis/openmp/blame.h"
#include "measure/analysis/openmp/loop_header.h"
#include "measure/analysis/openmp/loop_safety.h"
#include "measure/analysis/openmp/loop_work.h"
#include "measure/analysis/openmp/schedule.h"
#include "measure/analysis/repairs/repair.h"

#include <math.h>

struct uneven_loop {
    const struct region *region;
    const char *directive;
    struct loop_header code;
    struct schedule schedule;
    struct pass_work work;
    double threads, chunk_cost_s;
    double trips, iteration_s; /* 0 if iterations were not counted */
};

static bool is_short_pass(const struct uneven_loop *loop)
{
    return loop->work.mean_s < threshold.cached_pass_s;
}

static bool has_fixed_mapping(const struct uneven_loop *loop)
{
    return loop->schedule.kind != SCHEDULE_DYNAMIC && loop->schedule.kind != SCHEDULE_GUIDED;
}

/* Even equal iterations leave some threads with one fewer. In a short pass, fewer than two for each thread are too few
 * whatever the wait: handing them out would mainly move their data between caches. */
static bool has_too_few_iterations(const struct uneven_loop *loop)
{
    double each = loop->trips / loop->threads;
    if (each > 1 && each < 2 && is_short_pass(loop)) {
        return true;
    }
    return loop->trips > 0 &&
           (ceil(each - 0.01) - each) * loop->iteration_s >= threshold.steady_skew_share * loop->work.wait_s;
}

/* As with equal iterations under a static schedule, the slowest thread is one that has an iteration more. */
static bool has_equal_iterations(const struct uneven_loop *loop)
{
    double each = loop->trips / loop->threads;
    return has_fixed_mapping(loop) && loop->work.busiest < fmod(round(loop->trips), round(loop->threads)) &&
           loop->work.most_s >= (1 - threshold.jitter_share) * ceil(each) * loop->iteration_s;
}

/* NULL if none is safe. Static pieces of unequal iterations can add to the slowest thread's work, unless it has only
 * one iteration now. Dynamic pieces move data between caches, which can double the time of a short pass. */
static const char *schedule_for_pieces(const struct uneven_loop *loop)
{
    bool has_one_each = loop->trips > 0 ? loop->trips <= loop->threads : loop->work.has_starved_thread;
    if (has_one_each || has_equal_iterations(loop)) {
        return "schedule(static)";
    }
    return is_short_pass(loop) ? NULL : "schedule(dynamic)";
}

/* GCC at -O2 stops vectorising a loop whose length is no longer a constant, unless it has `simd`. But Clang obeys
 * `simd` even where vectors are slower, so a scalar loop must not get it. */
static void advise_on_vectors(struct finding *finding, const struct uneven_loop *loop)
{
    uint32_t lanes = loop->region->hot_lanes;
    if (lanes == 1) {
        return;
    }
    finding_count(finding, "block_multiple", llround(threshold.vector_block));
    finding_advice(finding, "%s make the length of a block a multiple of {block_multiple}.",
                   lanes ? "The code is vectorised. To keep it so," : "If the code is vectorised now,");
    if (!loop->code.has_several_loops) {
        finding_advice(finding,
                       "%s the loop over one block omp simd. List as private there only the variables that each of "
                       "its iterations sets before reading them, and repeat any reduction clause.",
                       lanes ? "Give" : "In that case also give");
    }
}

/* Collapsing the inner loop itself would be simpler, but compilers then compute its indexes anew in each iteration and
 * do not vectorise it. */
static void advise_blocks(struct finding *finding, const struct uneven_loop *loop, const char *schedule)
{
    bool can_collapse = loop->code.inner != INNER_LOOP_NONE && !text_matches(loop->directive, "\\bcollapse\\b");
    finding_count(finding, "blocks", llround(loop->threads));
    if (can_collapse) {
        g_autofree char *clause = g_strconcat("collapse(2) ", schedule, NULL);
        finding_text(finding, "clause", clause);
        finding_advice(
            finding,
            "If the body is one inner loop whose iterations are independent too, cut it into {blocks:block}: put "
            "a loop over the blocks around it, keep a block's bounds private, and use {clause}. Do not "
            "collapse the inner loop itself, which can be many times slower.");
    } else {
        finding_advice(finding,
                       "If an iteration consists of parts that neither use each other's results nor update the same "
                       "variable, group those into {blocks:block}. Then run one parallel loop over the blocks of all "
                       "iterations, with %s.",
                       schedule);
    }
    advise_on_vectors(finding, loop);
}

static void advise_more_iterations(struct finding *finding, const struct uneven_loop *loop)
{
    const char *schedule = schedule_for_pieces(loop);
    if (loop->work.wait_s < threshold.least_split_wait_s) {
        finding_advice(finding, "A pass is too short for splitting them to pay: share an outer loop instead.");
    } else if (!schedule) {
        finding_advice(finding,
                       "They may differ in cost, and then equal pieces of them could be slower. If their inner "
                       "iterations are independent too, estimate what each costs, and give each thread one block "
                       "of them with the same total.");
        advise_on_vectors(finding, loop);
    } else {
        advise_blocks(finding, loop, schedule);
    }
}

/* Interleaved static chunks cure a steady skew for little, and leave data in the same cache from pass to pass. That
 * matters to cheap iterations. Only a dynamic schedule follows a slow part that moves, or a few dear iterations. */
static bool prefers_static(const struct uneven_loop *loop)
{
    enum schedule_kind kind = loop->schedule.kind;
    bool is_in_blocks =
        kind == SCHEDULE_NONE || kind == SCHEDULE_AUTO || (kind == SCHEDULE_STATIC && !loop->schedule.has_chunk);
    bool is_cheap = loop->trips > 0 ? loop->iteration_s < threshold.cheap_iteration_s : is_short_pass(loop);
    return is_in_blocks && loop->work.is_steady && is_cheap;
}

/* The chunk size as a number, or else as a share of the loop's own bound. NULL if the source does not give that. */
static char *size_text(const struct uneven_loop *loop, double chunks)
{
    const char *size = loop->code.size;
    if (loop->trips > 0) {
        return g_strdup_printf("%.0f", loop->trips / chunks);
    }
    if (!size || !loop->code.starts_low || text_matches(loop->directive, "\\bcollapse\\b")) {
        return NULL;
    }
    return g_strdup_printf(text_matches(size, "^[\\w.]+(\\(\\))?$") ? "1 + %s / %.0f" : "1 + (%s) / %.0f", size,
                           chunks);
}

/* The last chunks end half a chunk apart, on average. With a static schedule, the last thread also has the dearest
 * chunk of every round, which leaves one round's share of the wait. */
static double pass_cost_s(const struct uneven_loop *loop, double chunks, bool is_static)
{
    double rounds = chunks / loop->threads, ragged_s = (loop->work.mean_s / rounds - loop->iteration_s) / 2;
    return ragged_s +
           (is_static ? rounds * threshold.static_chunk_s + loop->work.wait_s / rounds : rounds * loop->chunk_cost_s);
}

static void advise_clause(struct finding *finding, const struct uneven_loop *loop, double chunks)
{
    const struct pass_work *work = &loop->work;
    bool is_static = prefers_static(loop), is_dynamic = loop->schedule.kind == SCHEDULE_DYNAMIC;
    g_autofree char *size = size_text(loop, chunks), *share = g_strdup_printf("1 + n / %.0f", chunks);
    g_autofree char *clause = g_strdup_printf(
        "schedule(%s%s, %s)", text_matches(loop->directive, "\\bmonotonic") && !is_static ? "monotonic: " : "",
        is_static ? "static" : "dynamic", size ? size : share);
    finding_text(finding, "clause", clause);
    finding_count(finding, "chunks", llround(chunks));
    if (loop->trips > 0 || is_static) {
        finding_seconds(finding, REPAIR_COST, work->passes * pass_cost_s(loop, chunks, is_static));
    }
    finding_advice(finding, "%s {clause}%s.",
                   loop->schedule.kind == SCHEDULE_UNSEEN
                       ? "If that is a loop with a static schedule, which a binary may not show, give it"
                   : is_dynamic && !loop->schedule.chunk  ? "Its chunk size is not known. If it is larger, change to"
                   : loop->schedule.kind == SCHEDULE_NONE ? "Add"
                                                          : "Change to",
                   size ? "" : ", where n is its number of iterations");
    bool is_conditional = has_fixed_mapping(loop) && advise_mapping_condition(finding);
    if (!is_conditional) {
        finding_advice(finding, "%s",
                       is_static ? "Each thread then gets some of the dear iterations and some of the cheap ones."
                                 : "Idle threads then take more chunks, which are large enough to cost little.");
    }
    bool may_lose_cache = loop->iteration_s < threshold.cheap_iteration_s && !is_dynamic &&
                          work->wait_s < threshold.worth_moving_share * work->mean_s;
    if (may_lose_cache) {
        finding_advice(finding, "If the loop is bound by memory, that may cost more than it saves: measure it, for "
                                "example with pomp tune.");
    } else if (size && !is_conditional && loop->schedule.kind != SCHEDULE_UNSEEN &&
               finding_set_clause(finding, loop->region, clause) && text_matches(loop->directive, "\\breduction\\b")) {
        finding_advice(finding, "The reduction then adds in another order, which may change the last digits.");
    }
}

/* For the whole team; 0 if a pass is too short for enough of them. */
static double advised_chunks(const struct uneven_loop *loop)
{
    if (loop->trips > 0) {
        uint64_t size = advised_chunk_size(loop->trips, loop->threads, loop->iteration_s, loop->chunk_cost_s);
        return size ? loop->trips / (double)size : 0;
    }
    double grain_s = MAX(threshold.advised_grain_s, loop->chunk_cost_s / threshold.dearest_chunk_share);
    double each = MIN(threshold.advised_chunks, floor(loop->work.mean_s / grain_s));
    return each >= threshold.least_advised_chunks ? round(each * loop->threads) : 0;
}

static void advise(struct finding *finding, const struct uneven_loop *loop)
{
    struct schedule schedule = loop->schedule;
    const char *reliance = has_fixed_mapping(loop) || text_matches(loop->directive, "\\bordered\\b")
                               ? loop_mapping_reliance(finding->model, loop->region)
                               : NULL;
    double chunks = advised_chunks(loop);
    bool is_fine_already =
        schedule.kind == SCHEDULE_DYNAMIC && schedule.chunk &&
        (schedule.chunk == 1 || (loop->trips > 0 && (double)schedule.chunk * chunks < 2 * loop->trips));
    if (has_too_few_iterations(loop)) {
        finding_advice(finding, "No schedule can share so few iterations evenly.");
        if (reliance) {
            finding_advice(finding,
                           "Make their number a multiple of the team's size. Splitting them is not safe here: %s.",
                           reliance);
        } else {
            advise_more_iterations(finding, loop);
            if (has_fixed_mapping(loop)) {
                advise_mapping_condition(finding);
            }
        }
        return;
    }
    if (reliance) {
        finding_advice(finding,
                       "Even out the work of its iterations, for example by pairing dear ones with cheap ones. Another "
                       "schedule is not safe here: %s.",
                       reliance);
    } else if (loop->trips > 0 && loop->trips <= loop->threads) {
        finding_advice(finding,
                       "Each thread has one iteration, so no schedule helps: even out their work, or split them.");
    } else if (chunks <= 0) {
        finding_advice(finding, "A pass is too short for smaller chunks to pay. Give each thread a range of iterations "
                                "with equal work, or share an outer loop instead.");
    } else if (is_fine_already) {
        finding_advice(finding, "It already hands out %s: start the longest iterations first, or split them.",
                       schedule.chunk == 1 ? "one iteration at a time" : "small chunks");
    } else {
        advise_clause(finding, loop, chunks);
    }
    if (loop->trips <= 0 && !reliance && (loop->work.has_starved_thread || is_fine_already)) {
        finding_advice(finding, "The rest holds only if it has very few iterations.");
        advise_more_iterations(finding, loop);
    }
}

void advise_on_schedule(struct finding *finding, const struct path *path, struct pass_work work)
{
    const struct region *region = path->region;
    const struct source *source = source_of(finding->model, region->file);
    g_autofree char *directive = source_directive_of(source, region);
    struct uneven_loop loop = {.region = region,
                               .directive = directive,
                               .code = loop_header_read(source, region->line),
                               .schedule = schedule_in_effect(finding->model, source, region),
                               .work = work,
                               .threads = path->team ? path->team->teams.size : 1,
                               .trips = loop_trip_count(region)};
    loop.chunk_cost_s = chunk_cost_s(finding->model, loop.threads);
    if (loop.trips <= 0 && loop.schedule.kind != SCHEDULE_UNSEEN && !text_matches(directive, "\\bcollapse\\b")) {
        loop.trips = (double)loop.code.trips;
    }
    if (loop.trips > 0) {
        loop.iteration_s = work.mean_s * loop.threads / loop.trips;
        finding_count(finding, "iterations", llround(loop.trips));
        finding_seconds(finding, "iteration_s", loop.iteration_s);
        finding_evidence(finding, "A pass has {iterations:iteration} of {iteration_s} on average.");
    }
    advise(finding, &loop);
    loop_header_clear(&loop.code);
}
