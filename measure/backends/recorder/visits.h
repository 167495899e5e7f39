/* Opening and closing visits. `tracing` and `kind` are constants in each entry point, so each keeps only the code
 * that it needs. */
#ifndef MEASURE_BACKENDS_RECORDER_VISITS_H
#define MEASURE_BACKENDS_RECORDER_VISITS_H

#include "measure/backends/recorder/barriers.h"
#include "measure/backends/recorder/timing.h"
#include "measure/runtime/process.h"
#include "measure/runtime/tree.h"

/* Constructs that synchronise a team are always timed, because the waits of its threads must fit together. */
INLINE bool may_be_sampled(bool tracing, enum pomp_kind kind)
{
    return !tracing && (kind_is_exclusive(kind) || kind == KIND_TASK || kind == KIND_TASKWAIT ||
                        kind == KIND_TASKGROUP || kind == KIND_FUNCTION || kind == KIND_USER || kind == KIND_MPI);
}

INLINE bool is_sampled(bool tracing, enum pomp_kind kind, const struct visit *visit)
{
    return may_be_sampled(tracing, kind) && (visit->state & VISIT_SAMPLED);
}

/* Whether it is work that some threads of a team do and others do not, or may be part of a combined construct. */
INLINE bool is_team_work(enum pomp_kind kind)
{
    return kind_is_worksharing(kind) || kind == KIND_MASTER;
}

INLINE bool is_parallel(const struct visit *visit)
{
    return visit->state & (VISIT_FORKED | VISIT_OF_WORKER);
}

/* A team of one cannot wait, so a profile reads no clock for its barriers, its begin or its end. */
INLINE bool is_alone(bool tracing, const struct recorder *recorder)
{
    return !tracing && recorder->team_size == 1;
}

INLINE struct region *region_of(POMP_handle_t *handle)
{
    return __atomic_load_n(handle, __ATOMIC_ACQUIRE);
}

INLINE bool can_open_visit(const struct recorder *recorder)
{
    return likely(!process_is_paused) && likely(top_visit(recorder) != recorder->last_visit);
}

/* The node for a visit inside the top one; NULL when the slow path is needed. */
INLINE struct node *find_known_node(const struct recorder *recorder, const struct region *region, enum pomp_kind kind)
{
    if (unlikely(!can_open_visit(recorder))) {
        return NULL;
    }
    return tree_find_child(&recorder->location, current_node(recorder), region, kind);
}

INLINE uint64_t *first_counter(struct node *node, enum pomp_kind kind)
{
    return kind_starts_by_waiting(kind) ? &node->stored.wait : &node->stored.self;
}

INLINE struct visit *push_visit(enum pomp_kind kind, struct recorder *recorder, struct region *region,
                                struct node *node, uint32_t state)
{
    debug_assert(top_visit(recorder) < recorder->last_visit);
    debug_assert(node->stored.location == recorder->location.stored.number);
    struct visit *visit = top_visit(recorder) + 1;
    visit->region = region;
    visit->node = node;
    visit->outer_current = current_counter(recorder);
    visit->outer_charged = recorder->charged;
    visit->state = state;
    if (!(state & VISIT_PIECE)) {
        node->stored.visits++;
    } else if (kind == KIND_TASK) {
        node->stored.other.pieces++;
    }
    recorder->location.top = visit;
    return visit;
}

/* Takes the top visit off the stack, and leaves the counters as they are. */
INLINE void drop_visit(struct recorder *recorder, struct visit *visit)
{
    debug_assert(visit == top_visit(recorder) && visit > recorder->location.stack);
    recorder->location.top = visit - 1;
}

INLINE void pop_visit(struct recorder *recorder, struct visit *visit)
{
    uint64_t *current = visit->outer_current, *charged = visit->outer_charged;
    set_current_counter(recorder, current);
    recorder->charged = charged;
    drop_visit(recorder, visit);
    if (unlikely(current != charged)) {
        timing_return_to_sampled(recorder);
    }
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

/* The steps of a visit with sampled timing, for the handlers, the shortcuts and the quick calls alike. Each event first
 * accounts for itself, with timing_sampled_event or one of the two `claim` functions, and then takes its step. */

/* Accounts for the first `events` events of a new visit, if they need no review and no clock read. */
INLINE bool claim_sampled_visit(struct recorder *recorder, struct node *node, int events)
{
    struct node_state *state = state_of(node);
    if (unlikely(!state->is_sampled || state->until_review == 1 || !timing_can_skip(recorder, events))) {
        return false;
    }
    state->until_review--;
    timing_skip(recorder, events);
    return true;
}

/* Accounts for a later event, if it belongs to the top visit, that is sampled, and no clock read is due. */
INLINE bool claim_sampled_event(struct recorder *recorder, POMP_handle_t handle)
{
    const struct visit *visit = top_visit(recorder);
    if (unlikely(visit->region != handle || !(visit->state & VISIT_SAMPLED) || !timing_can_skip(recorder, 1))) {
        return false;
    }
    timing_skip(recorder, 1);
    return true;
}

INLINE void open_sampled(enum pomp_kind kind, struct recorder *recorder, struct region *region, struct node *node,
                         uint32_t state)
{
    push_visit(kind, recorder, region, node, state | VISIT_SAMPLED);
    set_current_counter(recorder, first_counter(node, kind));
}

INLINE void close_sampled(struct recorder *recorder, struct visit *visit)
{
    debug_assert(visit->state & VISIT_SAMPLED);
    set_current_counter(recorder, visit->outer_current);
    drop_visit(recorder, visit);
}

/* The clock has just been read. */
INLINE struct visit *push_timed(enum pomp_kind kind, struct recorder *recorder, struct region *region,
                                struct node *node, uint32_t state)
{
    struct visit *visit = push_visit(kind, recorder, region, node, state);
    visit->start = last_read(recorder);
    timing_move(recorder, first_counter(node, kind));
    return visit;
}

INLINE struct visit *open_timed(enum pomp_kind kind, struct recorder *recorder, struct region *region,
                                struct node *node, uint32_t state)
{
    bool shares_read = is_team_work(kind) && region->is_combined && is_parallel(top_visit(recorder));
    if (!shares_read) {
        timing_advance(recorder);
    }
    state |= (shares_read ? VISIT_COMBINED : 0) |
             (kind_is_worksharing(kind) && region->has_hidden_barrier ? VISIT_HIDES_BARRIER : 0);
    struct visit *visit = push_timed(kind, recorder, region, node, state);
    if (kind == KIND_BARRIER) {
        visit->state = VISIT_ARRIVED;
        barrier_arrive(recorder);
    }
    return visit;
}

INLINE void open_visit(bool tracing, enum pomp_kind kind, struct recorder *recorder, struct region *region,
                       struct node *node, uint32_t state)
{
    if (may_be_sampled(tracing, kind) && unlikely(--state_of(node)->until_review == 0)) {
        timing_review(recorder, node);
    }
    if (kind == KIND_BARRIER && is_alone(tracing, recorder)) {
        node->stored.visits++;
    } else if (may_be_sampled(tracing, kind) && state_of(node)->is_sampled) {
        timing_sampled_event(recorder);
        open_sampled(kind, recorder, region, node, state);
    } else {
        open_timed(kind, recorder, region, node, state);
    }
}

/* Returns the length of the visit. */
INLINE uint64_t close_timed(enum pomp_kind kind, struct recorder *recorder, struct visit *visit)
{
    struct node *node = current_node(recorder);
    if (!(visit->state & VISIT_JUST_READ)) {
        /* Without its begin event, a critical section's time counts as work. */
        if (kind == KIND_CRITICAL && unlikely(!(visit->state & VISIT_BEGUN))) {
            timing_move(recorder, &node->stored.self);
        }
        timing_advance(recorder);
    }
    uint64_t length = last_read(recorder) - visit->start;
    if (!(visit->state & VISIT_PIECE)) {
        record_length(node, length);
    }
    if (kind == KIND_BARRIER || (kind_is_worksharing(kind) && (visit->state & (VISIT_ARRIVED | VISIT_HIDES_BARRIER)))) {
        barrier_release(recorder);
    } else if (is_team_work(kind) || kind == KIND_LOCK) {
        barrier_note_if_long(recorder, node, length);
    }
    if (is_team_work(kind) && (visit->state & VISIT_COMBINED)) {
        visit[-1].state |= VISIT_JUST_READ;
    }
    pop_visit(recorder, visit);
    return length;
}

INLINE void close_visit(bool tracing, enum pomp_kind kind, struct recorder *recorder, struct visit *visit)
{
    if (is_sampled(tracing, kind, visit)) {
        timing_sampled_event(recorder);
        close_sampled(recorder, visit);
    } else {
        close_timed(kind, recorder, visit);
    }
}

/* What holds between any two events of a thread. */
INLINE void assert_invariants(const struct recorder *recorder)
{
#ifdef POMP_ASSERTIONS
    const struct visit *top = top_visit(recorder);
    if (!recorder_is_real(recorder)) {
        debug_assert(top == recorder->location.stack && !recorder->charged && !recorder->next_team);
        return;
    }
    debug_assert(recorder->location.stack <= top && top <= recorder->last_visit);
    /* The thread is in its top visit's node. */
    debug_assert(current_node(recorder) == top->node);
    /* Only sampled timing lets another counter take the time. */
    debug_assert((top->state & VISIT_SAMPLED) || recorder->charged == current_counter(recorder));
    debug_assert(node_of(recorder->charged)->stored.location == recorder->location.stored.number);
    /* The next event of any kind ends an interval that is being timed. */
    debug_assert(!recorder->attention.is_timing_interval || recorder->timing.countdown == 1);
    debug_assert(!recorder->team || recorder->team->stored.kind == KIND_PARALLEL);
#else
    (void)recorder;
#endif
}

#endif
