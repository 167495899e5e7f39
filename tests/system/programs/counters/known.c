/* Raises software-defined PAPI counters by known amounts. An argument renames them, to stand in for hardware events. */
#include <pomp.h>
#include <sde_lib.h>

static long long apples, pears;

int main(int argc, char **argv)
{
    papi_handle_t library = papi_sde_init("T");
    papi_sde_register_counter(library, "apples", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long, &apples);
    papi_sde_register_counter(library, "pears", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long, &pears);
#pragma omp parallel num_threads(1)
    {
        apples += 5;
        for (int i = 0; i < 10; i++) {
#pragma omp critical
            apples += 100, pears += 40;
        }
    }
    if (argc > 1) {
        POMP_Process_fact("counters", argv[1]);
    }
    return 0;
}
