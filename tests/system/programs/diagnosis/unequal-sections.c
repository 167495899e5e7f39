/* One section is much longer than the other. */
#include "planted.h"

int main(int argc, char **argv)
{
    (void)argv;
    for (int step = 0; step < 10; step++) {
        /* PLANTED imbalance */
#pragma omp parallel sections
        {
#pragma omp section
            work(argc > 1 ? 18 : 30);
#pragma omp section
            work(argc > 1 ? 18 : 6);
        }
    }
    return 0;
}
