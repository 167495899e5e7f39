/* A taskloop is cut into too few tasks. */
#include "planted.h"

int main(int argc, char **argv)
{
    (void)argv;
    int pieces = argc > 1 ? 100 : 2;
#pragma omp parallel
#pragma omp single
    {
        /* PLANTED imbalance */
#pragma omp taskloop num_tasks(pieces)
        for (int i = 0; i < 100; i++) {
            work(i < 50 ? 6 : 1);
        }
    }
    return 0;
}
