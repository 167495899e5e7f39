/* Teams made of plain threads, so that ThreadSanitizer understands all of their synchronisation. */
#include "measure/format/trace_reader.h"
#include "pomp/pomp.h"
#include "tests/unit/format/random_run.h"
#include "tests/unit/unit.h"

#include <pthread.h>
#include <unistd.h>

enum { TEAMS = 2, MEMBERS = 3, INSTANCES = 30, LOCKINGS = 100 };

struct team {
    POMP_handle_t parallel, critical, barrier;
    POMP_team_t token;
    pthread_barrier_t gate;
    pthread_mutex_t lock;
    int members;
};

static void run_member(struct team *team, int32_t member)
{
    POMP_Parallel_member(team->parallel, member, team->token, MEMBERS);
    POMP_Parallel_begin(team->parallel, member);
    for (int i = 0; i < LOCKINGS; i++) {
        POMP_Critical_enter(&team->critical, member, "0*slines=1**");
        pthread_mutex_lock(&team->lock);
        POMP_Critical_begin(team->critical, member);
        POMP_Critical_end(team->critical, member);
        pthread_mutex_unlock(&team->lock);
        POMP_Critical_exit(team->critical, member);
    }
    POMP_Barrier_enter(&team->barrier, member, "0*slines=2**");
    pthread_barrier_wait(&team->gate);
    POMP_Barrier_exit(team->barrier, member);
    usleep(50);
    POMP_Parallel_end(team->parallel, member);
}

static void *run_worker(void *pointer)
{
    struct team *team = pointer;
    run_member(team, __atomic_add_fetch(&team->members, 1, __ATOMIC_RELAXED));
    return NULL;
}

static void *run_primary(void *unused)
{
    struct team team = {.lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_barrier_init(&team.gate, NULL, MEMBERS);
    for (int instance = 0; instance < INSTANCES; instance++) {
        pthread_t workers[MEMBERS - 1];
        team.members = 0;
        POMP_Parallel_enter(&team.parallel, 0, MEMBERS, 1, "0*slines=0**");
        POMP_Parallel_team(team.parallel, 0, &team.token);
        for (int i = 0; i < MEMBERS - 1; i++) {
            pthread_create(&workers[i], NULL, run_worker, &team);
        }
        run_member(&team, 0);
        for (int i = 0; i < MEMBERS - 1; i++) {
            pthread_join(workers[i], NULL);
        }
        POMP_Parallel_exit(team.parallel, 0);
    }
    return unused;
}

static void run_teams(void *unused)
{
    pthread_t primaries[TEAMS];
    for (int i = 0; i < TEAMS; i++) {
        pthread_create(&primaries[i], NULL, run_primary, unused);
    }
    for (int i = 0; i < TEAMS; i++) {
        pthread_join(primaries[i], NULL);
    }
}

TEST(teams_that_run_at_once_with_changing_threads_are_counted_exactly)
{
    struct random_run run = {.profile = profile_of_child(run_teams, NULL)};
    struct stored_process *process = stored_process_read(run.profile, NULL);
    g_assert(process);
    uint64_t visits[KIND_COUNT] = {0}, traced;
    for (uint32_t i = 0; i < process->node_count; i++) {
        visits[process->nodes[i].kind] += process->nodes[i].visits;
    }
    const uint64_t each = (uint64_t)TEAMS * MEMBERS * INSTANCES;
    CU_ASSERT_EQUAL(visits[KIND_PARALLEL], each);
    CU_ASSERT_EQUAL(visits[KIND_BARRIER], each);
    CU_ASSERT_EQUAL(visits[KIND_CRITICAL], each * LOCKINGS);
    CU_ASSERT(trace_is_orderly(process, &traced));
    CU_ASSERT_EQUAL(traced, stored_has_trace(process) ? each * (LOCKINGS + 2) : 0);
    stored_process_free(process);
    random_run_remove(&run);
}
