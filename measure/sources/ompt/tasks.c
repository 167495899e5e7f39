/* Tasks and what waits for them. A task's frame has the task as its `key`, and the task that it interrupted as its
 * `origin`. */
#include "measure/sources/ompt/callbacks.h"

#include <errno.h>
#include <stdlib.h>

#define TASKWAITS "__kmpc_omp_taskwait __kmpc_omp_wait_deps GOMP_task"

static const struct construct_type taskwait_type = CONSTRUCT_TYPE(TASKWAITS, .kind = KIND_TASKWAIT);

struct task {
    struct site *site;
    POMP_task_t token;
};

/* OMPT keeps one word for each task. It holds these bits, and the address of the site or, where the back end gave a
 * token, of a `struct task`. */
enum { TASK_IS_NEW = 1, TASK_HAS_RECORD = 2, TASK_BITS = 3 };

static uint64_t word_with_record(struct task task)
{
    int saved_errno = errno;
    struct task *record = malloc(sizeof *record);
    errno = saved_errno;
    if (!record) {
        return (uintptr_t)task.site;
    }
    *record = task;
    return (uintptr_t)record | TASK_HAS_RECORD;
}

ALWAYS_INLINE void *address_in(const ompt_data *task)
{
    return (void *)(uintptr_t)(task->value & ~(uint64_t)TASK_BITS);
}

/* libomp divides a long taskloop with tasks that make further tasks, from its own code. */
ALWAYS_INLINE struct site *taskloop_that_creates(const struct site *site)
{
    const struct frame *top = this_thread.top;
    bool is_own = top->role == FRAME_TASKLOOP || (top->role == FRAME_TASK && (site->flags & SITE_IN_RUNTIME));
    return is_own && top->site && top->site->type->kind == KIND_TASKLOOP ? top->site : NULL;
}

void on_task_create(ompt_data *parent, const void *parent_frame, ompt_data *task, int flags, int has_dependences,
                    const void *code)
{
    static const struct construct_type type = CONSTRUCT_TYPE("__kmpc_omp_task GOMP_task", .kind = KIND_TASK);
    task->value = 0;
    if (UNLIKELY(flags & OMPT_FLAG_TASKWAIT)) {
        frame_open(FRAME_TASKWAIT, site_of(code, &taskwait_type), POMP_Taskwait_enter);
        return;
    }
    if (UNLIKELY(!(flags & OMPT_FLAG_EXPLICIT_TASK))) {
        return;
    }
    struct site *site = construct_at(call_before(code), &type), *taskloop = taskloop_that_creates(site);
    if (UNLIKELY(taskloop)) {
        task->ptr = taskloop;
        return;
    }
    if (UNLIKELY(site->flags & (SITE_MOVED | SITE_BLIND))) {
        site = construct_trace_back(site, this_thread.body);
    }
    struct task record = {site, 0};
    if (is_heard(site)) {
        POMP_Task_create(&site->handle, this_thread.number, &record.token, site->ctc);
    }
    task->value = (record.token ? word_with_record(record) : (uintptr_t)site) | TASK_IS_NEW;
}

/* The last piece of an untied task has no callback at its end while an earlier piece is still returning elsewhere. */
ALWAYS_INLINE void close_piece_above(const ompt_data *running)
{
    const struct frame *top = this_thread.top;
    if (UNLIKELY(top->role == FRAME_TASK && top->key != running && top->origin == running)) {
        frames_close_top();
    }
}

ALWAYS_INLINE struct frame *frame_of_running(const ompt_data *task)
{
    close_piece_above(task);
    struct frame *frame = frame_find(FRAME_TASK);
    return frame && frame->key == task ? frame : NULL;
}

ALWAYS_INLINE void switch_tasks(ompt_data *prior, ompt_data *next)
{
    struct frame *running = frame_of_running(prior);
    if (UNLIKELY(running && running->origin == next)) {
        frame_close(running, FRAME_TASK); /* an untied task gives way */
        return;
    }
    if (LIKELY(next && next->value)) {
        struct task task =
            next->value & TASK_HAS_RECORD ? *(struct task *)address_in(next) : (struct task){address_in(next), 0};
        bool is_new = next->value & TASK_IS_NEW;
        next->value &= ~(uint64_t)TASK_IS_NEW;
        struct frame *frame = frame_start_task(task.site, task.token, is_new);
        frame->key = next;
        frame->origin = prior;
    }
}

void on_task_schedule(ompt_data *prior, enum ompt_task_status status, ompt_data *next)
{
    if (status == OMPT_TASK_SWITCH || status == OMPT_TASK_YIELD) {
        switch_tasks(prior, next);
    } else if (status == OMPT_TASKWAIT_COMPLETE) {
        frame_close_innermost(FRAME_TASKWAIT);
    } else if (status <= OMPT_TASK_DETACH && next) {
        /* Without `next` it is only the event of a detached task that was fulfilled. */
        struct frame *running = frame_of_running(prior);
        if (LIKELY(running)) {
            frame_finish_task(running);
        }
        if (prior->value & TASK_HAS_RECORD) {
            free(address_in(prior));
        }
        prior->value = 0;
    }
}

void on_task_sync(enum ompt_sync kind, enum ompt_endpoint endpoint, ompt_data *task, const void *code)
{
    static const struct construct_type taskgroup = CONSTRUCT_TYPE("__kmpc_taskgroup GOMP_task", .kind = KIND_TASKGROUP);
    if (endpoint == OMPT_BEGIN && kind == OMPT_TASKWAIT) {
        frame_open(FRAME_TASKWAIT, site_of(code, &taskwait_type), POMP_Taskwait_enter);
    } else if (endpoint == OMPT_BEGIN) {
        frame_open(FRAME_TASKGROUP, site_of(code, &taskgroup), POMP_Taskgroup_enter)->in_body = true;
    } else if (kind == OMPT_TASKWAIT) {
        close_piece_above(task);
        frame_close_innermost(FRAME_TASKWAIT);
    } else {
        close_piece_above(task);
        frame_close_innermost(FRAME_TASKGROUP);
    }
}

void on_sync_region_wait(enum ompt_sync kind, enum ompt_endpoint endpoint, ompt_data *parallel, ompt_data *task,
                         const void *code)
{
    struct frame *frame = kind == OMPT_TASKGROUP && endpoint == OMPT_BEGIN ? frame_find(FRAME_TASKGROUP) : NULL;
    if (UNLIKELY(frame)) {
        frame_end_body(frame, FRAME_TASKGROUP);
    }
}

/* libomp gives an address in itself. The taskgroup that Clang puts round a taskloop is on the same line. */
void on_taskloop(enum ompt_endpoint endpoint, const void *code)
{
    static const struct construct_type type = CONSTRUCT_TYPE("__kmpc_task GOMP_task", .kind = KIND_TASKLOOP);
    if (endpoint != OMPT_BEGIN) {
        frame_close_innermost(FRAME_TASKLOOP);
        return;
    }
    const struct frame *top = this_thread.top;
    const void *nearby = top->role == FRAME_TASKGROUP ? top->site->first_address : this_thread.body;
    frame_open(FRAME_TASKLOOP, construct_called_from(call_before(code), &type, nearby), POMP_Taskloop_enter);
}
