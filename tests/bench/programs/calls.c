/* Prints the nanoseconds of one call of an empty function: the best of many batches. */
#include <stdio.h>
#include <time.h>

enum { CALLS = 200000, BATCHES = 40 };

volatile long calls;

__attribute__((noinline)) void callee(void)
{
    calls = 1;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(void)
{
    double best = 1e9;
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = now();
        for (int i = 0; i < CALLS; i++) {
            callee();
        }
        double cost = (now() - start) / CALLS;
        best = cost < best ? cost : best;
    }
    printf("%.2f\n", best);
    return 0;
}
