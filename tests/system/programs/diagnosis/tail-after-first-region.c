/* Serial code follows the region that ran last, which is not the one that was reached last. */
#include "planted.h"

static void step(double milliseconds)
{
    /* PLANTED serial */
#pragma omp parallel
    work(milliseconds);
}

int main(int argc, char **argv)
{
    (void)argv;
    step(20);
#pragma omp parallel
    work(20);
    step(argc > 1 ? 140 : 20);
    work(argc > 1 ? 0 : 240);
    return 0;
}
