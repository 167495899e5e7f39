/* Calls from every thread of a team, and then argv[1] calls of different shapes, most of which do no work. */
#include <stdlib.h>

void cblas_dgemm(int, int, int, int, int, int, double, double *, int, double *, int, double, double *, int);

enum { COLUMN_MAJOR = 102, PLAIN = 111, N = 16, WIDE = 1 << 20 };

int main(int argc, char **argv)
{
    static double a[N * N];
#pragma omp parallel for schedule(static)
    for (int i = 0; i < 10; i++) {
        double c[N * N];
        cblas_dgemm(COLUMN_MAJOR, PLAIN, PLAIN, N, N, N, 1, a, N, a, N, 0, c, N);
    }
    for (int i = 0, count = argc > 1 ? atoi(argv[1]) : 0; i < count; i++) {
        double c[N * N];
        int is_frequent = i > count / 2 && i % 2;
        cblas_dgemm(COLUMN_MAJOR, PLAIN, PLAIN, is_frequent ? 3 : 0, is_frequent ? 3 : i % 2000,
                    is_frequent ? 3 : i / 2000, 1, a, N, a, is_frequent ? N : WIDE, 0, c, N);
    }
    return 0;
}
