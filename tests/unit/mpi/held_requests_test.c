#include "measure/sources/mpi/held_requests.h"
#include "measure/sources/mpi/scratch.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

enum { COUNT = 20, MOST_REFUSALS = 1000 };

struct mpi_library mpi;

static uint32_t handles[COUNT];

/* Each request has its place as its tag. */
static struct deferral *begin_call(void)
{
    for (int i = 0; i < COUNT; i++) {
        handles[i] = 100 + (uint32_t)i;
        request_record(handles[i])->pending = (struct pending){.start.tag = i, .is_active = true};
    }
    struct deferral *deferral = NULL;
    for (int i = 0; i < MOST_REFUSALS && !deferral; i++) {
        deferral = deferral_begin(handles, COUNT);
    }
    if (!deferral) {
        abort();
    }
    return deferral;
}

TEST(a_deferred_call_holds_only_what_it_completed)
{
    struct deferral *deferral = begin_call();
    handles[7] = 0;
    CU_ASSERT_FALSE(deferral_hold(deferral, &(struct reported){(int[]){7, -32766}, 2}));
    CU_ASSERT(deferral->held[7].record && deferral->held[7].pending.start.tag == 7);
    CU_ASSERT_FALSE(request_record(107)->pending.is_active);
    CU_ASSERT(request_record(108)->pending.is_active);
    scratch_release(deferral);
}

TEST(a_deferred_call_keeps_a_request_whose_handle_is_given_out_again)
{
    struct deferral *deferral = begin_call();
    struct request *reused = request_record(107);
    CU_ASSERT_FALSE(reused->pending.is_active);
    reused->pending = (struct pending){.start.tag = 99, .is_active = true};
    CU_ASSERT(deferral_hold(deferral, &(struct reported){(int[]){7}, 1}));
    CU_ASSERT(deferral->held[7].record && deferral->held[7].pending.start.tag == 7);
    CU_ASSERT(reused->pending.is_active && reused->pending.start.tag == 99);
    scratch_release(deferral);
}

TEST(a_deferred_call_that_fails_holds_all_and_no_other_defers_meanwhile)
{
    struct deferral *deferral = begin_call();
    CU_ASSERT(deferral_begin(handles, COUNT) == NULL);
    CU_ASSERT(deferral_hold(deferral, NULL));
    CU_ASSERT(deferral->held[0].record && deferral->held[COUNT - 1].record);
    scratch_release(deferral);
}
