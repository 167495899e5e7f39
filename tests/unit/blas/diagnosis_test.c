#include "measure/analysis/blas/diagnosis.h"
#include "tests/unit/unit.h"

static const struct blas_setting idle_team = {.core_gflops = 50, .cores = 4, .team = 4, .usable_cores = 4};
static const struct region dgemm = {.kind = KIND_BLAS, .name = "dgemm"};

static struct blas_site site_of(const char *vendor, uint32_t threads, uint32_t callers)
{
    return (struct blas_site){.region = &dgemm,
                              .placement = callers > 1 ? PLACED_IN_TEAM : PLACED_SERIALLY,
                              .server = {"libblas.so", vendor, "own", threads},
                              .callers = callers};
}

/* The share of the time that a repair saves, or -1 when the cause is another. */
static double saving(enum blas_cause cause, struct blas_site site, const struct blas_setting *setting, uint32_t size,
                     double gflops)
{
    double flops = 2e4 * size * size * size;
    struct blas_entry entry = {&site, {.m = size, .n = size, .k = size}, {10000, flops / gflops / 1e9, flops, 0}, NULL};
    struct blas_diagnosis diagnosis = blas_diagnose(&entry, setting);
    return diagnosis.cause == cause ? 1 - diagnosis.repaired_s / entry.sums.time_s : -1;
}

TEST(healthy_calls_have_no_cause)
{
    CU_ASSERT_EQUAL(saving(CAUSE_NONE, site_of("OpenBLAS", 4, 1), &idle_team, 2000, 160), 0);
    CU_ASSERT_EQUAL(saving(CAUSE_NONE, site_of("OpenBLAS", 1, 4), &idle_team, 200, 40), 0);
    CU_ASSERT_EQUAL(saving(CAUSE_NONE, site_of("OpenBLAS", 4, 4), &idle_team, 40, 30), 0);
}

TEST(each_fault_has_its_cause_and_gain)
{
    CU_ASSERT_DOUBLE_EQUAL(saving(CAUSE_ONE_THREAD, site_of("OpenBLAS", 1, 1), &idle_team, 2000, 44), 0.72, 0.03);
    CU_ASSERT_DOUBLE_EQUAL(saving(CAUSE_ONE_BY_ONE, site_of("OpenBLAS", 4, 1), &idle_team, 40, 30), 0.75, 0.01);
    CU_ASSERT_DOUBLE_EQUAL(saving(CAUSE_NESTED, site_of("OpenBLAS", 4, 4), &idle_team, 1000, 22), 0.5, 0.03);
    CU_ASSERT_DOUBLE_EQUAL(saving(CAUSE_REFERENCE, site_of("reference", 1, 1), &idle_team, 1000, 4.5), 0.9, 0.01);
    CU_ASSERT_DOUBLE_EQUAL(saving(CAUSE_SLOW, site_of("", 0, 1), &idle_team, 1000, 9), 0.8, 0.01);
    CU_ASSERT(saving(CAUSE_TINY, site_of("OpenBLAS", 1, 4), &idle_team, 4, 2) > 0.8);
}

TEST(only_a_spinning_team_competes_with_a_pool)
{
    struct blas_setting spinning = idle_team;
    spinning.team_spins = true;
    CU_ASSERT(saving(CAUSE_TWO_POOLS, site_of("OpenBLAS", 4, 1), &spinning, 1000, 80) > 0.4);
    CU_ASSERT_EQUAL(saving(CAUSE_NONE, site_of("OpenBLAS", 4, 1), &idle_team, 1000, 80), 0);
}

TEST(a_gain_is_never_negative_nor_all_of_the_time)
{
    uint64_t seed = 7;
    for (int round = 0; round < 2000; round++) {
        struct blas_site site =
            site_of(round % 3 ? "BLIS" : "reference", unit_random(&seed, 9), 1 + unit_random(&seed, 8));
        uint32_t size = 1 + unit_random(&seed, 1U << unit_random(&seed, 12));
        double gflops = 0.1 * (1 + unit_random(&seed, 3000)), best = -1;
        for (enum blas_cause cause = CAUSE_NONE; cause < CAUSE_COUNT; cause++) {
            best = MAX(best, saving(cause, site, &idle_team, size, gflops));
        }
        CU_ASSERT(best > -1e-9 && best < 1);
    }
}
