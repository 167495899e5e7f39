/* Tasks. libgomp gets a function of ours to run, and the task's data with a header in front, which it copies along. */
#include "measure/sources/gomp/wrappers.h"

#include <alloca.h>
#include <string.h>

enum { FLAG_TASKLOOP_REDUCTION = 1 << 12, FLAG_DETACH = 1 << 13 };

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
    if (UNLIKELY(header->words_written)) {
        memcpy(data, header->words, header->words_written * sizeof *header->words);
    }
    struct site *site = header->site;
    struct frame *frame = frame_start_task(site, header->token, site->type->kind == KIND_TASK);
    ((outlined_body *)site->first_address)(data);
    frame_finish_task(frame);
}

static void copy_task(void *to, void *from)
{
    const struct task_source *source = from;
    if (source->is_detached) {
        memcpy(source->data, source->header.words, sizeof *source->header.words);
    }
    memcpy(to, &source->header, sizeof source->header);
    source->copy((char *)to + source->header.offset, source->data);
}

ALWAYS_INLINE size_t round_up(size_t size, size_t power_of_two)
{
    return (size + power_of_two - 1) & -power_of_two;
}

ALWAYS_INLINE size_t alignment_of(struct task task)
{
    return (size_t)task.alignment > _Alignof(struct task_source) ? (size_t)task.alignment
                                                                 : _Alignof(struct task_source);
}

ALWAYS_INLINE size_t room_for(struct task task)
{
    return sizeof(struct task_source) + 2 * alignment_of(task) + (task.copy ? 0 : (size_t)task.size);
}

/* A task without a copy function must stay without one: libgomp discards only such tasks when they are cancelled. */
ALWAYS_INLINE struct task add_header(void *room, struct task task, struct task_header header, bool is_detached)
{
    size_t alignment = alignment_of(task);
    char *block = (char *)round_up((uintptr_t)room, alignment);
    header.offset = (uint32_t)round_up(sizeof header, alignment);
    if (task.copy) {
        *(struct task_source *)block = (struct task_source){header, task.copy, task.data, is_detached};
    } else {
        header.words_written += is_detached;
        *(struct task_header *)block = header;
        if (task.size) {
            memcpy(block + header.offset, task.data, (size_t)task.size);
        }
    }
    return (struct task){block, task.copy ? copy_task : NULL, header.offset + task.size, (long)alignment};
}

/* Older callers pass fewer arguments; libgomp reads those only when `flags` says so. */
POMP_API void GOMP_task(outlined_body *body, void *data, copy_function *copy, long size, long alignment, bool may_defer,
                        unsigned flags, void *depend, int priority, void *event)
{
    BODY_SITE(GOMP_task, body, .kind = KIND_TASK);
    if (is_left_alone(site) || caller_is_instrumented(SITE_CALLER())) {
        REAL(GOMP_task, site)(body, data, copy, size, alignment, may_defer, flags, depend, priority, event);
        return;
    }
    POMP_task_t token = 0;
    POMP_Task_create(&site->handle, this_thread.number, &token, site->ctc);
    struct task task = {data, copy, size, alignment};
    void *room = alloca(room_for(task));
    task = add_header(room, task, (struct task_header){.site = site, .token = token}, (flags & FLAG_DETACH) && data);
    REAL(GOMP_task, site)
    (run_task, task.data, task.copy, task.size, task.alignment, may_defer, flags, depend, priority, event);
}

#define WRAP_TASKLOOP(name)                                                                                            \
    POMP_API void name(outlined_body *body, void *data, copy_function *copy, long size, long alignment,                \
                       unsigned flags, unsigned long count, int priority, long start, long end, long step)             \
    {                                                                                                                  \
        BODY_SITE(name, body, .kind = KIND_TASKLOOP);                                                                  \
        if (is_left_alone(site) || caller_is_instrumented(SITE_CALLER())) {                                            \
            REAL(name, site)(body, data, copy, size, alignment, flags, count, priority, start, end, step);             \
            return;                                                                                                    \
        }                                                                                                              \
        struct task_header header = {.site = site, .words_written = 2};                                                \
        header.words[2] = flags & FLAG_TASKLOOP_REDUCTION ? ((void **)data)[2] : NULL;                                 \
        struct task task = {data, copy, size, alignment};                                                              \
        void *room = alloca(room_for(task));                                                                           \
        task = add_header(room, task, header, false);                                                                  \
        struct frame *frame = frame_open(FRAME_TASKLOOP, site, POMP_Taskloop_enter);                                   \
        REAL(name, site)                                                                                               \
        (run_task, task.data, task.copy, task.size, task.alignment, flags, count, priority, start, end, step);         \
        frame_close(frame, FRAME_TASKLOOP);                                                                            \
    }

WRAP_TASKLOOP(GOMP_taskloop)
WRAP_TASKLOOP(GOMP_taskloop_ull)

#define WRAP_TASKWAIT(name, params, args)                                                                              \
    POMP_API void name params                                                                                          \
    {                                                                                                                  \
        CALL_SITE(name, .kind = KIND_TASKWAIT);                                                                        \
        if (is_left_alone(site)) {                                                                                     \
            REAL(name, site) args;                                                                                     \
            return;                                                                                                    \
        }                                                                                                              \
        struct frame *frame = frame_open(FRAME_TASKWAIT, site, POMP_Taskwait_enter);                                   \
        REAL(name, site) args;                                                                                         \
        frame_close(frame, FRAME_TASKWAIT);                                                                            \
    }

WRAP_TASKWAIT(GOMP_taskwait, (void), ())
WRAP_TASKWAIT(GOMP_taskwait_depend, (void *depend), (depend))

POMP_API void GOMP_taskgroup_start(void)
{
    CALL_SITE(GOMP_taskgroup_start, .kind = KIND_TASKGROUP);
    if (!is_passed_through(site)) {
        frame_open(FRAME_TASKGROUP, site, POMP_Taskgroup_enter)->in_body = true;
    }
    REAL(GOMP_taskgroup_start, site)();
}

POMP_API void GOMP_taskgroup_end(void)
{
    CONTINUATION(GOMP_taskgroup_end, FRAME_TASKGROUP);
    if (!frame) {
        REAL(GOMP_taskgroup_end, site)();
        return;
    }
    frame_end_body(frame, FRAME_TASKGROUP);
    REAL(GOMP_taskgroup_end, site)();
    frame_close(frame, FRAME_TASKGROUP);
}
