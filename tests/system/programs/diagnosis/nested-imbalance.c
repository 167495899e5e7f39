/* The loop of an inner team is unbalanced. */
#include "planted.h"

int main(int argc, char **argv)
{
    (void)argv;
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(1)
    for (int step = 0; step < 10; step++) {
        /* PLANTED imbalance */
#pragma omp parallel for num_threads(2)
        for (int i = 0; i < 2; i++) {
            work(argc > 1 ? 18 : 6 + 24 * i);
        }
    }
    return 0;
}
