/* Ways to waste time with dgemm, chosen by argv[1]; argv[2] scales the work. Prints the seconds taken.
 * Most repairs are a change of library or of its settings; the others are here. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *, const double *,
            const int *, const double *, const int *, const double *, double *, const int *, size_t, size_t);

enum { MOST = 800, TINY = 4, BATCH = 64, SLOTS = 64 };

static double *a, *c;

static void multiply(int n, const double *factor, double *product)
{
    const double one = 1, zero = 0;
    dgemm_("N", "N", &n, &n, &n, &one, factor, &n, factor, &n, &zero, product, &n, 1, 1);
}

__attribute__((noinline)) static void multiply_tiny(const double *restrict factor, double *restrict product)
{
    for (int j = 0; j < TINY; j++) {
        double column[TINY] = {0};
        for (int l = 0; l < TINY; l++) {
#pragma omp simd
            for (int i = 0; i < TINY; i++) {
                column[i] += factor[l * TINY + i] * factor[j * TINY + l];
            }
        }
        memcpy(product + j * TINY, column, sizeof column);
    }
}

static void series(int n, int count)
{
    for (int i = 0; i < count; i++) {
        multiply(n, a, c);
    }
}

static void in_team(int n, int count)
{
#pragma omp parallel for
    for (int i = 0; i < count; i++) {
        multiply(n, a, c + (size_t)omp_get_thread_num() % SLOTS * n * n);
    }
}

static void fill(int count)
{
#pragma omp parallel for
    for (int i = 0; i < count; i++) {
        a[i] = 1.0 / (i % 7 + 1);
    }
}

static void run(const char *fault, int scale)
{
    if (!strcmp(fault, "large")) {
        series(MOST, scale);
    } else if (!strcmp(fault, "medium")) {
        series(300, scale);
    } else if (!strcmp(fault, "small")) {
        series(48, 1000 * scale);
    } else if (!strcmp(fault, "small-repaired")) {
        in_team(48, 1000 * scale);
    } else if (!strcmp(fault, "nested")) {
        in_team(128, 100 * scale);
    } else if (!strcmp(fault, "alternating")) {
        for (int i = 0; i < 10 * scale; i++) {
            fill(300 * 300);
            multiply(300, a, c);
        }
    } else {
        int is_repaired = strcmp(fault, "tiny") != 0;
        for (int i = 0; i < 100000 * scale; i++) {
            int at = i % BATCH * TINY * TINY;
            is_repaired ? multiply_tiny(a + at, c + at) : multiply(TINY, a + at, c + at);
        }
    }
}

int main(int argc, char **argv)
{
    a = calloc(MOST * MOST, sizeof *a);
    c = calloc(2 * MOST * MOST, sizeof *c);
    if (argc != 3 || !a || !c) {
        return 2;
    }
    fill(MOST * MOST);
    double start = omp_get_wtime();
    run(argv[1], atoi(argv[2]));
    printf("%f\n", omp_get_wtime() - start);
    return 0;
}
