#include "measure/analysis/mpi/history.h"
#include "tests/unit/unit.h"

static const uint64_t ms = 1000000;
static struct region uneven, even;

/* Steps in which the late thread spends longer in `uneven`, although `even` is longer and comes last. */
TEST(the_excess_is_blamed_however_long_the_history)
{
    static struct history late, early;
    for (uint64_t start = 0; start < 20 * ms * 3 * HISTORY_WORKS; start += 20 * ms) {
        history_add_work(&late, (struct work){&uneven, false}, start, start + 4 * ms);
        history_add_work(&late, (struct work){&even, false}, start + 4 * ms, start + 14 * ms);
        history_add_work(&early, (struct work){&uneven, false}, start, start + ms);
        history_add_work(&early, (struct work){&even, false}, start + ms, start + 11 * ms);
        struct work work = history_excess_work((struct past){&late, start, start + 14 * ms},
                                               (struct past){&early, start, start + 11 * ms});
        CU_ASSERT_PTR_EQUAL(work.region, &uneven);
    }
}

TEST(only_waiting_since_the_meeting_is_passed_on)
{
    static struct history history;
    void *cause = NULL;
    history_add_wait(&history, &even, 0, 10 * ms);
    history_add_wait(&history, &even, 20 * ms, 21 * ms);
    history_add_wait(&history, &uneven, 20 * ms, 25 * ms);
    CU_ASSERT_EQUAL(history_waited((struct past){&history, 8 * ms, 30 * ms}, &cause), 7 * ms);
    CU_ASSERT_PTR_EQUAL(cause, &uneven);
}
