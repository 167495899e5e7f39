/* The events of worksharing and synchronisation constructs, locks, tasks, functions and user regions. */
#ifndef MEASURE_BACKENDS_RECORDER_HANDLERS_CONSTRUCTS_H
#define MEASURE_BACKENDS_RECORDER_HANDLERS_CONSTRUCTS_H

#include "measure/backends/recorder/handlers/handler.h"
#include "measure/backends/recorder/handlers/holders.h"

INLINE void arrive_at_own_barrier(bool tracing, struct recorder *recorder, struct visit *visit)
{
    visit->state |= VISIT_ARRIVED;
    timing_move(recorder, &current_node(recorder)->stored.wait);
    barrier_arrive(recorder);
    trace_log(tracing, recorder, TRACE_ARRIVE, 0);
}

INLINE void take_arrival_back(bool tracing, struct recorder *recorder, struct visit *visit)
{
    visit->state &= ~(uint32_t)VISIT_ARRIVED;
    timing_move(recorder, &visit->node->stored.self);
    barrier_take_arrival_back(recorder);
    if (tracing && last_read(recorder) == visit->start) {
        trace_log_take_back(recorder, TRACE_ARRIVE);
    }
}

INLINE void on_enter(bool tracing, enum pomp_kind kind, POMP_handle_t *handle, int32_t thread, const char *ctc)
{
    struct node *node = find_node(tracing, kind, handle, ctc);
    if (likely(node)) {
        struct recorder *recorder = current_recorder();
        struct region *region = region_of(handle);
        open_visit(tracing, kind, recorder, region, node, 0);
        trace_log(tracing, recorder, TRACE_ENTER, node->stored.ordinal);
        /* Where a taskloop's tasks have events, all of its creator's time outside them is waiting for the others. */
        if (kind == KIND_TASKLOOP && threads_hear_task_pieces && !region->has_hidden_tasks) {
            timing_move(recorder, &node->stored.wait);
            trace_log(tracing, recorder, TRACE_END, 0);
        }
        /* With copyprivate, the threads that skip the block wait from here on, and have no event that says so. So all
         * arrive now, and the one that begins the block takes its arrival back. */
        if (kind == KIND_SINGLE && unlikely(region->has_hidden_barrier) && !is_alone(tracing, recorder)) {
            arrive_at_own_barrier(tracing, recorder, top_visit(recorder));
        }
    }
}

INLINE void on_leave(bool tracing, enum pomp_kind kind, POMP_handle_t handle, int32_t thread)
{
    struct recorder *recorder = current_recorder();
    struct visit *visit = kind == KIND_BARRIER && is_alone(tracing, recorder) ? NULL : find_visit(recorder, handle);
    if (likely(visit && !is_parallel(visit))) {
        close_visit(tracing, kind, recorder, visit);
        trace_log(tracing, recorder, TRACE_EXIT, 0);
    }
}

INLINE void count_point(bool tracing, enum pomp_kind kind, POMP_handle_t *handle, const char *ctc, const void *data,
                        size_t size)
{
    struct node *node = find_node(tracing, kind, handle, ctc);
    if (likely(node)) {
        node->stored.visits++;
        if (tracing) {
            timing_advance(current_recorder());
            trace_log_data(current_recorder(), TRACE_POINT, node->stored.ordinal, data, size);
        }
    }
}

INLINE void on_point(bool tracing, enum pomp_kind kind, POMP_handle_t *handle, int32_t thread, const char *ctc)
{
    count_point(tracing, kind, handle, ctc, NULL, 0);
}

/* The point has a node here, unless its own event was not measured. */
INLINE void on_point_count(bool tracing, enum pomp_kind kind, POMP_handle_t handle, int32_t thread, int64_t count)
{
    const struct recorder *recorder = current_recorder();
    struct node *atomic = find_known_node(recorder, handle, KIND_ATOMIC);
    struct node *node = atomic ? atomic : find_known_node(recorder, handle, KIND_FLUSH);
    if (node) {
        node->stored.visits += (uint64_t)count;
        node->stored.other.tallied += (uint64_t)count;
    }
}

INLINE void on_begin(bool tracing, enum pomp_kind kind, POMP_handle_t handle, int32_t thread)
{
    struct recorder *recorder = current_recorder();
    struct visit *visit = find_visit(recorder, handle);
    if (unlikely(!visit)) {
        return;
    }
    struct node *node = current_node(recorder);
    visit->state |= VISIT_BEGUN;
    if (is_sampled(tracing, kind, visit)) {
        timing_sampled_event(recorder);
        set_current_counter(recorder, &node->stored.self);
        return;
    }
    if (kind_is_exclusive(kind)) {
        uint64_t wait = timing_advance(recorder);
        barrier_note_if_long(recorder, node, wait);
        if (kind == KIND_CRITICAL) {
            holders_acquire(recorder, node, visit->region->name_hash, wait);
        }
        timing_move(recorder, &node->stored.self);
    } else if (kind == KIND_SINGLE) {
        node->stored.other.bodies++;
        if (unlikely(visit->state & VISIT_ARRIVED)) {
            take_arrival_back(tracing, recorder, visit);
        }
    }
    trace_log(tracing, recorder, TRACE_BEGIN, 0);
}

/* A profile reads the clock at the exit that follows, so that a lock is not held for it. */
INLINE void on_end(bool tracing, enum pomp_kind kind, POMP_handle_t handle, int32_t thread)
{
    if (!tracing && kind != KIND_SINGLE && kind != KIND_TASKGROUP) {
        return;
    }
    struct recorder *recorder = current_recorder();
    struct visit *visit = kind == KIND_SINGLE && is_alone(tracing, recorder) ? NULL : find_visit(recorder, handle);
    if (unlikely(!visit)) {
        return;
    }
    if (is_sampled(tracing, kind, visit)) {
        timing_sampled_event(recorder);
        set_current_counter(recorder, &visit->node->stored.wait);
        return;
    }
    timing_advance(recorder);
    trace_log(tracing, recorder, TRACE_END, 0);
    if (kind == KIND_TASKGROUP) {
        timing_move(recorder, &visit->node->stored.wait);
    } else if (kind == KIND_SINGLE && !visit->region->has_nowait) {
        arrive_at_own_barrier(tracing, recorder, visit);
    } else if (kind != KIND_WORKSHARE) {
        visit->state |= VISIT_JUST_READ;
    }
}

INLINE void on_arrive(bool tracing, enum pomp_kind kind, POMP_handle_t handle, int32_t thread)
{
    struct recorder *recorder = current_recorder();
    struct visit *visit = is_alone(tracing, recorder) ? NULL : find_visit(recorder, handle);
    if (likely(visit && kind_is_worksharing(current_node(recorder)->stored.kind)) && !(visit->state & VISIT_ARRIVED)) {
        timing_advance(recorder);
        arrive_at_own_barrier(tracing, recorder, visit);
    }
}

/* The construct's exit follows at once and reads the clock for both. */
INLINE void on_release(bool tracing, enum pomp_kind kind, POMP_handle_t handle, int32_t thread)
{
}

INLINE void on_loop_count(bool tracing, enum pomp_kind kind, POMP_handle_t handle, int32_t thread, int64_t count)
{
    struct recorder *recorder = current_recorder();
    const struct visit *visit = top_visit(recorder);
    if (likely(visit->region == handle && !is_parallel(visit))) {
        current_node(recorder)->stored.other.trips += (uint64_t)count;
    }
}

/* The span is taken modulo 2^64, because unsigned bounds travel as signed ones. */
INLINE uint64_t trip_count(int64_t first, int64_t last, int64_t increment)
{
    uint64_t span = increment > 0 ? (uint64_t)last - (uint64_t)first : (uint64_t)first - (uint64_t)last;
    uint64_t stride = increment > 0 ? (uint64_t)increment : -(uint64_t)increment;
    return span > INT64_MAX ? 0 : 1 + (likely(stride == 1) ? span : span / stride);
}

INLINE void on_loop_enter(bool tracing, enum pomp_kind kind, POMP_handle_t *handle, int32_t thread, int64_t chunk,
                          int64_t first, int64_t last, int64_t increment, const char *ctc)
{
    on_enter(tracing, kind, handle, thread, ctc);
    if (thread == 0 && increment) {
        on_loop_count(tracing, kind, *handle, thread, (int64_t)trip_count(first, last, increment));
    }
}

/* Chunks and iterations are counted, and timed only in a trace. */
INLINE void note_in_loop(bool tracing, POMP_handle_t handle, enum trace_op op, const int64_t *values, size_t count)
{
    if (!tracing && (op == TRACE_CHUNK_END || op == TRACE_ITERATION_END)) {
        return;
    }
    struct recorder *recorder = current_recorder();
    struct visit *visit = top_visit(recorder);
    if (unlikely(visit->region != handle || is_parallel(visit))) {
        return;
    }
    visit->node->stored.other.bodies += op == TRACE_CHUNK_BEGIN;
    visit->node->stored.other.iterations += op == TRACE_ITERATION;
    if (tracing) {
        timing_advance(recorder);
        trace_log_data(recorder, op, 0, values, count * sizeof *values);
    }
}

INLINE void on_chunk_begin(bool tracing, enum pomp_kind kind, POMP_handle_t handle, int32_t thread, int64_t first,
                           int64_t last)
{
    note_in_loop(tracing, handle, TRACE_CHUNK_BEGIN, (const int64_t[]){first, last}, 2);
}

INLINE void on_chunk_end(bool tracing, enum pomp_kind kind, POMP_handle_t handle, int32_t thread)
{
    note_in_loop(tracing, handle, TRACE_CHUNK_END, NULL, 0);
}

INLINE void on_iteration(bool tracing, enum pomp_kind kind, POMP_handle_t handle, int32_t thread, int64_t iteration)
{
    note_in_loop(tracing, handle, TRACE_ITERATION, &iteration, 1);
}

INLINE void on_iteration_end(bool tracing, enum pomp_kind kind, POMP_handle_t handle, int32_t thread)
{
    note_in_loop(tracing, handle, TRACE_ITERATION_END, NULL, 0);
}

INLINE void on_setter_call(bool tracing, enum pomp_kind kind, POMP_handle_t *handle, int32_t thread, int32_t value,
                           const char *ctc)
{
    on_point(tracing, kind, handle, thread, ctc);
}

#endif
