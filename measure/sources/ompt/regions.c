/* Parallel and teams regions, master blocks and flushes. The frame of a fork has the runtime's `code` as its `key`
 * and the address that stands for the body as its `origin`; a member's frame copies the key. */
#include "measure/sources/ompt/callbacks.h"

/* NULL for the regions that the runtime forks for itself: below each team of a league, and for its helper threads. */
ALWAYS_INLINE struct site *site_of_fork(const void *code)
{
    static const struct construct_type by_body = CONSTRUCT_TYPE(NULL, .kind = KIND_PARALLEL);
    static const struct construct_type by_call =
        CONSTRUCT_TYPE("__kmpc_fork_call __kmpc_serialized_parallel GOMP_parallel", .kind = KIND_PARALLEL);
    const void *body = this_thread.forking;
    this_thread.forking = NULL;
    if (LIKELY(body)) {
        return caller_is_instrumented(call_before(code)) ? NULL : construct_at(body, &by_body);
    }
    struct site *site = code ? site_of(code, &by_call) : NULL;
    return site && !(site->flags & SITE_IN_RUNTIME) ? site : NULL;
}

void on_parallel_begin(ompt_data *task, const void *task_frame, ompt_data *parallel, unsigned threads, int flags,
                       const void *code)
{
    static const struct construct_type teams = CONSTRUCT_TYPE("__kmpc_fork_teams GOMP_teams", .kind = KIND_TEAMS);
    if (UNLIKELY(role_is_worksharing(this_thread.top->role) && this_thread.top->value == WORK_DONE)) {
        close_without_barrier();
    }
    struct frame *frame = UNLIKELY(flags & OMPT_FLAG_LEAGUE)
                              ? frame_open(FRAME_TEAMS, site_of(code, &teams), POMP_Teams_enter)
                              : frame_fork(site_of_fork(code), (int32_t)threads);
    frame->key = code;
    frame->origin = frame->site ? frame->site->first_address : this_thread.body;
    parallel->ptr = frame;
}

void on_parallel_end(ompt_data *parallel, ompt_data *task, int flags, const void *code)
{
    if (UNLIKELY(this_thread.top->role == FRAME_TEAMS)) {
        frames_close_top();
    } else {
        frame_close_innermost(FRAME_FORK);
    }
}

/* A worker's implicit task ends only when it is next woken. It raised Parallel_end when it came to the barrier, so
 * closing its frame raises nothing. */
CASE void end_implicit_task(void)
{
    close_worksharing();
    frame_close_innermost(FRAME_MEMBER);
}

CASE void begin_implicit_task(const ompt_data *parallel, unsigned size, unsigned number)
{
    const struct frame *fork = parallel ? parallel->ptr : NULL;
    if (LIKELY(fork && fork->role == FRAME_FORK)) {
        frame_join_team(fork->site, fork->origin, fork->value, (int32_t)number, (int32_t)size)->key = fork->key;
    } else {
        frame_join_team(NULL, fork ? fork->origin : NULL, 0, 0, 1)->key = NULL;
    }
}

void on_implicit_task(enum ompt_endpoint endpoint, ompt_data *parallel, ompt_data *task, unsigned size, unsigned number,
                      int flags)
{
    if (endpoint == OMPT_BEGIN) {
        begin_implicit_task(parallel, size, number);
    } else {
        end_implicit_task();
    }
}

void on_masked(enum ompt_endpoint endpoint, ompt_data *parallel, ompt_data *task, const void *code)
{
    static const struct construct_type type = CONSTRUCT_TYPE("__kmpc_mas", .kind = KIND_MASTER);
    if (endpoint == OMPT_BEGIN) {
        close_worksharing();
        frame_open(FRAME_MASTER, site_of(code, &type), POMP_Master_begin);
    } else {
        frame_close_innermost(FRAME_MASTER);
    }
}

void on_flush(ompt_data *thread, const void *code)
{
    static const struct construct_type type = CONSTRUCT_TYPE("__kmpc_flush", .kind = KIND_FLUSH);
    struct site *site = site_of(code, &type);
    if (is_heard(site)) {
        POMP_Flush_event(&site->handle, this_thread.number, site->ctc);
    }
}
