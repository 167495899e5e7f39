/* One thread makes a task for every few nanoseconds of work. */
#include "planted.h"

int main(int argc, char **argv)
{
    (void)argv;
    static volatile int cell[64][64];
    int block = argc > 1 ? 10000 : 1;
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 1000000; i += block) {
        /* PLANTED granularity */
#pragma omp task
        for (int k = 0; k < block; k++) {
            cell[omp_get_thread_num()][0] += 1;
        }
    }
    return 0;
}
