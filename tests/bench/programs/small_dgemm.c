/* Prints the nanoseconds that one 8x8x8 dgemm_ takes, as the best of many short batches, on each of argv[1] threads. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *, const double *,
            const int *, const double *, const int *, const double *, double *, const int *, size_t, size_t);

enum { SIZE = 8, CALLS = 2000, BATCHES = 500 };

static double best_batch(void)
{
    _Alignas(64) double a[SIZE * SIZE] = {1}, c[SIZE * SIZE];
    const int n = SIZE;
    const double one = 1, zero = 0;
    double best = 1e9;
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = omp_get_wtime();
        for (int i = 0; i < CALLS; i++) {
            dgemm_("N", "N", &n, &n, &n, &one, a, &n, a, &n, &zero, c, &n, 1, 1);
        }
        double time = omp_get_wtime() - start;
        best = time < best ? time : best;
    }
    return best;
}

int main(int argc, char **argv)
{
    double slowest = 0;
#pragma omp parallel num_threads(argc > 1 ? atoi(argv[1]) : 1) reduction(max : slowest)
    slowest = best_batch();
    printf("%.1f\n", slowest / CALLS * 1e9);
    return 0;
}
