/* A dynamic schedule hands out a few nanoseconds of work at a time. */
#include "planted.h"

int main(int argc, char **argv)
{
    (void)argv;
    static volatile int cell[64][64];
    int chunk = argc > 1 ? 10000 : 1;
#pragma omp parallel
    {
        volatile int *own = cell[omp_get_thread_num()];
        /* PLANTED granularity */
#pragma omp for schedule(dynamic, chunk)
        for (int i = 0; i < 30000000; i++) {
            *own += 1;
        }
    }
    return 0;
}
