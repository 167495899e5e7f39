/* Work is divided by hand, and badly. */
#include "planted.h"

int main(int argc, char **argv)
{
    (void)argv;
    for (int step = 0; step < 10; step++) {
        /* PLANTED imbalance */
#pragma omp parallel
        work(argc > 1 ? 18 : omp_get_thread_num() ? 30 : 6);
    }
    return 0;
}
