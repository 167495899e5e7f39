/* A function that calls nothing is short two million times, and long once. Prints the seconds of that call. */
#include <omp.h>
#include <stdio.h>

volatile long counter;

__attribute__((noinline)) void count_down(long steps)
{
    while (steps--) {
        counter++;
    }
}

int main(void)
{
    for (long i = 0; i < 1000000; i++) {
        count_down(i % 2);
    }
    double start = omp_get_wtime();
    count_down(400000000);
    printf("%f\n", omp_get_wtime() - start);
    for (long i = 1; i < 1000000; i++) {
        count_down(i % 2);
    }
    return 0;
}
