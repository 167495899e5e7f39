/* The team meets after every few nanoseconds of work. */
#include "planted.h"

int main(int argc, char **argv)
{
    (void)argv;
    static volatile int cell[64][64];
#pragma omp parallel
    for (int step = 0; step < 600000; step++) {
        cell[omp_get_thread_num()][0] += 1;
        if (argc == 1) {
            /* PLANTED granularity */
#pragma omp barrier
        }
    }
    return 0;
}
