/* A task for each call: fibonacci N. */
#include <stdio.h>
#include <stdlib.h>

static long fibonacci(long n)
{
    long a = n, b = 0;
    if (n >= 2) {
#pragma omp task shared(a)
        a = fibonacci(n - 1);
#pragma omp task shared(b)
        b = fibonacci(n - 2);
#pragma omp taskwait
    }
    return a + b;
}

int main(int argc, char **argv)
{
    long n = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
#pragma omp parallel
#pragma omp single
    printf("%ld\n", fibonacci(n));
    return 0;
}
