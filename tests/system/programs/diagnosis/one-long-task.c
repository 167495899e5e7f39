/* One task is far longer than all the others together. */
#include "planted.h"

int main(int argc, char **argv)
{
    (void)argv;
    int pieces = argc > 1 ? 30 : 1;
#pragma omp parallel
#pragma omp single
    {
        for (int i = 0; i < 20; i++) {
#pragma omp task
            work(2);
        }
        for (int i = 0; i < pieces; i++) {
            /* PLANTED imbalance */
#pragma omp task
            work(300.0 / pieces);
        }
    }
    return 0;
}
