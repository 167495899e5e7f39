/* A DGEMM for C = alpha A B + beta C, written so that the compiler can use whatever vectors it is allowed. */
#include "kernel.h"

#include <stddef.h>

enum { ROWS = 8, COLUMNS = 4 };

/* The sums of one block of C stay in registers. */
static inline void multiply_block(int rows, int columns, int k, double alpha, const double *a, ptrdiff_t lda,
                                  const double *b, ptrdiff_t ldb, double beta, double *c, ptrdiff_t ldc)
{
    double sums[COLUMNS][ROWS] = {{0}};
    for (int l = 0; l < k; l++) {
        for (int j = 0; j < columns; j++) {
            for (int i = 0; i < rows; i++) {
                sums[j][i] += a[l * lda + i] * b[j * ldb + l];
            }
        }
    }
    for (int j = 0; j < columns; j++) {
        for (int i = 0; i < rows; i++) {
            c[j * ldc + i] = alpha * sums[j][i] + (beta == 0 ? 0 : beta * c[j * ldc + i]);
        }
    }
}

void dgemm_(const char *transa, const char *transb, const int *m, const int *n, const int *k, const double *alpha,
            const double *a, const int *lda, const double *b, const int *ldb, const double *beta, double *c,
            const int *ldc)
{
    (void)transa, (void)transb;
    for (int j = 0; j < *n; j += COLUMNS) {
        for (int i = 0; i < *m; i += ROWS) {
            int rows = *m - i < ROWS ? *m - i : ROWS, columns = *n - j < COLUMNS ? *n - j : COLUMNS;
            const double *b_block = b + (ptrdiff_t)j * *ldb;
            double *c_block = c + (ptrdiff_t)j * *ldc + i;
            if (rows == ROWS && columns == COLUMNS) {
                multiply_block(ROWS, COLUMNS, *k, *alpha, a + i, *lda, b_block, *ldb, *beta, c_block, *ldc);
            } else {
                multiply_block(rows, columns, *k, *alpha, a + i, *lda, b_block, *ldb, *beta, c_block, *ldc);
            }
        }
    }
}
