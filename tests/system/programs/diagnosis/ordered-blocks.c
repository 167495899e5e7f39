/* With a block of iterations each, threads take turns at an ordered construct. */
#include "planted.h"

int main(int argc, char **argv)
{
    (void)argv;
    int chunk = argc > 1 ? 1 : 150;
#pragma omp parallel for ordered schedule(static, chunk)
    for (int i = 0; i < 300; i++) {
        work(1);
        /* PLANTED contention */
#pragma omp ordered
        work(0);
    }
    return 0;
}
