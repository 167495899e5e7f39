/* The wait shows at a short critical section; a long one holds the lock. */
#include "planted.h"

int main(int argc, char **argv)
{
    (void)argv;
#pragma omp parallel
    for (int step = 0; step < 15; step++) {
        if (omp_get_thread_num() == 0) {
            work(argc > 1 ? 15 : 0);
            /* PLANTED contention */
#pragma omp critical
            work(argc > 1 ? 0 : 15);
        } else {
            work(2);
#pragma omp critical
            work(0);
            work(13);
        }
#pragma omp barrier
    }
    return 0;
}
