#include "measure/format/trace_reader.h"
#include "pomp/ctc.h"
#include "tests/unit/format/random_run.h"
#include "tests/unit/unit.h"

#include <string.h>

static void check_round_trip(uint64_t seed, int steps, bool disorder)
{
    struct random_run run = random_run_make(seed, steps, disorder);
    struct stored_process *process = stored_process_read(run.profile, NULL);
    g_assert(process);
    CU_ASSERT_PTR_NULL(process->damage);
    CU_ASSERT_EQUAL(process->ending, ENDED_ABNORMALLY);

    uint64_t visits[RANDOM_REGIONS] = {0}, all_visits = 0, traced_visits;
    double busy_s = 0;
    for (uint32_t i = 0; i < process->node_count; i++) {
        const struct stored_node *node = &process->nodes[i];
        busy_s += node->self_s + node->wait_s + node->fork_s;
        if (node->parent != STORED_NONE) {
            CU_ASSERT(node->parent < i);
            visits[ctc_number(process->regions[node->region], "slines")] += node->visits;
            all_visits += node->visits;
        }
    }
    CU_ASSERT(memcmp(visits, run.visits, sizeof visits) == 0);
    CU_ASSERT_DOUBLE_EQUAL(busy_s, (double)(process->end_ticks - process->header.start_ticks) * process->tick_s, 1e-9);
    CU_ASSERT(trace_is_orderly(process, &traced_visits));
    CU_ASSERT_EQUAL(traced_visits, stored_has_trace(process) ? all_visits : 0);
    stored_process_free(process);
    random_run_remove(&run);
}

TEST(counts_are_exact_and_times_add_up_to_the_run)
{
    for (uint64_t seed = 1; seed <= 6; seed++) {
        check_round_trip(seed, 30 << (2 * seed), false);
    }
}

TEST(so_they_do_when_events_do_not_nest)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        check_round_trip(seed, 3000, true);
    }
}
