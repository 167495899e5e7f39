/* The events of tasks. A task is a visit inside whatever the thread that runs it was doing. */
#ifndef MEASURE_BACKENDS_TASKS_H
#define MEASURE_BACKENDS_TASKS_H

#include "measure/backends/constructs.h"

INLINE void on_task_create(bool tracing, enum pomp_kind kind, POMP_handle_t *handle, int32_t thread, POMP_task_t *task,
                           const char *ctc)
{
    if (!tracing) {
        if (unlikely(!region_of(handle))) {
            slow_get_handle(handle, ctc);
        }
        return;
    }
    struct region *region = find_traced_region(handle, ctc);
    if (likely(region)) {
        struct location *location = current_location;
        *task = (uint64_t)location->stored.number << 32 | ++location->trace.task_serial;
        timing_advance(location);
        trace_log(tracing, location, TRACE_CREATE, region->number);
    }
}

INLINE void open_task(bool tracing, POMP_handle_t handle, POMP_task_t task, uint32_t state)
{
    struct node *node = likely(handle) ? find_node(tracing, KIND_TASK, &handle, NULL) : NULL;
    if (unlikely(!node)) {
        return;
    }
    struct location *location = current_location;
    open_visit(tracing, KIND_TASK, location, handle, node, state);
    if (tracing) {
        enum trace_op op = state & FRAME_PIECE ? TRACE_RESUME : TRACE_ENTER;
        struct trace_task data = {(uint32_t)task, (uint32_t)(task >> 32)};
        if (data.location == location->stored.number) {
            trace_log_data(location, op, node->stored.ordinal, &data, sizeof data.serial);
        } else {
            trace_log_data(location, op, node->stored.ordinal, &data, sizeof data);
        }
    }
}

INLINE void on_task_begin(bool tracing, enum pomp_kind kind, POMP_handle_t handle, int32_t thread, POMP_task_t task)
{
    open_task(tracing, handle, task, 0);
}

INLINE void on_task_resume(bool tracing, enum pomp_kind kind, POMP_handle_t handle, int32_t thread, POMP_task_t task)
{
    open_task(tracing, handle, task, FRAME_PIECE);
}

INLINE void on_task_suspend(bool tracing, enum pomp_kind kind, POMP_handle_t handle, int32_t thread)
{
    struct location *location = current_location;
    struct frame *frame = find_frame(location, handle);
    if (likely(frame && frame->node->stored.kind != KIND_PARALLEL)) {
        frame->state |= FRAME_PIECE;
        close_visit(tracing, kind, location, frame);
        if (tracing) {
            trace_log_data(location, TRACE_EXIT, 0, &(uint16_t){1}, sizeof(uint16_t));
        }
    }
}

#endif
