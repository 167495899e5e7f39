/* The stack of constructs that the calling thread is inside. Closing one raises the events that end it and all that is
 * still open inside it, so events are properly nested whatever the runtime leaves out. A thread changes only its own
 * constructs, which never move. When there is no memory for one, the thread gets a stand-in that raises nothing. */
#ifndef MEASURE_SOURCES_OPENMP_CONSTRUCTS_H
#define MEASURE_SOURCES_OPENMP_CONSTRUCTS_H

#include "measure/sources/openmp/call_sites.h"
#include "measure/sources/openmp/imports.h"
#include "pomp/events.h"

#pragma GCC visibility push(hidden)

/* The first three start a body of their own: the constructs inside cannot end what is below them. */
enum role {
    ROLE_MEMBER, /* a thread's part in a parallel region */
    ROLE_TASK,
    ROLE_BOTTOM,
    ROLE_FORK,
    ROLE_TEAMS,
    ROLE_TARGET,
    ROLE_LOOP,
    ROLE_SECTIONS,
    ROLE_SINGLE,
    ROLE_SECTION,
    ROLE_MASTER,
    ROLE_CRITICAL,
    ROLE_ORDERED,
    ROLE_BARRIER,
    ROLE_TASKWAIT,
    ROLE_TASKGROUP,
    ROLE_TASKLOOP,
    ROLE_LOCK,      /* a request that has had no answer yet */
    ROLE_WAIT,      /* a wait inside the runtime that is no construct of its own */
    ROLE_REDUCTION, /* the combining of values inside a barrier */
    ROLE_SEALED,    /* see sealed.h */
    ROLE_PART,      /* see whole_teams.h */
    ROLE_COUNT
};

struct construct {
    struct construct *below, *above;
    struct site *site; /* NULL for one that nobody is to hear of */
    unsigned char role;
    bool heard;
    bool in_body;    /* the role's `end` event is still to come */
    bool in_barrier; /* of a worksharing construct */
    int32_t outer_number;
    const void *outer_body;
    union {
        struct team_note {
            struct site *site;
            POMP_team_t token;
            const void *body, *return_address;
        } team;
        struct {
            long step;
            unsigned doacross_depth;
            enum after_single after;
            bool is_done; /* it only waits for OMPT to show whether a barrier follows */
        } work;
        struct {
            const void *own, *interrupted; /* OMPT's words for the two tasks */
        } task;
        struct {
            const void *address;
            unsigned call; /* of enum lock_call */
        } lock;
    };
    POMP_handle_t inner_barrier; /* set when OMPT reports its barrier: see inner_barriers.h */
    uint32_t depth;
};

struct omp_thread {
    struct construct *top;
    const void *body;            /* an address that stands for the innermost parallel region or task, or NULL */
    const void *forking;         /* the outlined body that it is handing to libomp, or NULL */
    void *task_block;            /* in which it puts together a task for libgomp, or NULL */
    struct site *announced_team; /* see whole_teams.h; or NULL */
    int32_t number;
    bool has_ordered_turn; /* it has entered an `ordered` block in the current chunk of its loop */
};

extern __thread struct omp_thread this_thread;

typedef void later_event(POMP_handle_t handle, int32_t thread);

/* The parts of a combined directive that was left whole. The second takes the one on top. */
void whole_team_open_parts(const struct site *team);
later_event whole_team_leave_part;

static const struct {
    later_event *end, *exit;
} role_events[ROLE_COUNT] = {
    [ROLE_MEMBER] = {POMP_Parallel_end, NULL},
    [ROLE_TASK] = {POMP_Task_suspend, NULL},
    [ROLE_FORK] = {NULL, POMP_Parallel_exit},
    [ROLE_TEAMS] = {NULL, POMP_Teams_exit},
    [ROLE_TARGET] = {NULL, POMP_Target_exit},
    [ROLE_LOOP] = {POMP_Loop_chunk_end, POMP_Loop_exit},
    [ROLE_SECTIONS] = {NULL, POMP_Sections_exit},
    [ROLE_SINGLE] = {POMP_Single_end, POMP_Single_exit},
    [ROLE_SECTION] = {NULL, POMP_Section_end},
    [ROLE_MASTER] = {NULL, POMP_Master_end},
    [ROLE_CRITICAL] = {POMP_Critical_end, POMP_Critical_exit},
    [ROLE_ORDERED] = {POMP_Ordered_end, POMP_Ordered_exit},
    [ROLE_BARRIER] = {NULL, POMP_Barrier_exit},
    [ROLE_TASKWAIT] = {NULL, POMP_Taskwait_exit},
    [ROLE_TASKGROUP] = {POMP_Taskgroup_end, POMP_Taskgroup_exit},
    [ROLE_TASKLOOP] = {NULL, POMP_Taskloop_exit},
    [ROLE_WAIT] = {NULL, POMP_Wait_end},
    [ROLE_REDUCTION] = {NULL, POMP_Function_exit},
    [ROLE_PART] = {NULL, whole_team_leave_part},
};

/* The slow path of construct_push. */
__attribute__((cold, returns_nonnull)) struct construct *constructs_grow(enum role role, struct site *site);

/* Returns whether the thread has a task_block now. */
bool thread_take_task_block(void);

void constructs_close_top(void);

/* Closes all above the construct. Returns false if it is not open: a stand-in, or closed with one around it. */
bool constructs_unwind_to(const struct construct *construct);

INLINE void construct_set_state(struct construct *construct, enum role role, bool heard)
{
    construct->role = (unsigned char)role;
    construct->heard = heard;
    construct->in_body = construct->in_barrier = false;
}

/* For construct_push and constructs_grow. */
INLINE struct construct *construct_start(struct construct *construct, enum role role, struct site *site)
{
    construct->site = site;
    /* Each branch becomes one store. */
    if (site && is_heard(site)) {
        construct_set_state(construct, role, true);
    } else {
        construct_set_state(construct, role, false);
    }
    this_thread.top = construct;
    return construct;
}

INLINE struct construct *construct_push(enum role role, struct site *site)
{
    struct construct *above = this_thread.top->above;
    debug_assert(!above || above->below == this_thread.top);
    return likely(above) ? construct_start(above, role, site) : constructs_grow(role, site);
}

/* Pushes a construct and raises an opening event of the usual signature. */
INLINE struct construct *construct_open(enum role role, struct site *site, void(*event) POMP_PARAMS_OPEN)
{
    struct construct *construct = construct_push(role, site);
    if (likely(construct->heard)) {
        event(&site->handle, this_thread.number, site->ctc);
    }
    return construct;
}

INLINE struct construct *construct_push_body(enum role role, struct site *site, const void *body, int32_t number)
{
    struct construct *construct = construct_push(role, site);
    construct->in_body = true;
    construct->outer_number = this_thread.number;
    construct->outer_body = this_thread.body;
    this_thread.number = number;
    this_thread.body = body;
    return construct;
}

INLINE void construct_raise(const struct construct *construct, later_event *event)
{
    if (event && likely(construct->heard)) {
        debug_assert(construct->site);
        event(construct->site->handle, this_thread.number);
    }
}

INLINE void construct_begin_body(struct construct *construct, later_event *event)
{
    construct->in_body = true;
    construct_raise(construct, event);
}

/* As constructs_unwind_to. */
INLINE bool construct_reach(const struct construct *construct)
{
    return likely(this_thread.top == construct) || constructs_unwind_to(construct);
}

/* Here and below, `role` is the construct's; as a constant it turns the table into direct calls.
 * Returns whether the construct is open. */
INLINE bool construct_end_body(struct construct *construct, enum role role)
{
    if (!construct_reach(construct)) {
        return false;
    }
    debug_assert(construct->role == role);
    if (construct->in_body && role_events[role].end) {
        construct->in_body = false;
        construct_raise(construct, role_events[role].end);
    }
    return true;
}

INLINE bool role_is_worksharing(enum role role)
{
    return role >= ROLE_LOOP && role <= ROLE_SINGLE;
}

INLINE void construct_arrive(struct construct *construct, enum role role)
{
    debug_assert(role_is_worksharing(role));
    if (construct_end_body(construct, role)) {
        construct->in_barrier = true;
        construct_raise(construct, POMP_Implicit_barrier_enter);
    }
}

INLINE void construct_pop(const struct construct *construct, enum role role)
{
    if (role < ROLE_BOTTOM) {
        this_thread.number = construct->outer_number;
        this_thread.body = construct->outer_body;
    }
    this_thread.top = construct->below;
}

INLINE void construct_close(struct construct *construct, enum role role)
{
    debug_assert(role != ROLE_BOTTOM);
    if (!construct_end_body(construct, role)) {
        return;
    }
    bool leaves_barrier = role_is_worksharing(role) && construct->in_barrier;
    if (leaves_barrier && role != ROLE_SECTIONS) {
        construct_raise(construct, role == ROLE_LOOP ? POMP_Loop_barrier_exit : POMP_Single_barrier_exit);
    } else {
        construct_raise(construct, leaves_barrier ? POMP_Implicit_barrier_exit : NULL);
        construct_raise(construct, role_events[role].exit);
    }
    construct_pop(construct, role);
}

/* The innermost construct of a role within the current body, or NULL. */
INLINE struct construct *construct_find(enum role role)
{
    struct construct *construct = this_thread.top;
    while (unlikely(construct->role != role)) {
        if (construct->role == ROLE_BOTTOM || construct->role == ROLE_MEMBER ||
            (construct->role == ROLE_TASK && role > ROLE_BOTTOM)) {
            return NULL;
        }
        construct = construct->below;
    }
    return construct;
}

INLINE void construct_close_innermost(enum role role)
{
    struct construct *construct = construct_find(role);
    if (likely(construct)) {
        construct_close(construct, role);
    }
}

INLINE struct construct *construct_join_team(struct site *site, const void *body, POMP_team_t team, int32_t number,
                                             int32_t size)
{
    struct construct *member = construct_push_body(ROLE_MEMBER, site, body, number);
    if (site && likely(member->heard)) {
        POMP_Parallel_member_begin(site->handle, number, team, size);
        if (unlikely(site->flags & SITE_OF_WHOLE_TEAM)) {
            whole_team_open_parts(site);
        }
    }
    return member;
}

INLINE struct construct *construct_fork(struct site *site, int32_t threads)
{
    struct construct *fork = construct_push(ROLE_FORK, site);
    fork->team.token = 0;
    if (site && likely(fork->heard)) {
        POMP_Parallel_enter(&site->handle, this_thread.number, threads, 1, site->ctc);
        POMP_Parallel_team(site->handle, this_thread.number, &fork->team.token);
    }
    return fork;
}

/* Starts a task, or a piece that is no visit: of an untied task, a taskloop or a deferred target region. */
INLINE struct construct *construct_start_task(struct site *site, POMP_task_t token, bool is_visit)
{
    struct construct *task = construct_push_body(ROLE_TASK, site, site->first_address, this_thread.number);
    if (likely(task->heard)) {
        (is_visit ? POMP_Task_begin : POMP_Task_resume)(site->handle, this_thread.number, token);
    }
    return task;
}

INLINE void construct_finish_task_as(struct construct *task, bool is_visit)
{
    if (!construct_reach(task)) {
        return;
    }
    debug_assert(task->role == ROLE_TASK && task->in_body);
    if (likely(task->heard)) {
        (is_visit ? POMP_Task_end : POMP_Task_suspend)(task->site->handle, this_thread.number);
    }
    construct_pop(task, ROLE_TASK);
}

INLINE void construct_finish_task(struct construct *task)
{
    construct_finish_task_as(task, task->heard && task->site->type->kind == KIND_TASK);
}

INLINE void construct_begin_chunk(struct construct *loop, int64_t first, int64_t last)
{
    loop->in_body = true;
    if (loop->heard) {
        POMP_Loop_chunk_begin(loop->site->handle, this_thread.number, first, last);
    }
}

/* A thread that has run no `ordered` block must still wait for its turn before it goes on to its next iterations.
 * Returns the wait, to be closed after the runtime's call, or NULL. */
INLINE struct construct *construct_await_ordered_turn(const struct construct *loop)
{
    bool has_turn = this_thread.has_ordered_turn;
    this_thread.has_ordered_turn = false;
    return !has_turn && loop && loop->heard ? construct_open(ROLE_WAIT, loop->site, POMP_Wait_begin) : NULL;
}

/* Instrumented code may have its events around a call alone, and none in the outlined body that it passes. The body
 * of a sealed construct has none at all, even where it was inlined into such code. */
INLINE bool caller_is_instrumented(const void *return_address)
{
    extern const struct call_type caller_type;
    uint32_t both = SITE_DIRECT | SITE_INSTRUMENTED;
    return unlikely((call_site_before(return_address, &caller_type)->flags & both) == both) &&
           this_thread.top->role != ROLE_SEALED;
}

#pragma GCC visibility pop

#endif
