/* The team waits at a barrier for its master. */
#include "planted.h"

int main(int argc, char **argv)
{
    (void)argv;
#pragma omp parallel
    for (int step = 0; step < 10; step++) {
#pragma omp for nowait
        for (int i = 0; i < 2; i++) {
            work(argc > 1 ? 22 : 10);
        }
        /* PLANTED serial */
#pragma omp master
        work(argc > 1 ? 0 : 24);
#pragma omp barrier
    }
    return 0;
}
