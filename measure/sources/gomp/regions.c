/* Parallel regions. They are known by their outlined bodies, since the calls may be tail calls.
 * The join is inside libgomp, so each thread's arrival is seen by running the body through a function of ours. */
#include "measure/sources/gomp/wrappers.h"
#include "measure/sources/openmp/blocks.h"
#include "measure/sources/openmp/steady_copies.h"
#include "measure/sources/openmp/whole_teams.h"

struct team {
    void *reductions; /* GOMP_parallel_reductions reads the first word of what it takes for the body's data */
    outlined_body *body;
    void *data;
    struct site *site; /* NULL when the region is not heard */
    const struct runtime *runtime;
    POMP_team_t token;
    struct site *inner; /* the loop or sections of a combined construct, or NULL */
    struct loop_bounds bounds;
};

/* Member by member, since GCC would clear the whole with a slow instruction. fork_team sets the rest. */
INLINE void describe_team(struct team *team, outlined_body *body, void *data, const struct runtime *runtime,
                          struct site *inner, struct loop_bounds bounds)
{
    team->reductions = NULL;
    team->body = body;
    team->data = data;
    team->runtime = runtime;
    team->inner = inner;
    team->bounds = bounds;
}

INLINE struct construct *join_team(const struct team *team)
{
    struct construct *member = construct_join_team(team->site, team->body, team->token, team->runtime->thread_number(),
                                                   team->runtime->team_size());
    if (team->inner && team->inner->type->kind == KIND_LOOP) {
        gomp_open_loop(team->inner, team->bounds);
    } else if (team->inner) {
        construct_open(ROLE_SECTIONS, team->inner, POMP_Sections_enter);
    }
    return member;
}

static void run_member(void *argument)
{
    const struct team *team = argument;
    struct construct *member = join_team(team);
    team->body(team->data);
    /* Tasks that this thread runs in the join still carry its number. */
    int32_t number = this_thread.number;
    construct_close(member, ROLE_MEMBER);
    this_thread.number = number;
}

/* libomp's callback raises the events. It needs only the body, to name the region by. In a task that runs in a
 * join, it reports the address of the outer region.
 */
INLINE bool passes_fork_on(const struct runtime *runtime, outlined_body *body, const void *return_address)
{
    if (unlikely(runtime->sees_only_forks)) {
        return !forks_whole_team(runtime, return_address);
    }
    if (unlikely(runtime->is_libomp)) {
        this_thread.forking = (const void *)body;
        if (this_thread.announced_team) {
            whole_team_confirm(return_address);
        }
    }
    return runtime->is_libomp;
}

INLINE struct construct *fork_team(struct team *team, unsigned threads, const void *return_address)
{
    struct construct *fork = whole_team_fork(return_address);
    if (unlikely(fork)) {
        team->site = fork->site;
        team->inner = NULL;
    } else {
        BODY_SITE(team->body, .kind = KIND_PARALLEL);
        fork = construct_fork(caller_is_instrumented(return_address) ? NULL : site, threads ? (int32_t)threads : -1);
        team->site = fork->heard ? site : NULL;
    }
    fork->outer_number = this_thread.number;
    team->token = fork->team.token;
    return fork;
}

INLINE void *share_team(struct team *team)
{
    return team->site ? (void *)steady_copy(team->site, team, sizeof *team) : team;
}

INLINE void end_fork(struct construct *fork)
{
    this_thread.number = fork->outer_number;
    construct_close(fork, ROLE_FORK);
}

#define INNER_SITE(...)                                                                                                \
    ({                                                                                                                 \
        BODY_SITE(body, __VA_ARGS__);                                                                                  \
        site;                                                                                                          \
    })
#define INNER_LOOP(schedule)                                                                                           \
    INNER_SITE(.kind = KIND_LOOP, .fields = {{CTC_SCHEDULE, schedule}, {CTC_COMBINED, "1"}, {CTC_HAS_NOWAIT, "1"}})
#define INNER_SECTIONS INNER_SITE(.kind = KIND_SECTIONS, .fields = {{CTC_COMBINED, "1"}, {CTC_HAS_NOWAIT, "1"}})

#define WRAP_PARALLEL(name, params, args, inner, ...)                                                                  \
    WRAPPER_IF(reaches_any_runtime, void, name, outlined_body *body, void *data, unsigned threads, UNWRAP params)      \
    {                                                                                                                  \
        REAL(name);                                                                                                    \
        const struct runtime *runtime = current_binding()->state;                                                      \
        if (passes_fork_on(runtime, body, RETURN_ADDRESS())) {                                                         \
            real(body, data, threads, UNWRAP args);                                                                    \
            return;                                                                                                    \
        }                                                                                                              \
        _Alignas(64) struct team team;                                                                                 \
        describe_team(&team, body, data, runtime, inner, (struct loop_bounds){__VA_ARGS__});                           \
        struct construct *fork = fork_team(&team, threads, RETURN_ADDRESS());                                          \
        real(run_member, share_team(&team), threads, UNWRAP args);                                                     \
        end_fork(fork);                                                                                                \
    }

WRAP_PARALLEL(GOMP_parallel, (unsigned flags), (flags), NULL, 0)
WRAP_PARALLEL(GOMP_parallel_sections, (unsigned count, unsigned flags), (count, flags), INNER_SECTIONS, 0)

WRAPPER_IF(reaches_any_runtime, unsigned, GOMP_parallel_reductions, outlined_body *body, void *data, unsigned threads,
           unsigned flags)
{
    REAL(GOMP_parallel_reductions);
    const struct runtime *runtime = current_binding()->state;
    if (passes_fork_on(runtime, body, RETURN_ADDRESS())) {
        return real(body, data, threads, flags);
    }
    struct team team = {.reductions = *(void **)data, .body = body, .data = data, .runtime = runtime};
    struct construct *fork = fork_team(&team, threads, RETURN_ADDRESS());
    unsigned size = real(run_member, &team, threads, flags);
    end_fork(fork);
    return size;
}

/* Before GCC 4.9 the primary thread calls the body itself, between a start and GOMP_parallel_end. */
struct old_team {
    struct team team;
    struct old_team *outer;
    struct construct *fork, *member;
};

_Static_assert(sizeof(struct old_team) <= BLOCK_SIZE, "an old team fits a block");

static __thread struct old_team *innermost_old_team;
static __thread unsigned unmeasured_old_teams; /* inside that one */

/* NULL when there is no memory. */
static struct old_team *fork_old_team(struct team team, unsigned threads, const void *return_address)
{
    struct old_team *old = unmeasured_old_teams ? NULL : block_take();
    if (!old) {
        unmeasured_old_teams++;
        POMP_Dropped_event();
        return NULL;
    }
    *old = (struct old_team){.team = team, .outer = innermost_old_team};
    old->fork = fork_team(&old->team, threads, return_address);
    return innermost_old_team = old;
}

/* The designators at the end describe the inner construct. */
#define WRAP_OLD_PARALLEL(name, params, args, ...)                                                                     \
    WRAPPER_IF(reaches_any_runtime, void, name, outlined_body *body, void *data, unsigned threads UNWRAP params)       \
    {                                                                                                                  \
        REAL(name);                                                                                                    \
        const struct runtime *runtime = current_binding()->state;                                                      \
        struct old_team *old =                                                                                         \
            passes_fork_on(runtime, body, RETURN_ADDRESS())                                                            \
                ? NULL                                                                                                 \
                : fork_old_team((struct team){.body = body, .data = data, .runtime = runtime, __VA_ARGS__}, threads,   \
                                RETURN_ADDRESS());                                                                     \
        if (!old) {                                                                                                    \
            real(body, data, threads UNWRAP args);                                                                     \
            return;                                                                                                    \
        }                                                                                                              \
        real(run_member, &old->team, threads UNWRAP args);                                                             \
        old->member = join_team(&old->team);                                                                           \
    }

WRAP_OLD_PARALLEL(GOMP_parallel_start, (), (), .bounds = {0})
WRAP_OLD_PARALLEL(GOMP_parallel_sections_start, (, unsigned count), (, count), .inner = INNER_SECTIONS, .bounds = {0})

WRAPPER(void, GOMP_parallel_end, void)
{
    REAL(GOMP_parallel_end);
    struct old_team *old = innermost_old_team;
    if (!old || unmeasured_old_teams) {
        unmeasured_old_teams -= unmeasured_old_teams > 0;
        real();
        return;
    }
    construct_close(old->member, ROLE_MEMBER);
    this_thread.number = 0;
    real();
    end_fork(old->fork);
    innermost_old_team = old->outer;
    block_give(old);
}

#define PARAMS_CHUNKED long start, long end, long step, long chunk
#define ARGS_CHUNKED start, end, step, chunk
#define PARAMS_RUNTIME long start, long end, long step
#define ARGS_RUNTIME start, end, step
#define BOUNDS_CHUNKED start, end, step, chunk
#define BOUNDS_RUNTIME start, end, step, 0

#define GOMP_LOOP(...)
#define GOMP_ORDERED_LOOP(...)
#define GOMP_LOOP_START(...)
#define GOMP_PARALLEL_LOOP(name, signature, schedule)                                                                  \
    WRAP_PARALLEL(GOMP_parallel_loop_##name, (PARAMS_##signature, unsigned flags), (ARGS_##signature, flags),          \
                  INNER_LOOP(schedule), BOUNDS_##signature)
#define GOMP_OLD_PARALLEL_LOOP(name, signature, schedule)                                                              \
    WRAP_OLD_PARALLEL(GOMP_parallel_loop_##name##_start, (, PARAMS_##signature), (, ARGS_##signature),                 \
                      .inner = INNER_LOOP(schedule), .bounds = {BOUNDS_##signature})
#include "measure/sources/gomp/loops.def"
