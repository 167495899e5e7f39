/* Calls the routine argv[1] in each library that follows, with sizes 1, 2, and so on, and unloads each again. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

typedef void gemm(char *, char *, long *, long *, long *, double *, double *, long *, double *, long *, double *,
                  double *, long *, size_t, size_t);

int main(int argc, char **argv)
{
    void *absent = dlsym(RTLD_DEFAULT, argv[1]);
    printf("%s, %s\n", absent ? "found" : "absent", dlerror() ? "error" : "no error");
    printf("%s\n", dlsym(RTLD_NEXT, "puts") == (void *)puts ? "next is right" : "next is wrong");
    for (long n = 1; n + 1 < argc; n++) {
        void *library = dlopen(argv[n + 1], RTLD_NOW | RTLD_LOCAL);
        gemm *routine = library ? (gemm *)dlsym(library, argv[1]) : NULL;
        if (!routine || dlerror()) {
            return 1;
        }
        double a[64] = {3}, c[64], one = 1, zero = 0;
        routine("N", "N", &n, &n, &n, &one, a, &n, a, &n, &zero, c, &n, 1, 1);
        printf("%g\n", c[0]);
        dlclose(library);
    }
    return 0;
}
