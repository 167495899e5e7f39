/* Raises a software-defined PAPI counter by a known amount in each of two regions. */
#include <sde_lib.h>

static long long apples;

int main(void)
{
    papi_sde_register_counter(papi_sde_init("T"), "apples", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long, &apples);
#pragma omp parallel num_threads(1)
    {
        apples += 5;
        for (int i = 0; i < 10; i++) {
#pragma omp critical
            apples += 100;
        }
    }
    return 0;
}
