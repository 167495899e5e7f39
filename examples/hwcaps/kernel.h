#ifndef KERNEL_H
#define KERNEL_H

/* As in BLAS, for "N" and "N" only. */
void dgemm_(const char *transa, const char *transb, const int *m, const int *n, const int *k, const double *alpha,
            const double *a, const int *lda, const double *b, const int *ldb, const double *beta, double *c,
            const int *ldc);

#endif
