/* Multiplies two matrices with whichever build of the kernel the loader has picked. */
#include "kernel.h"

#include <stdio.h>

enum { SIZE = 120, REPEATS = 1000 };

static double a[SIZE * SIZE], b[SIZE * SIZE], c[SIZE * SIZE];

int main(void)
{
    const int n = SIZE;
    const double one = 1, zero = 0;
    for (int i = 0; i < n * n; i++) {
        a[i] = i % 5;
        b[i] = i % 7;
    }
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        dgemm_("N", "N", &n, &n, &n, &one, a, &n, b, &n, &zero, c, &n);
    }
    printf("last element: %g\n", c[n * n - 1]);
    return 0;
}
