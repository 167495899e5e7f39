/* The events that one thread raises for sequences of callbacks. Those with the kinds of barrier of OpenMP 5.1 follow
 * what libomp 19 does. The others follow OpenMP 5.0, whose runtimes the system tests do not have. */
#include "measure/sources/ompt/callbacks.h"
#include "measure/sources/openmp/steady_copies.h"
#include "pomp/events.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char raised[1024];

/* The library is to take itself for preloaded, and asks before any constructor of ours has run. */
char *getenv(const char *name)
{
    static char libraries[] = "libpomp-dpomp.so";
    return strcmp(name, "LD_PRELOAD") == 0 ? libraries : secure_getenv(name);
}

static void note(const char *event)
{
    size_t length = strlen(raised);
    snprintf(raised + length, sizeof raised - length, "%s%s", length ? " " : "", event);
}

#define POMP_EVENT(number, name, signature, ...)                                                                       \
    void POMP_##name POMP_PARAMS_##signature                                                                           \
    {                                                                                                                  \
        if (number != POMP_EVENT_Process_fact && number != POMP_EVENT_Parallel_team &&                                 \
            number != POMP_EVENT_Parallel_member) {                                                                    \
            note(#name);                                                                                               \
        }                                                                                                              \
    }
#include "pomp/events.def"

#define POMP_JOINED(number, name, lower, signature, first, second)                                                     \
    void POMP_##name POMP_PARAMS_##signature                                                                           \
    {                                                                                                                  \
        POMP_##first(POMP_ARGS_##signature);                                                                           \
        POMP_##second(handle, thread);                                                                                 \
    }
#include "pomp/joined_events.def"

int POMP_Is_monitored(enum pomp_event event)
{
    return true;
}

/* Whether these events have been raised since the last question. */
static bool heard(const char *events)
{
    bool is_right = strcmp(raised, events) == 0;
    if (!is_right) {
        printf("\nraised: %s\n", raised);
    }
    raised[0] = '\0';
    return is_right;
}

/* Stand-ins for return addresses. A test has its own, because sites learn. */
#define ADDRESSES const char *code = (const char *)heard + 4 * __COUNTER__

static ompt_data region, implicit;

static void fork_team(const char *code)
{
    on_parallel_begin(NULL, NULL, &region, 2, 0, code);
    on_implicit_task(OMPT_BEGIN, &region, &implicit, 2, 0, 0);
    CU_ASSERT(heard("Parallel_enter Parallel_begin"));
}

static void barrier(enum ompt_sync kind, const char *code)
{
    on_sync_region(kind, OMPT_BEGIN, NULL, &implicit, code);
    on_sync_region(kind, OMPT_END, NULL, &implicit, code);
}

static void join_team(enum ompt_sync kind, const char *code)
{
    barrier(kind, code);
    on_implicit_task(OMPT_END, NULL, &implicit, 2, 0, 0);
    on_parallel_end(&region, NULL, 0, code);
    CU_ASSERT(heard("Parallel_end Parallel_exit"));
}

static void loop(enum ompt_work kind, const char *code)
{
    on_work(kind, OMPT_BEGIN, &region, &implicit, 8, code);
    on_work(kind, OMPT_END, &region, &implicit, 8, code);
}

TEST(a_loop_owns_its_barrier_in_both_versions)
{
    ADDRESSES;
    fork_team(code + 1);
    loop(OMPT_LOOP_STATIC, code + 2);
    barrier(OMPT_BARRIER_WORKSHARE, code + 3);
    CU_ASSERT(heard("Loop_enter Implicit_barrier_enter Implicit_barrier_exit Loop_exit"));
    loop(OMPT_LOOP, code + 2);
    barrier(OMPT_BARRIER_IMPLICIT, code + 3);
    CU_ASSERT(heard("Loop_enter Implicit_barrier_enter Implicit_barrier_exit Loop_exit"));
    join_team(OMPT_BARRIER_IMPLICIT, code + 1);
}

TEST(a_loop_without_a_barrier_ends_at_once_from_its_second_visit)
{
    ADDRESSES;
    fork_team(code + 1);
    loop(OMPT_LOOP_DYNAMIC, code + 2);
    CU_ASSERT(heard("Loop_enter"));
    barrier(OMPT_BARRIER_EXPLICIT, code + 3);
    CU_ASSERT(heard("Loop_exit Barrier_enter Barrier_exit"));
    loop(OMPT_LOOP_DYNAMIC, code + 2);
    CU_ASSERT(heard("Loop_enter Loop_exit"));
    join_team(OMPT_BARRIER_PARALLEL, code + 1);
}

TEST(a_reduction_is_work_inside_the_first_of_its_two_barriers)
{
    ADDRESSES;
    fork_team(code + 1);
    loop(OMPT_LOOP_STATIC, code + 2);
    on_sync_region(OMPT_BARRIER_IMPLEMENTATION, OMPT_BEGIN, &region, &implicit, code + 3);
    on_reduction(0, OMPT_BEGIN, &region, &implicit, NULL);
    on_reduction(0, OMPT_END, &region, &implicit, NULL);
    on_sync_region(OMPT_BARRIER_IMPLEMENTATION, OMPT_END, &region, &implicit, code + 3);
    barrier(OMPT_BARRIER_WORKSHARE, code + 3);
    CU_ASSERT(heard("Loop_enter Implicit_barrier_enter Function_enter Function_exit Implicit_barrier_exit Loop_exit"));
    join_team(OMPT_BARRIER_PARALLEL, code + 1);
}

TEST(a_worker_ends_when_it_arrives_and_not_when_it_is_woken)
{
    ADDRESSES;
    static const struct call_type type = CALL_TYPE(NULL, .kind = KIND_PARALLEL);
    struct team_note team = {.site = call_site_at(code, &type), .body = code};
    on_implicit_task(OMPT_BEGIN, &(ompt_data){.ptr = &team}, &implicit, 2, 1, 0);
    on_sync_region(OMPT_BARRIER_IMPLICIT, OMPT_BEGIN, NULL, &implicit, NULL);
    CU_ASSERT(heard("Parallel_begin Parallel_end"));
    on_sync_region(OMPT_BARRIER_IMPLICIT, OMPT_END, NULL, &implicit, NULL);
    on_implicit_task(OMPT_END, NULL, &implicit, 2, 1, 0);
    CU_ASSERT(heard("") && this_thread.top->role == ROLE_BOTTOM);
}

TEST(a_league_is_a_team_and_the_runtimes_own_region_in_it_is_none)
{
    ADDRESSES;
    ompt_data league;
    on_parallel_begin(NULL, NULL, &league, 2, OMPT_FLAG_LEAGUE, code + 1);
    on_implicit_task(OMPT_BEGIN, &league, &implicit, 2, 0, 0);
    on_parallel_begin(NULL, NULL, &region, 2, 0, NULL);
    on_implicit_task(OMPT_BEGIN, &region, &implicit, 2, 0, 0);
    on_implicit_task(OMPT_END, NULL, &implicit, 2, 0, 0);
    on_parallel_end(&region, NULL, 0, NULL);
    on_sync_region(OMPT_BARRIER_TEAMS, OMPT_BEGIN, NULL, &implicit, code + 1);
    CU_ASSERT(heard("Teams_enter Parallel_enter Parallel_begin Parallel_end"));
    on_sync_region(OMPT_BARRIER_TEAMS, OMPT_END, NULL, &implicit, code + 1);
    on_implicit_task(OMPT_END, NULL, &implicit, 0, 0, 0);
    on_parallel_end(&league, NULL, OMPT_FLAG_LEAGUE, code + 1);
    CU_ASSERT(heard("Parallel_exit Teams_exit"));
}

TEST(a_helper_runs_a_target_region_and_rests)
{
    ADDRESSES;
    ompt_data target;
    on_task_create(&implicit, NULL, &target, OMPT_FLAG_TARGET_TASK, false, code + 1);
    CU_ASSERT(heard("Target_enter Target_exit"));
    on_implicit_task(OMPT_BEGIN, &(ompt_data){.ptr = &(struct construct){.role = ROLE_FORK}}, &implicit, 8, 3, 0);
    on_task_schedule(&implicit, OMPT_TASK_SWITCH, &target);
    on_task_schedule(&target, OMPT_TASK_COMPLETE, &implicit);
    on_implicit_task(OMPT_END, NULL, &implicit, 8, 3, 0);
    CU_ASSERT(heard("Task_resume Task_suspend Thread_idle"));
}

TEST(an_untied_task_runs_in_pieces)
{
    ADDRESSES;
    ompt_data task;
    on_task_create(&implicit, NULL, &task, OMPT_FLAG_EXPLICIT_TASK, false, code + 1);
    on_task_schedule(&implicit, OMPT_TASK_SWITCH, &task);
    on_task_schedule(&task, OMPT_TASK_SWITCH, &implicit);
    on_task_schedule(&implicit, OMPT_TASK_SWITCH, &task);
    on_task_schedule(&task, OMPT_TASK_COMPLETE, &implicit);
    CU_ASSERT(heard("Task_create Task_begin Task_suspend Task_resume Task_end"));
}

TEST(a_failed_test_of_a_lock_is_raised_at_the_next_callback)
{
    ADDRESSES;
    on_mutex_acquire(OMPT_TEST_LOCK, 0, 0, 1, code + 1);
    CU_ASSERT(heard(""));
    on_mutex_acquire(OMPT_ATOMIC, 0, 0, 2, code + 2);
    on_mutex_acquired(OMPT_ATOMIC, 2, code + 2);
    CU_ASSERT(heard("Test_lock_event Atomic_event Wait_begin Wait_end"));
}

TEST(what_a_cancelled_region_leaves_open_is_closed_in_order)
{
    ADDRESSES;
    fork_team(code + 1);
    on_masked(OMPT_BEGIN, &region, &implicit, code + 2);
    on_sync_region(OMPT_TASKGROUP, OMPT_BEGIN, &region, &implicit, code + 3);
    on_sync_region(OMPT_BARRIER_PARALLEL, OMPT_BEGIN, &region, &implicit, code + 1);
    on_implicit_task(OMPT_END, NULL, &implicit, 2, 0, 0);
    on_parallel_end(&region, NULL, 0, code + 1);
    CU_ASSERT(heard("Master_begin Taskgroup_enter Taskgroup_end Taskgroup_exit Master_end Parallel_end Parallel_exit"));
}

static const struct team_note *note_of_fork(const char *body, const char *code)
{
    this_thread.forking = body;
    fork_team(code);
    const struct team_note *team = region.ptr;
    CU_ASSERT(team->body == body && team->return_address == code);
    join_team(OMPT_BARRIER_PARALLEL, code);
    return team;
}

/* Here one body is forked from more places than its site keeps notes for. */
TEST(workers_read_a_note_that_is_not_written_again)
{
    ADDRESSES;
    const struct team_note *first = note_of_fork(code, code + 1);
    for (int place = 2; place < 3 * MOST_STEADY_COPIES; place++) {
        CU_ASSERT(note_of_fork(code, code + 1000 + place) != first);
        CU_ASSERT(first->return_address == code + 1);
    }
    CU_ASSERT(note_of_fork(code, code + 1) == first);
}
