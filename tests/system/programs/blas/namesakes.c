/* Things that only share their names with BLAS routines. With MAIN, the program that uses them. */
#include <stdio.h>

struct triple {
    double x, y, z;
};

double dgemm_(int count, double a, double b, double c, float d);
struct triple cblas_dgemm(long a, long b, long c, long d, long e, long f, long g, long double h);
int dgetrf_(int *a, int *b);
long dgemm(long n);
extern int sgemm_;

#ifdef MAIN
extern void zgemm_(void) __attribute__((weak));

int main(void)
{
    double sum = 0;
    for (int i = 1; i < 200; i++) {
        sum += dgemm_(i, 1, 2, 3, 4) + cblas_dgemm(i, 2, 3, 4, 5, 6, 7, 8).z + dgetrf_(&i, &i) + dgemm(i);
    }
    printf("%.1f %d %s\n", sum, sgemm_, zgemm_ ? "zgemm" : "no zgemm");
    return 0;
}
#else
int sgemm_ = 5;

double dgemm_(int count, double a, double b, double c, float d)
{
    return count + a + 2 * b + 3 * c + 4 * d + sgemm_++;
}

struct triple cblas_dgemm(long a, long b, long c, long d, long e, long f, long g, long double h)
{
    return (struct triple){0, 0, (double)(a + b + c + d + e + f + g * h)};
}

int dgetrf_(int *a, int *b)
{
    return *a + *b;
}

long dgemm(long n)
{
    return 3 * n;
}
#endif
