/* Short visits whose lengths follow a pattern, with as much work between them: lengths PATTERN. */
#include <pomp.h>
#include <stdint.h>
#include <string.h>

static void work(uint64_t steps)
{
    for (uint64_t i = 0, x = 1; i < steps; i++) {
        x *= 3;
        __asm__ volatile("" : "+r"(x));
    }
}

int main(int argc, char **argv)
{
    const char *pattern = argc > 1 ? argv[1] : "";
    int is_periodic = strcmp(pattern, "periodic") == 0, is_heavy = strcmp(pattern, "heavy-tailed") == 0;
    int is_bursty = strcmp(pattern, "bursty") == 0;
    POMP_handle_t handle = 0;
    uint64_t random = 1;
    for (long i = 0; i < 1000000; i++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        /* Heavy-tailed: a Pareto distribution of index 1, cut at about half a millisecond. */
        uint64_t steps = is_periodic ? (i % 64 ? 500 : 30000) : is_heavy ? (100U << 14) / (1 + (random >> 50)) : 1000;
        POMP_User_region_enter(&handle, 0, "0*type=user*name=short**");
        work(steps);
        POMP_User_region_exit(handle, 0);
        work(!is_bursty ? 1000 : i % 1000 ? 0 : 2000000);
    }
    return 0;
}
