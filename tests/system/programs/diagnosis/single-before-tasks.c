/* A single block works long before it makes its tasks. */
#include "planted.h"

int main(int argc, char **argv)
{
    (void)argv;
#pragma omp parallel
    for (int step = 0; step < 10; step++) {
        work(argc > 1 ? 12 : 0);
        /* PLANTED serial */
#pragma omp single
        {
            work(argc > 1 ? 0 : 24);
            for (int i = 0; i < 20; i++) {
#pragma omp task
                work(1);
            }
        }
    }
    return 0;
}
