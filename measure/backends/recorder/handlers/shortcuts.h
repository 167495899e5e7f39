/* Each entry point first tries its class's shortcut. That deals with a point event, or with an event of a sampled visit
 * that reads no clock, and calls nothing. It returns false when the class's full handler must run. */
#ifndef MEASURE_BACKENDS_RECORDER_HANDLERS_SHORTCUTS_H
#define MEASURE_BACKENDS_RECORDER_HANDLERS_SHORTCUTS_H

#include "measure/backends/recorder/visits.h"

/* The classes of pomp/all_events.def. */
enum event_class {
    CLASS_init,
    CLASS_finalize,
    CLASS_on,
    CLASS_off,
    CLASS_get_handle,
    CLASS_snapshot,
    CLASS_fact,
    CLASS_thread_idle,
    CLASS_dropped,
    CLASS_fork,
    CLASS_team,
    CLASS_member,
    CLASS_team_begin,
    CLASS_team_end,
    CLASS_join,
    CLASS_enter,
    CLASS_leave,
    CLASS_loop_enter,
    CLASS_loop_count,
    CLASS_chunk_begin,
    CLASS_chunk_end,
    CLASS_iteration,
    CLASS_iteration_end,
    CLASS_begin,
    CLASS_end,
    CLASS_arrive,
    CLASS_release,
    CLASS_point,
    CLASS_point_count,
    CLASS_task_create,
    CLASS_task_begin,
    CLASS_task_resume,
    CLASS_task_suspend,
    CLASS_wait_begin,
    CLASS_wait_end,
    CLASS_lock_enter,
    CLASS_lock_exit,
    CLASS_lock_release,
    CLASS_lock_test,
    CLASS_lock_call,
    CLASS_setter_call,
    CLASS_blas_enter,
    CLASS_blas_exit,
    CLASS_transfer,
    CLASS_joined
};

INLINE bool count_quickly(enum pomp_kind kind, POMP_handle_t *handle)
{
    struct node *node = find_known_node(current_recorder(), region_of(handle), kind);
    if (node) {
        node->stored.visits++;
    }
    return node != NULL;
}

INLINE bool open_quickly(enum pomp_kind kind, struct region *region, uint32_t state)
{
    struct recorder *recorder = current_recorder();
    struct node *node = find_known_node(recorder, region, kind);
    if (unlikely(!node || !claim_sampled_visit(recorder, node, 1))) {
        return false;
    }
    open_sampled(kind, recorder, region, node, state);
    return true;
}

INLINE bool close_quickly(POMP_handle_t handle)
{
    struct recorder *recorder = current_recorder();
    if (unlikely(!claim_sampled_event(recorder, handle))) {
        return false;
    }
    close_sampled(recorder, top_visit(recorder));
    return true;
}

INLINE bool begin_quickly(POMP_handle_t handle)
{
    struct recorder *recorder = current_recorder();
    if (unlikely(!claim_sampled_event(recorder, handle))) {
        return false;
    }
    set_current_counter(recorder, &current_node(recorder)->stored.self);
    return true;
}

INLINE bool has_shortcut(bool tracing, enum pomp_kind kind, enum event_class event_class)
{
    bool does_nothing_costly = event_class == CLASS_end || event_class == CLASS_task_create ||
                               event_class == CLASS_lock_release || event_class == CLASS_transfer;
    return event_class == CLASS_point ? !tracing : may_be_sampled(tracing, kind) && !does_nothing_costly;
}

/* `first` is the event's first argument: the handle, or its address. */
INLINE bool take_shortcut(enum pomp_kind kind, enum event_class event_class, const void *first)
{
    POMP_handle_t handle = (POMP_handle_t)first;
    switch (event_class) {
    case CLASS_point:
        return count_quickly(kind, handle);
    case CLASS_enter:
    case CLASS_lock_enter:
        return open_quickly(kind, region_of(handle), 0);
    case CLASS_task_begin:
        return open_quickly(kind, handle, 0);
    case CLASS_task_resume:
        return open_quickly(kind, handle, VISIT_PIECE);
    case CLASS_wait_begin:
        return open_quickly(kind, region_of(handle), VISIT_PIECE);
    case CLASS_begin:
        return begin_quickly(handle);
    case CLASS_leave:
    case CLASS_lock_exit:
    case CLASS_task_suspend:
    case CLASS_wait_end:
        return close_quickly(handle);
    default:
        return false;
    }
}

#endif
