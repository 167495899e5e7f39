/* The constructs that the calling thread is inside. Closing a frame raises the events that end its construct, so
 * they are properly nested whatever the runtime leaves out. Each thread uses only its own frames, which never move. */
#ifndef MEASURE_SOURCES_OPENMP_FRAMES_H
#define MEASURE_SOURCES_OPENMP_FRAMES_H

#include "measure/sources/openmp/constructs.h"

#pragma GCC visibility push(hidden)

/* The first three start a body of their own: what is below them is out of reach of the constructs inside. */
enum frame_role {
    FRAME_MEMBER,
    FRAME_TASK,
    FRAME_BOTTOM,
    FRAME_FORK,
    FRAME_TEAMS,
    FRAME_TARGET,
    FRAME_LOOP,
    FRAME_SECTIONS,
    FRAME_SINGLE,
    FRAME_SECTION,
    FRAME_MASTER,
    FRAME_CRITICAL,
    FRAME_ORDERED,
    FRAME_BARRIER,
    FRAME_TASKWAIT,
    FRAME_TASKGROUP,
    FRAME_TASKLOOP,
    FRAME_LOCK,
    FRAME_ROLE_COUNT
};

struct frame {
    struct frame *below, *above;
    struct site *site;
    unsigned char role;
    bool heard;
    bool in_body;    /* the role's `end` event is still to come */
    bool in_barrier; /* of a worksharing construct */
    int32_t outer_number;
    const void *outer_body;
    /* The rest means what the source of events wants. */
    const void *key, *origin;
    uint64_t value;
};

struct omp_thread {
    struct frame *top;
    const void *body;    /* an address that stands for the innermost parallel region or task, or NULL */
    const void *forking; /* the outlined body that it is handing to a runtime with OMPT, or NULL */
    const void *passed;  /* the site whose call one of our wrappers last passed on to such a runtime */
    int32_t number;
};

extern __thread struct omp_thread this_thread;

typedef void later_event(POMP_handle_t handle, int32_t thread);

static const struct {
    later_event *end, *exit;
} frame_events[FRAME_ROLE_COUNT] = {
    [FRAME_MEMBER] = {POMP_Parallel_end, NULL},
    [FRAME_TASK] = {POMP_Task_suspend, NULL},
    [FRAME_FORK] = {NULL, POMP_Parallel_exit},
    [FRAME_TEAMS] = {NULL, POMP_Teams_exit},
    [FRAME_TARGET] = {NULL, POMP_Target_exit},
    [FRAME_LOOP] = {POMP_Loop_chunk_end, POMP_Loop_exit},
    [FRAME_SECTIONS] = {NULL, POMP_Sections_exit},
    [FRAME_SINGLE] = {POMP_Single_end, POMP_Single_exit},
    [FRAME_SECTION] = {NULL, POMP_Section_end},
    [FRAME_MASTER] = {NULL, POMP_Master_end},
    [FRAME_CRITICAL] = {POMP_Critical_end, POMP_Critical_exit},
    [FRAME_ORDERED] = {POMP_Ordered_end, POMP_Ordered_exit},
    [FRAME_BARRIER] = {NULL, POMP_Barrier_exit},
    [FRAME_TASKWAIT] = {NULL, POMP_Taskwait_exit},
    [FRAME_TASKGROUP] = {POMP_Taskgroup_end, POMP_Taskgroup_exit},
    [FRAME_TASKLOOP] = {NULL, POMP_Taskloop_exit},
};

#define ALWAYS_INLINE static inline __attribute__((always_inline))

__attribute__((cold, returns_nonnull)) struct frame *frames_grow(void);
void frames_close_top(void);

ALWAYS_INLINE struct frame *frame_push(enum frame_role role, struct site *site)
{
    struct frame *frame = LIKELY(this_thread.top->above) ? this_thread.top->above : frames_grow();
    frame->site = site;
    frame->role = (unsigned char)role;
    frame->heard = site && is_heard(site);
    frame->in_body = frame->in_barrier = false;
    this_thread.top = frame;
    return frame;
}

/* Pushes a frame and raises an opening event of the usual signature. */
ALWAYS_INLINE struct frame *frame_open(enum frame_role role, struct site *site, void(*event) POMP_PARAMS_OPEN)
{
    struct frame *frame = frame_push(role, site);
    if (LIKELY(frame->heard)) {
        event(&site->handle, this_thread.number, site->ctc);
    }
    return frame;
}

ALWAYS_INLINE struct frame *frame_push_body(enum frame_role role, struct site *site, const void *body, int32_t number)
{
    struct frame *frame = frame_push(role, site);
    frame->in_body = true;
    frame->outer_number = this_thread.number;
    frame->outer_body = this_thread.body;
    this_thread.number = number;
    this_thread.body = body;
    return frame;
}

ALWAYS_INLINE void frame_raise(const struct frame *frame, later_event *event)
{
    if (event && LIKELY(frame->heard)) {
        event(frame->site->handle, this_thread.number);
    }
}

ALWAYS_INLINE void frame_begin_body(struct frame *frame, later_event *event)
{
    frame->in_body = true;
    frame_raise(frame, event);
}

ALWAYS_INLINE void frames_close_above(const struct frame *frame)
{
    while (UNLIKELY(this_thread.top != frame)) {
        frames_close_top();
    }
}

/* Here and below, `role` is the frame's; as a constant it turns the table into direct calls. */
ALWAYS_INLINE void frame_end_body(struct frame *frame, enum frame_role role)
{
    frames_close_above(frame);
    if (frame->in_body) {
        frame->in_body = false;
        frame_raise(frame, frame_events[role].end);
    }
}

ALWAYS_INLINE void frame_arrive(struct frame *frame, enum frame_role role)
{
    frame_end_body(frame, role);
    frame->in_barrier = true;
    frame_raise(frame, POMP_Implicit_barrier_enter);
}

ALWAYS_INLINE bool role_is_worksharing(enum frame_role role)
{
    return role >= FRAME_LOOP && role <= FRAME_SINGLE;
}

ALWAYS_INLINE void frame_close(struct frame *frame, enum frame_role role)
{
    frame_end_body(frame, role);
    if (role_is_worksharing(role) && frame->in_barrier) {
        frame_raise(frame, POMP_Implicit_barrier_exit);
    }
    frame_raise(frame, frame_events[role].exit);
    if (role < FRAME_BOTTOM) {
        this_thread.number = frame->outer_number;
        this_thread.body = frame->outer_body;
    }
    this_thread.top = frame->below;
}

/* The innermost frame of a role within the current body, or NULL. */
ALWAYS_INLINE struct frame *frame_find(enum frame_role role)
{
    struct frame *frame = this_thread.top;
    while (UNLIKELY(frame->role != role)) {
        if (frame->role == FRAME_BOTTOM || (frame->role < FRAME_BOTTOM && role > FRAME_BOTTOM) ||
            frame->role == FRAME_MEMBER) {
            return NULL;
        }
        frame = frame->below;
    }
    return frame;
}

ALWAYS_INLINE void frame_close_innermost(enum frame_role role)
{
    struct frame *frame = frame_find(role);
    if (LIKELY(frame)) {
        frame_close(frame, role);
    }
}

/* Pushes the frame of a thread's part in a parallel region; `site` is NULL for a region that is not to be heard. */
ALWAYS_INLINE struct frame *frame_join_team(struct site *site, const void *body, POMP_team_t team, int32_t number,
                                            int32_t size)
{
    struct frame *frame = frame_push_body(FRAME_MEMBER, site, body, number);
    if (LIKELY(frame->heard)) {
        POMP_Parallel_member(site->handle, number, team, size);
        POMP_Parallel_begin(site->handle, number);
    }
    return frame;
}

/* Pushes the frame of the thread that forks; its `value` is the team's token. */
ALWAYS_INLINE struct frame *frame_fork(struct site *site, int32_t threads)
{
    struct frame *frame = frame_push(FRAME_FORK, site);
    frame->value = 0;
    if (LIKELY(frame->heard)) {
        POMP_Parallel_enter(&site->handle, this_thread.number, threads, 1, site->ctc);
        POMP_Parallel_team(site->handle, this_thread.number, &frame->value);
    }
    return frame;
}

/* Pushes the frame of a task, or of a further piece of one. */
ALWAYS_INLINE struct frame *frame_start_task(struct site *site, POMP_task_t token, bool is_new)
{
    struct frame *frame =
        frame_push_body(FRAME_TASK, site, site ? site->first_address : this_thread.body, this_thread.number);
    if (LIKELY(frame->heard)) {
        (is_new ? POMP_Task_begin : POMP_Task_resume)(site->handle, this_thread.number, token);
    }
    return frame;
}

ALWAYS_INLINE void frame_finish_task(struct frame *frame)
{
    frames_close_above(frame);
    if (frame->heard && frame->site->type->kind == KIND_TASK) {
        frame->in_body = false;
        frame_raise(frame, POMP_Task_end);
    }
    frame_close(frame, FRAME_TASK);
}

ALWAYS_INLINE void frame_begin_chunk(struct frame *frame, int64_t first, int64_t last)
{
    frame->in_body = true;
    if (frame->heard) {
        POMP_Loop_chunk_begin(frame->site->handle, this_thread.number, first, last);
    }
}

#pragma GCC visibility pop

#endif
