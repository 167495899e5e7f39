#include "measure/analysis/mpi/clock_fit.h"
#include "tests/unit/unit.h"

#include <math.h>

TEST(any_offset_and_drift_is_found_to_within_the_latency)
{
    const double run_ns = 100e9, latency_ns = 2e3;
    for (uint64_t seed = 1; seed <= 50; seed++) {
        uint64_t state = seed;
        double offset_ns = (unit_random(&state, 7200) - 3600.0) * 1e9,
               rate = (unit_random(&state, 1001) - 500.0) * 1e-6;
        g_autoptr(GArray) bounds = g_array_new(false, false, sizeof(struct clock_bound));
        for (int i = 0; i < 400; i++) {
            double time_ns = run_ns * i / 400,
                   delay_ns = latency_ns + (unit_random(&state, 4) ? unit_random(&state, 1000000) : 0);
            struct clock_bound bound = {time_ns, offset_ns + rate * time_ns + (i % 2 ? delay_ns : -delay_ns), i % 2};
            g_array_append_val(bounds, bound);
        }
        struct clock_range range = clock_range_best(bounds);
        double error_ns = (range.lowest_ns + range.highest_ns) / 2 - offset_ns;
        CU_ASSERT(range.lowest_ns <= range.highest_ns);
        CU_ASSERT(fabs(error_ns) <= latency_ns);
        CU_ASSERT(fabs(error_ns + (range.rate - rate) * run_ns) <= latency_ns);
    }
}

TEST(bounds_on_one_side_give_no_drift)
{
    g_autoptr(GArray) bounds = g_array_new(false, false, sizeof(struct clock_bound));
    g_array_append_vals(bounds, (struct clock_bound[]){{0, 5, false}, {1e9, 700, false}}, 2);
    struct clock_range range = clock_range_best(bounds);
    CU_ASSERT(range.rate == 0 && range.lowest_ns == 700 && isinf(range.highest_ns));
}
