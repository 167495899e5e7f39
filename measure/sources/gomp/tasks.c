/* Tasks. libgomp gets a function of ours to run, and the task's data with a header in front, which it copies along. */
#include "measure/sources/gomp/wrappers.h"
#include "measure/sources/openmp/blocks.h"

#include <alloca.h>
#include <string.h>

enum { FLAG_DEPEND = 1 << 3, FLAG_TASKLOOP_REDUCTION = 1 << 12, FLAG_DETACH = 1 << 13 };
enum { SMALL_ALIGNMENT = 32 };

typedef void copy_function(void *to, void *from);

struct task_header {
    /* libgomp takes these for the start of the program's data. It writes a detached task's event to the first, a
     * taskloop's bounds to the first two, and reads a taskloop's reductions from the third. */
    void *words[3];
    struct site *site;
    POMP_task_t token;
    uint32_t offset;        /* of the program's data */
    uint32_t words_written; /* how many of `words` to hand on before the body runs */
};

/* In place of the data, for a task that brings its own way to copy them. */
struct task_source {
    struct task_header header;
    copy_function *copy;
    void *data;
    struct construct *wait; /* for its dependences, or NULL */
    bool is_detached;
};

struct task {
    void *data;
    copy_function *copy;
    long size, alignment;
};

static void run_task(void *block)
{
    const struct task_header *header = block;
    void *data = (char *)block + header->offset;
    if (unlikely(header->words_written)) {
        memcpy(data, header->words, header->words_written * sizeof *header->words);
    }
    struct site *site = header->site;
    struct construct *task = construct_start_task(site, header->token, site->type->kind == KIND_TASK);
    ((outlined_body *)site->first_address)(data);
    construct_finish_task(task);
}

static void copy_task(void *to, void *from)
{
    const struct task_source *source = from;
    if (source->wait) {
        construct_close(source->wait, ROLE_WAIT); /* copying comes after the wait, and is work */
    }
    if (source->is_detached) {
        memcpy(source->data, source->header.words, sizeof *source->header.words);
    }
    memcpy(to, &source->header, sizeof source->header);
    /* The thread that makes a taskloop's tasks counts as waiting whenever it is not in one of them. */
    struct site *site = source->header.site;
    struct construct *piece = site->type->kind == KIND_TASKLOOP ? construct_start_task(site, 0, false) : NULL;
    source->copy((char *)to + source->header.offset, source->data);
    if (piece) {
        construct_finish_task(piece);
    }
}

INLINE size_t align_up(size_t size, size_t power_of_two)
{
    return (size + power_of_two - 1) & -power_of_two;
}

INLINE size_t alignment_of(struct task task)
{
    return (size_t)task.alignment > _Alignof(struct task_source) ? (size_t)task.alignment
                                                                 : _Alignof(struct task_source);
}

INLINE size_t room_for(struct task task)
{
    return sizeof(struct task_source) + 2 * alignment_of(task) + (task.copy ? 0 : (size_t)task.size);
}

/* A task without a copy function must stay without one: libgomp discards only such tasks when they are cancelled. */
INLINE struct task add_header(void *room, struct task task, struct task_header header, struct construct *wait,
                              bool is_detached)
{
    size_t alignment = alignment_of(task);
    char *block = (char *)align_up((uintptr_t)room, alignment);
    header.offset = (uint32_t)align_up(sizeof header, alignment);
    if (task.copy) {
        *(struct task_source *)block = (struct task_source){header, task.copy, task.data, wait, is_detached};
    } else {
        header.words_written += is_detached;
        *(struct task_header *)block = header;
        if (task.size) {
            memcpy(block + header.offset, task.data, (size_t)task.size);
        }
    }
    return (struct task){block, task.copy ? copy_task : NULL, header.offset + task.size, (long)alignment};
}

/* The arguments of GOMP_task. Older callers pass fewer; libgomp reads those only when `flags` says so. */
#define TASK_PARAMS                                                                                                    \
    outlined_body *body, void *data, copy_function *copy, long size, long alignment, bool may_defer, unsigned flags,   \
        void *depend, int priority, void *event

typedef void task_function(TASK_PARAMS);

/* libgomp runs a task at once if it must not be deferred, and also when many are queued. It then waits inside the call
 * for the task's dependences and for its event. Nothing shows beforehand whether it will, so any such call is a wait.
 */
__attribute__((noinline)) static void make_any_task(task_function *real, struct site *site, struct task task,
                                                    bool may_defer, unsigned flags, void *depend, int priority,
                                                    void *event)
{
    POMP_task_t token = 0;
    POMP_Task_create(&site->handle, this_thread.number, &token, site->ctc);
    bool may_wait = flags & (FLAG_DEPEND | FLAG_DETACH);
    struct construct *wait = may_wait ? construct_open(ROLE_WAIT, site, POMP_Wait_begin) : NULL;
    void *room = alloca(room_for(task));
    task = add_header(room, task, (struct task_header){.site = site, .token = token}, wait,
                      (flags & FLAG_DETACH) && task.data);
    real(run_task, task.data, task.copy, task.size, task.alignment, may_defer, flags, depend, priority, event);
    if (wait) {
        construct_close(wait, ROLE_WAIT);
    }
}

/* Most tasks have little data, and may nest thousands deep. Those are put together in a block that the thread uses
 * again and again, so nothing stays on its stack. libgomp either copies the block at once, or runs the task at once. */
struct small_task {
    struct site *site;
    POMP_task_t token;
    void *original_data;
    char padding[SMALL_ALIGNMENT - 2 * sizeof(void *) - sizeof(POMP_task_t)];
    char data[BLOCK_SIZE - SMALL_ALIGNMENT];
};

static void run_small_task(void *block)
{
    struct small_task *task = block;
    outlined_body *body = (outlined_body *)task->site->first_address;
    void *data = block == this_thread.task_block ? task->original_data : task->data;
    struct construct *started = construct_start_task(task->site, task->token, true);
    body(data);
    construct_finish_task_as(started, true);
}

INLINE bool is_small(struct task task, unsigned flags)
{
    return !task.copy && !(flags & (FLAG_DEPEND | FLAG_DETACH)) &&
           (size_t)task.size <= sizeof((struct small_task *)0)->data && (size_t)task.alignment <= SMALL_ALIGNMENT &&
           (likely(this_thread.task_block) || thread_take_task_block());
}

WRAPPER(void, GOMP_task, TASK_PARAMS)
{
    REAL(GOMP_task);
    BODY_SITE(body, .kind = KIND_TASK);
    if (is_heard(site) && !caller_is_instrumented(RETURN_ADDRESS())) {
        struct task task = {data, copy, size, alignment};
        if (unlikely(!is_small(task, flags))) {
            make_any_task(real, site, task, may_defer, flags, depend, priority, event);
            return;
        }
        struct small_task *small = this_thread.task_block;
        small->site = site;
        small->token = 0;
        small->original_data = data;
        if (size) {
            memcpy(small->data, data, (size_t)size);
        }
        POMP_Task_create(&site->handle, this_thread.number, &small->token, site->ctc);
        body = run_small_task;
        data = small;
        size += offsetof(struct small_task, data);
        alignment = SMALL_ALIGNMENT;
    }
    real(body, data, copy, size, alignment, may_defer, flags, depend, priority, event);
}

#define WRAP_TASKLOOP(name)                                                                                            \
    WRAPPER(void, name, outlined_body *body, void *data, copy_function *copy, long size, long alignment,               \
            unsigned flags, unsigned long count, int priority, long start, long end, long step)                        \
    {                                                                                                                  \
        REAL(name);                                                                                                    \
        BODY_SITE(body, .kind = KIND_TASKLOOP);                                                                        \
        if (!is_heard(site) || caller_is_instrumented(RETURN_ADDRESS())) {                                             \
            real(body, data, copy, size, alignment, flags, count, priority, start, end, step);                         \
            return;                                                                                                    \
        }                                                                                                              \
        struct task_header header = {.site = site, .words_written = 2};                                                \
        header.words[2] = flags & FLAG_TASKLOOP_REDUCTION ? ((void **)data)[2] : NULL;                                 \
        struct task task = {data, copy, size, alignment};                                                              \
        void *room = alloca(room_for(task));                                                                           \
        task = add_header(room, task, header, NULL, false);                                                            \
        struct construct *taskloop = construct_open(ROLE_TASKLOOP, site, POMP_Taskloop_enter);                         \
        real(run_task, task.data, task.copy, task.size, task.alignment, flags, count, priority, start, end, step);     \
        construct_close(taskloop, ROLE_TASKLOOP);                                                                      \
    }

WRAP_TASKLOOP(GOMP_taskloop)
WRAP_TASKLOOP(GOMP_taskloop_ull)

#define WRAP_TASKWAIT(name, params, args)                                                                              \
    WRAPPER(void, name, params)                                                                                        \
    {                                                                                                                  \
        REAL(name);                                                                                                    \
        CALL_SITE(name, .kind = KIND_TASKWAIT);                                                                        \
        if (!is_heard(site)) {                                                                                         \
            real(args);                                                                                                \
            return;                                                                                                    \
        }                                                                                                              \
        struct construct *taskwait = construct_open(ROLE_TASKWAIT, site, POMP_Taskwait_enter);                         \
        real(args);                                                                                                    \
        construct_close(taskwait, ROLE_TASKWAIT);                                                                      \
    }

WRAP_TASKWAIT(GOMP_taskwait, void, )
WRAP_TASKWAIT(GOMP_taskwait_depend, void *depend, depend)
WRAP_TASKWAIT(GOMP_taskwait_depend_nowait, void *depend, depend) /* it waits when many tasks are queued */

WRAPPER(void, GOMP_taskgroup_start, void)
{
    REAL(GOMP_taskgroup_start);
    CALL_SITE(GOMP_taskgroup_start, .kind = KIND_TASKGROUP);
    construct_open(ROLE_TASKGROUP, site, POMP_Taskgroup_enter)->in_body = true;
    real();
}

WRAPPER(void, GOMP_taskgroup_end, void)
{
    REAL(GOMP_taskgroup_end);
    struct construct *taskgroup = construct_find(ROLE_TASKGROUP);
    if (!taskgroup) {
        real();
        return;
    }
    construct_end_body(taskgroup, ROLE_TASKGROUP);
    real();
    construct_close(taskgroup, ROLE_TASKGROUP);
}
