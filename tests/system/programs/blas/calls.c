/* One call of each sort, through both interfaces, and a checksum of every bit of the results.
 * INT is the library's integer; F() and C() decorate the names. */
#include <complex.h>
#include <stdint.h>
#include <stdio.h>

#ifndef INT
#define INT int
#endif
#ifdef SUFFIXED
#define F(name) name##_64_
#define C(name) cblas_##name##64_
#else
#define F(name) name##_
#define C(name) cblas_##name
#endif

enum { ROW_MAJOR = 101, COLUMN_MAJOR, PLAIN = 111, TRANSPOSED, LOWER = 122, NON_UNIT = 131, RIGHT = 142, N = 150 };

void F(dgemm)(char *, char *, INT *, INT *, INT *, double *, double *, INT *, double *, INT *, double *, double *,
              INT *, size_t, size_t);
void F(dgemv)(char *, INT *, INT *, double *, double *, INT *, double *, INT *, double *, double *, INT *, size_t);
void F(dgetrf)(INT *, INT *, double *, INT *, INT *, INT *);
void F(dgeqrf)(INT *, INT *, double *, INT *, double *, double *, INT *, INT *);
void C(dgemm)(int, int, int, INT, INT, INT, double, double *, INT, double *, INT, double, double *, INT);
void C(sgemm)(int, int, int, INT, INT, INT, float, float *, INT, float *, INT, float, float *, INT);
void C(zgemm)(int, int, int, INT, INT, INT, void *, void *, INT, void *, INT, void *, void *, INT);
void C(dtrsm)(int, int, int, int, int, INT, INT, double, double *, INT, double *, INT);

static double a[N * N], b[N * N], c[N * N], work[64 * N];
static float single_a[N * N], single_c[N * N];

static uint64_t checksum(const void *data, size_t size)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < size; i++) {
        sum = sum * 31 + ((const unsigned char *)data)[i];
    }
    return sum;
}

int main(void)
{
    for (int i = 0; i < N * N; i++) {
        single_a[i] = a[i] = (i % (N + 1) == 0) + 1.0 / (i + 3);
        b[i] = 1.0 / (i % 17 + 1);
    }
    INT m = 20, n = 30, k = 40, ld = N, one = 1, size = 64 * N, query = -1, info, pivots[N];
    double alpha = 1.5, beta = 0.25;
    double complex complex_alpha = 2 + 3 * I, complex_beta = 0;
    for (int i = 0; i < 3; i++) {
        F(dgemm)("n", "T", &m, &n, &k, &alpha, a, &ld, b, &ld, &beta, c, &ld, 1, 1); /* FORTRAN */
    }
    C(dgemm)(ROW_MAJOR, TRANSPOSED, PLAIN, 5, 6, 7, 0.5, a, N, b, N, 2, c, N); /* CBLAS */
    C(sgemm)(COLUMN_MAJOR, PLAIN, PLAIN, 8, 9, 10, 0.75F, single_a, N, single_a, N, 0, single_c, N);
    C(zgemm)(COLUMN_MAJOR, PLAIN, PLAIN, 2, 3, 4, &complex_alpha, a, N, b, N, &complex_beta, c, N);
    C(dtrsm)(COLUMN_MAJOR, RIGHT, LOWER, PLAIN, NON_UNIT, 11, 12, 1, a, N, c, N);
    F(dgemv)("T", &m, &n, &alpha, a, &ld, b, &one, &beta, c, &one, 1);
    F(dgetrf)(&ld, &ld, a, &ld, pivots, &info);
    F(dgeqrf)(&ld, &ld, a, &ld, b, work, &query, &info);
    F(dgeqrf)(&ld, &ld, a, &ld, b, work, &size, &info);
    printf("%jx %jx %jx\n", (uintmax_t)checksum(a, sizeof a), (uintmax_t)checksum(c, sizeof c),
           (uintmax_t)checksum(single_c, sizeof single_c));
    return 0;
}
