/* The events of a parallel region. Its threads exchange nothing: the primary sums its fork times and spans for each
 * team size, each worker sums its begin times, and the reader gets fork cost and waiting from the differences. */
#ifndef MEASURE_BACKENDS_RECORDER_HANDLERS_TEAMS_H
#define MEASURE_BACKENDS_RECORDER_HANDLERS_TEAMS_H

#include "measure/backends/recorder/handlers/handler.h"

/* Slow paths. */
void teams_end_serial(struct recorder *recorder, const struct region *region);
void teams_note_first_workers(struct recorder *recorder, struct node *node);

/* 0 when the OpenMP runtime cannot be asked. */
int32_t teams_ask_size(void);

INLINE void on_fork(bool tracing, enum pomp_kind kind, POMP_handle_t *handle, int32_t thread, int32_t num_threads,
                    int32_t if_result, const char *ctc)
{
    struct node *node = find_node(tracing, kind, handle, ctc);
    if (unlikely(!node)) {
        return;
    }
    struct recorder *recorder = current_recorder();
    struct region *region = region_of(handle);
    struct visit *visit = open_timed(kind, recorder, region, node, VISIT_FORKED);
    visit->outer_team = recorder->team;
    visit->outer_team_size = recorder->team_size;
    visit->outer_interval_start = recorder->interval.start;
    if (!recorder->team) {
        node->stored.primary.serial_before += visit->start - recorder->location.stored.serial_since;
        if (unlikely(__atomic_load_n(&recorder->reports_end_of_serial, __ATOMIC_RELAXED))) {
            teams_end_serial(recorder, region);
        }
    }
    node->stored.primary.open_since = visit->start;
    recorder->team = node;
    recorder->team_size = 0;
    recorder->next_team = NULL;
    if (unlikely(__atomic_load_n(&region->latest_team, __ATOMIC_RELAXED) != node)) {
        __atomic_store_n(&region->latest_team, node, __ATOMIC_RELAXED);
    }
    trace_log(tracing, recorder, TRACE_ENTER, node->stored.ordinal);
}

INLINE void on_team(bool tracing, enum pomp_kind kind, POMP_handle_t handle, int32_t thread, POMP_team_t *team)
{
    const struct visit *visit = top_visit(current_recorder());
    *team = visit->region == handle && visit->state == VISIT_FORKED ? (uintptr_t)visit->node : 0;
}

INLINE void on_member(bool tracing, enum pomp_kind kind, POMP_handle_t handle, int32_t thread, POMP_team_t team,
                      int32_t team_size)
{
    struct recorder *recorder = current_recorder();
    struct node *primary = (struct node *)(uintptr_t)team;
    if (unlikely(!recorder_is_real(recorder)) &&
        !(primary && (recorder = threads_start_member(tracing, primary, thread)))) {
        return;
    }
    recorder->next_team = primary;
    recorder->next_team_size = team_size;
}

INLINE int32_t told_team_size(const struct recorder *recorder)
{
    return likely(recorder->next_team) ? recorder->next_team_size : teams_ask_size();
}

INLINE void begin_as_primary(bool tracing, struct recorder *recorder, struct visit *visit)
{
    struct node *node = visit->node;
    recorder->team_size = told_team_size(recorder);
    if (unlikely(!state_of(node)->has_had_workers && recorder->team_size != 1)) {
        teams_note_first_workers(recorder, node);
    }
    if (!is_alone(tracing, recorder)) {
        timing_move(recorder, &node->stored.primary.fork);
        timing_advance(recorder);
    }
    visit->state = VISIT_FORKED | VISIT_BEGUN;
    if (tracing) {
        trace_log_data(recorder, TRACE_BEGIN, 0, &recorder->team_size, sizeof recorder->team_size);
    }
}

/* A worker has no event after the region's last barrier, in which it may still run tasks. So its visit stays open until
 * it begins its next region. */
INLINE void begin_as_worker(bool tracing, struct recorder *recorder, struct region *region, struct node *team,
                            struct node *node)
{
    timing_advance(recorder);
    recorder->location.top = recorder->location.stack;
    timing_move(recorder, &top_visit(recorder)->node->stored.self);
    push_visit(KIND_PARALLEL, recorder, region, node, VISIT_OF_WORKER | VISIT_BEGUN)->start = last_read(recorder);
    node->stored.worker.begin_sum += last_read(recorder);
    recorder->team = team;
    recorder->team_size = told_team_size(recorder);
    if (tracing) {
        trace_log_data(recorder, TRACE_ENTER, node->stored.ordinal, &recorder->team_size, sizeof recorder->team_size);
    }
}

INLINE void on_team_begin(bool tracing, enum pomp_kind kind, POMP_handle_t handle, int32_t thread)
{
    struct recorder *recorder = current_recorder();
    if (top_visit(recorder)->region == handle && top_visit(recorder)->state == VISIT_FORKED) {
        begin_as_primary(tracing, recorder, top_visit(recorder));
    } else {
        struct node *team = recorder->next_team, *node = tree_find_worker(&recorder->location, team, thread);
        if (unlikely(!node)) {
            if (!(node = paths_add_worker(tracing, handle, thread, &team))) {
                return;
            }
            recorder = current_recorder();
        }
        begin_as_worker(tracing, recorder, handle, team, node);
    }
    recorder->next_team = NULL;
    timing_move(recorder, &top_visit(recorder)->node->stored.self);
    barrier_start_interval(recorder);
}

INLINE void on_team_end(bool tracing, enum pomp_kind kind, POMP_handle_t handle, int32_t thread)
{
    struct recorder *recorder = current_recorder();
    struct visit *visit = find_team_visit(recorder, handle);
    if (unlikely(!visit || (visit->state & VISIT_ARRIVED)) || is_alone(tracing, recorder)) {
        return;
    }
    if (!(visit->state & VISIT_JUST_READ)) {
        timing_advance(recorder);
    }
    if (!(visit->state & VISIT_FORKED)) {
        record_length(current_node(recorder), last_read(recorder) - visit->start);
    }
    visit->state |= VISIT_ARRIVED;
    timing_move(recorder, &current_node(recorder)->stored.wait);
    barrier_arrive(recorder);
    trace_log(tracing, recorder, TRACE_END, 0);
}

INLINE void on_join(bool tracing, enum pomp_kind kind, POMP_handle_t handle, int32_t thread)
{
    struct recorder *recorder = current_recorder();
    struct visit *visit = find_team_visit(recorder, handle);
    if (unlikely(!visit || !(visit->state & VISIT_FORKED))) {
        return;
    }
    struct node *node = current_node(recorder);
    timing_advance(recorder);
    uint64_t span = last_read(recorder) - visit->start;
    struct detail_record *size = state_of(node)->team.latest_size;
    if (unlikely(!size || size->key[0] != (uint64_t)recorder->team_size)) {
        size = state_of(node)->team.latest_size =
            tree_detail(&recorder->location, node, DETAIL_TEAM, (uint64_t)recorder->team_size, 0);
    }
    size->team.span += span;
    size->team.fork_sum += visit->start;
    size->team.last_fork = visit->start;
    size->team.instances++;
    node->stored.primary.open_since = 0;
    record_length(node, span);
    if (unlikely(span > clock_spans.long_barrier_interval)) {
        barrier_join_after_long(recorder);
    }
    barrier_start_interval(recorder);
    recorder->interval.start = visit->outer_interval_start;
    recorder->team = visit->outer_team;
    recorder->team_size = visit->outer_team_size;
    if (!recorder->team) {
        recorder->location.stored.serial_since = last_read(recorder);
    }
    pop_visit(recorder, visit);
    trace_log(tracing, recorder, TRACE_EXIT, 0);
}

#endif
