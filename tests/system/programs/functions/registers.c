/* Passes and returns values in every class of register, and keeps others alive across calls. */
#include <complex.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define CALLED __attribute__((noinline))

#if defined(__AVX512F__)
enum { LANES = 8 };
#elif defined(__AVX__)
enum { LANES = 4 };
#else
enum { LANES = 2 };
#endif
typedef double vector __attribute__((vector_size(LANES * sizeof(double))));

struct pair {
    long whole;
    double real;
};
struct large {
    long items[9];
};

volatile long seed = 3;

CALLED long integers(long a, long b, long c, long d, long e, long f, long g, long h)
{
    return a + 2 * b + 3 * c + 5 * d + 7 * e + 11 * f + 13 * g + 17 * h;
}

CALLED double reals(double a, double b, double c, double d, double e, double f, double g, double h, double i)
{
    printf("%g ", a);
    return a + 2 * b + 3 * c + 5 * d + 7 * e + 11 * f + 13 * g + 17 * h + 19 * i;
}

CALLED double variadic(int count, ...)
{
    va_list list;
    va_start(list, count);
    double sum = 0;
    while (count--) {
        sum = 2 * sum + va_arg(list, double);
    }
    va_end(list);
    return sum;
}

CALLED vector vectors(vector a, vector b, vector c, vector d, vector e, vector f, vector g, vector h)
{
    printf("%g ", h[LANES - 1]);
    return a + b * c - d * e + f * g + h;
}

CALLED __int128 wide(__int128 a)
{
    return a * a * seed;
}

CALLED struct pair mixed(struct pair p)
{
    return (struct pair){p.whole * seed, p.real / 4};
}

CALLED struct large in_memory(struct large l)
{
    l.items[8] += l.items[0] * seed;
    return l;
}

CALLED double complex rotate(double complex z)
{
    return z * I + seed;
}

CALLED long double complex extended(long double x)
{
    return x / 3 + I * (x / 7);
}

CALLED int keeps_errno(void)
{
    return errno++ + (int)seed;
}

/* GCC knows which registers this leaves alone, and its caller uses them. */
CALLED static long leaf(long x)
{
    return x * seed + 1;
}

CALLED static double across_calls(long n, vector v)
{
    vector a = v, b = v * 2, c = v * 3, d = v * 4, e = v * 5, f = v * 6, g = v * 7, h = v * 8, i = v * 9, j = v * 10;
    vector k = v * 11, l = v * 12, m = v * 13, o = v * 14, p = v * 15, q = v * 16, r = v * 17, s = v * 18;
    long t = n, u = n + 1, w = n + 2, x = n + 3, y = n + 4, z = n + 5, aa = n + 6, bb = n + 7, cc = n + 8, dd = n + 9;
    while (n--) {
        t += leaf(n), u ^= t, w += u, x ^= w, y += x, z ^= y, aa += z, bb ^= aa, cc += bb, dd ^= cc;
        a += s, b += a, c += b, d += c, e += d, f += e, g += f, h += g, i += h;
        j += i, k += j, l += k, m += l, o += m, p += o, q += p, r += q, s -= r;
    }
    return s[0] + s[LANES - 1] + (double)(t + u + w + x + y + z + aa + bb + cc + dd);
}

CALLED long fibonacci(long n)
{
    long sum = n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    __asm__ volatile("" : "+r"(sum));
    return sum;
}

static void call_all(void)
{
    long n = seed;
    double x = (double)n;
    vector v;
    for (int lane = 0; lane < LANES; lane++) {
        v[lane] = x + lane;
    }
    printf("%ld\n", integers(n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7));
    printf("%g\n", reals(x, x + 1, x + 2, x + 3, x + 4, x + 5, x + 6, x + 7, x + 8));
    printf("%g\n", variadic(3, x, x + 1, x + 2));
    vector result = vectors(v, v + 1, v + 2, v + 3, v + 4, v + 5, v + 6, v + 7);
    printf("%g %g\n", result[0], result[LANES - 1]);
    printf("%ld\n", (long)(wide((__int128)n << 40) >> 64));
    struct pair pair = mixed((struct pair){n, x});
    printf("%ld %g\n", pair.whole, pair.real);
    printf("%ld\n", in_memory((struct large){{n, [8] = 5}}).items[8]);
    double complex z = rotate(x + 2 * I);
    long double complex e = extended(x);
    printf("%g %g %.19Lg %.19Lg\n", creal(z), cimag(z), creall(e), cimagl(e));
    errno = 7;
    int kept = keeps_errno();
    printf("%d %d\n", kept, errno);
    printf("%.17g\n", across_calls(n + 2, v));
    printf("%ld\n", fibonacci(n + 7));
}

int main(int argc, char **argv)
{
    for (int rounds = argc > 1 ? atoi(argv[1]) : 1; rounds > 0; rounds--) {
        call_all();
    }
    return 0;
}
