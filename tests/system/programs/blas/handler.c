/* An invalid call reaches the program's own error handler, which leaves by longjmp. Later calls are valid. */
#include <setjmp.h>
#include <stdio.h>

void dgemm_(char *, char *, int *, int *, int *, double *, double *, int *, double *, int *, double *, double *, int *,
            size_t, size_t);

static jmp_buf escape;

void xerbla_(const char *routine, const int *argument, size_t length)
{
    printf("%.*s %d\n", length < 5 ? (int)length : 5, routine, *argument);
    longjmp(escape, 1);
}

__attribute__((noinline)) static void multiply(int m, int depth)
{
    volatile char deeper[512] = {0};
    int n = 1;
    double x = 1, y = 0;
    if (depth) {
        multiply(m, depth - 1);
    } else {
        dgemm_("N", "N", &m, &n, &n, &x, &x, &n, &x, &n, &x, &y, &n, 1, 1);
    }
    (void)deeper[0];
}

int main(void)
{
    if (!setjmp(escape)) {
        multiply(-1, 0);
    }
    multiply(1, 3);
    multiply(1, 0);
    return 0;
}
