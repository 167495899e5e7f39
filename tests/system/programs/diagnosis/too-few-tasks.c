/* Each step has one task for the whole team. */
#include "planted.h"

int main(int argc, char **argv)
{
    (void)argv;
    int pieces = argc > 1 ? 10 : 1;
#pragma omp parallel
#pragma omp single
    for (int step = 0; step < 10; step++) {
        for (int i = 0; i < pieces; i++) {
            /* PLANTED imbalance */
#pragma omp task
            work(30.0 / pieces);
        }
#pragma omp taskwait
    }
    return 0;
}
