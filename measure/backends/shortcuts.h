/* Each entry point first tries its class's shortcut: the case of a hot region, in a few instructions with no call
 * and so no stack frame. A shortcut returns false when the class's full handler must run. */
#ifndef MEASURE_BACKENDS_SHORTCUTS_H
#define MEASURE_BACKENDS_SHORTCUTS_H

#include "measure/backends/visits.h"

/* The classes of pomp/events.def. */
enum event_class {
    CLASS_init,
    CLASS_finalize,
    CLASS_on,
    CLASS_off,
    CLASS_get_handle,
    CLASS_snapshot,
    CLASS_fact,
    CLASS_fork,
    CLASS_team,
    CLASS_member,
    CLASS_team_begin,
    CLASS_team_end,
    CLASS_join,
    CLASS_enter,
    CLASS_leave,
    CLASS_loop_enter,
    CLASS_chunk_begin,
    CLASS_chunk_end,
    CLASS_iteration,
    CLASS_iteration_end,
    CLASS_begin,
    CLASS_end,
    CLASS_arrive,
    CLASS_release,
    CLASS_point,
    CLASS_task_create,
    CLASS_task_begin,
    CLASS_task_resume,
    CLASS_task_suspend,
    CLASS_lock_enter,
    CLASS_lock_exit,
    CLASS_lock_release,
    CLASS_lock_test,
    CLASS_lock_call,
    CLASS_setter_call,
    CLASS_blas_enter,
    CLASS_blas_exit,
    CLASS_transfer
};

INLINE bool count_quickly(enum pomp_kind kind, POMP_handle_t *handle)
{
    struct node *node = find_known_node(current_location, region_of(handle), kind);
    if (node) {
        node->stored.visits++;
    }
    return node != NULL;
}

INLINE bool open_known_thin(struct location *location, enum pomp_kind kind, struct region *region, struct node *node,
                            uint32_t state)
{
    if (unlikely(!node->is_thin || node->until_review == 1 || timing_thin_is_due(location))) {
        return false;
    }
    node->until_review--;
    location->thinning.countdown--;
    push_frame(location, region, node, state | FRAME_THIN);
    location->stored.place = first_place(node, kind);
    return true;
}

INLINE bool open_thin_quickly(enum pomp_kind kind, struct region *region, uint32_t state)
{
    struct location *location = current_location;
    struct node *node = find_known_node(location, region, kind);
    return node && open_known_thin(location, kind, region, node, state);
}

INLINE bool is_quick_thin_frame(const struct location *location, POMP_handle_t handle)
{
    const struct frame *frame = location->top;
    return likely(frame->region == handle) && (frame->state & FRAME_THIN) && !unlikely(timing_thin_is_due(location));
}

INLINE bool close_thin_quickly(POMP_handle_t handle)
{
    struct location *location = current_location;
    if (unlikely(!is_quick_thin_frame(location, handle))) {
        return false;
    }
    location->thinning.countdown--;
    location->stored.place = location->top->outer_place;
    location->top--;
    return true;
}

INLINE bool begin_thin_quickly(POMP_handle_t handle)
{
    struct location *location = current_location;
    if (unlikely(!is_quick_thin_frame(location, handle))) {
        return false;
    }
    location->thinning.countdown--;
    location->stored.place = &location->top->node->stored.self;
    return true;
}

INLINE bool has_shortcut(bool tracing, enum pomp_kind kind, enum event_class event_class)
{
    bool does_nothing_costly = event_class == CLASS_end || event_class == CLASS_task_create ||
                               event_class == CLASS_lock_release || event_class == CLASS_transfer;
    return event_class == CLASS_point ? !tracing : may_be_thin(tracing, kind) && !does_nothing_costly;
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
        return open_thin_quickly(kind, region_of(handle), 0);
    case CLASS_task_begin:
        return open_thin_quickly(kind, handle, 0);
    case CLASS_task_resume:
        return open_thin_quickly(kind, handle, FRAME_PIECE);
    case CLASS_begin:
        return begin_thin_quickly(handle);
    case CLASS_leave:
    case CLASS_lock_exit:
    case CLASS_task_suspend:
        return close_thin_quickly(handle);
    default:
        return false;
    }
}

#endif
