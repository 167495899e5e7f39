/* A recursion makes tasks all the way down. */
#include "planted.h"

static long plain(int n)
{
    return n < 2 ? n : plain(n - 1) + plain(n - 2);
}

static long fibonacci(int n, int cutoff)
{
    long a, b;
    if (n < cutoff) {
        return plain(n);
    }
    /* PLANTED granularity */
#pragma omp task shared(a)
    a = fibonacci(n - 1, cutoff);
    b = fibonacci(n - 2, cutoff);
#pragma omp taskwait
    return a + b;
}

int main(int argc, char **argv)
{
    (void)argv;
#pragma omp parallel
#pragma omp single
    work(fibonacci(30, argc > 1 ? 20 : 2) == 0);
    return 0;
}
