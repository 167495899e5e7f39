/* Opening and closing visits: the event path that profile and trace share. `tracing` and `kind` are constants in
 * each entry point, so each keeps only what it needs. */
#ifndef MEASURE_BACKENDS_VISITS_H
#define MEASURE_BACKENDS_VISITS_H

#include "measure/backends/barriers.h"
#include "measure/backends/slow_paths.h"
#include "measure/backends/timing.h"
#include "measure/backends/trace_log.h"
#include "measure/runtime/process.h"
#include "measure/runtime/tree.h"

/* Handlers take all of their event's arguments, whether they need them or not. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* Constructs that synchronise a team are always timed, because the waits of its threads must fit together. */
INLINE bool may_be_thin(bool tracing, enum pomp_kind kind)
{
    return !tracing && (kind_is_exclusive(kind) || kind == KIND_TASK || kind == KIND_TASKWAIT ||
                        kind == KIND_TASKGROUP || kind == KIND_FUNCTION || kind == KIND_USER || kind == KIND_MPI);
}

/* Whether it is work that some threads of a team do and others do not, or may be part of a combined construct. */
INLINE bool is_team_work(enum pomp_kind kind)
{
    return kind_is_worksharing(kind) || kind == KIND_MASTER;
}

/* A team of one cannot wait, so a profile reads no clock for its barriers, its begin or its end. */
INLINE bool is_alone(bool tracing, const struct location *location)
{
    return !tracing && location->team_size == 1;
}

INLINE struct region *region_of(POMP_handle_t *handle)
{
    return __atomic_load_n(handle, __ATOMIC_ACQUIRE);
}

INLINE bool can_open_visit(const struct location *location)
{
    return likely(!process_is_paused) && likely(location->top != location->last_frame);
}

/* NULL when the slow path is needed. */
INLINE struct node *find_known_node(const struct location *location, const struct region *region, enum pomp_kind kind)
{
    if (unlikely(!can_open_visit(location))) {
        return NULL;
    }
    return tree_find_child(location, region, kind);
}

/* The node for an opening event, with room for its frame; NULL when the event is not measured.
 * The thread may have a new location afterwards. */
INLINE struct node *find_node(bool tracing, enum pomp_kind kind, POMP_handle_t *handle, const char *ctc)
{
    struct node *node = find_known_node(current_location, region_of(handle), kind);
    return likely(node) ? node : slow_find_node(tracing, kind, handle, ctc);
}

/* For an event that a trace holds but that has no node. NULL when it is not measured. */
INLINE struct region *find_traced_region(POMP_handle_t *handle, const char *ctc)
{
    struct region *region = region_of(handle);
    bool is_ready = region && region_is_stored(region) && location_is_real(current_location) && !process_is_paused;
    return likely(is_ready) ? region : slow_find_traced_region(handle, ctc);
}

INLINE uint64_t *first_place(struct node *node, enum pomp_kind kind)
{
    return kind_starts_by_waiting(kind) ? &node->stored.wait : &node->stored.self;
}

INLINE struct frame *push_frame(struct location *location, struct region *region, struct node *node, uint32_t state)
{
    struct frame *frame = location->top + 1;
    frame->region = region;
    frame->node = node;
    frame->outer_place = location->stored.place;
    frame->outer_bucket = location->bucket;
    frame->state = state;
    if (!(state & FRAME_PIECE)) {
        node->stored.visits++;
    }
    location->top = frame;
    return frame;
}

INLINE struct frame *open_timed(enum pomp_kind kind, struct location *location, struct region *region,
                                struct node *node, uint32_t state)
{
    bool shares_read = is_team_work(kind) && region->is_combined && location->top->node->stored.kind == KIND_PARALLEL;
    if (!shares_read) {
        timing_advance(location);
    }
    struct frame *frame = push_frame(location, region, node, state);
    frame->start = location->stored.last_ticks;
    timing_move(location, first_place(node, kind));
    if (kind == KIND_BARRIER) {
        frame->state = FRAME_ARRIVED;
        barrier_arrive(location);
    }
    return frame;
}

INLINE void open_visit(bool tracing, enum pomp_kind kind, struct location *location, struct region *region,
                       struct node *node, uint32_t state)
{
    if (may_be_thin(tracing, kind) && unlikely(--node->until_review == 0)) {
        timing_review(location, node);
    }
    if (kind == KIND_BARRIER && is_alone(tracing, location)) {
        push_frame(location, region, node, FRAME_UNTIMED);
    } else if (may_be_thin(tracing, kind) && node->is_thin) {
        uint64_t *outer_place = location->stored.place;
        timing_move_thin(location, first_place(node, kind));
        push_frame(location, region, node, state | FRAME_THIN)->outer_place = outer_place;
    } else {
        open_timed(kind, location, region, node, state);
    }
}

/* The open visit that a later event belongs to, after closing whatever is open inside it; or NULL. */
INLINE struct frame *find_frame(struct location *location, POMP_handle_t handle)
{
    struct frame *frame = location->top;
    return likely(frame->region == handle) ? frame : slow_unwind_to(handle);
}

INLINE void record_length(struct node *node, uint64_t length)
{
    if (unlikely(length < node->stored.shortest)) {
        node->stored.shortest = length;
    }
    if (unlikely(length > node->stored.longest)) {
        node->stored.longest = length;
    }
}

INLINE void pop_frame(struct location *location, struct frame *frame)
{
    uint64_t *place = frame->outer_place, *bucket = frame->outer_bucket;
    location->stored.place = place;
    location->bucket = bucket;
    location->top = frame - 1;
    if (unlikely(place != bucket)) {
        timing_return_to_thin(location);
    }
}

/* Where events are missing, the last interval was not what the opening event took it for. */
INLINE void correct_place(enum pomp_kind kind, struct location *location, const struct frame *frame)
{
    if (kind == KIND_CRITICAL && unlikely(!(frame->state & FRAME_BEGUN))) {
        timing_move(location, &frame->node->stored.self);
    }
    if (kind == KIND_SINGLE && !(frame->state & FRAME_BEGUN) && frame->region->has_hidden_barrier) {
        timing_move(location, &frame->node->stored.wait);
    }
}

/* Returns the length of the visit. */
INLINE uint64_t close_timed(enum pomp_kind kind, struct location *location, struct frame *frame)
{
    uint64_t last_interval = 0;
    if (!(frame->state & FRAME_FRESH)) {
        correct_place(kind, location, frame);
        last_interval = timing_advance(location);
    }
    uint64_t length = location->stored.last_ticks - frame->start;
    if (!(frame->state & FRAME_PIECE)) {
        record_length(frame->node, length);
    }
    if (kind == KIND_BARRIER ||
        (kind_is_worksharing(kind) && ((frame->state & FRAME_ARRIVED) || frame->region->has_hidden_barrier))) {
        barrier_release(location, last_interval);
    } else if (is_team_work(kind) || kind == KIND_LOCK) {
        barrier_note_if_long(location, frame->node, length);
    }
    if (is_team_work(kind) && frame->region->is_combined && frame[-1].node->stored.kind == KIND_PARALLEL) {
        frame[-1].state |= FRAME_FRESH;
    }
    pop_frame(location, frame);
    return length;
}

INLINE void close_visit(bool tracing, enum pomp_kind kind, struct location *location, struct frame *frame)
{
    if (kind == KIND_BARRIER && (frame->state & FRAME_UNTIMED)) {
        location->top = frame - 1;
    } else if (may_be_thin(tracing, kind) && (frame->state & FRAME_THIN)) {
        timing_move_thin(location, frame->outer_place);
        location->top = frame - 1;
    } else {
        close_timed(kind, location, frame);
    }
}

#endif
