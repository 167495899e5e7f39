/* What stubs that are linked in know without the loader, which a static program does not have. */
#include "measure/sources/blas/library.h"
#include "measure/sources/sites/real.h"

#include <string.h>

/* What library.c asks for, beside the vendors' markers. */
#define OTHER_SYMBOLS(each)                                                                                            \
    each(lsame_) each(xerbla_) each(ilaenv_) each(openblas_get_parallel) each(exec_blas) each(exec_blas_async)         \
        each(omp_in_parallel) each(omp_get_max_threads)

#define DECLARE(name) extern __attribute__((weak, visibility("default"))) char linked_##name[] __asm__(#name);
#define BLAS_VENDOR(name, marker, ...) DECLARE(marker)
#include "measure/sources/blas/vendors.def"
#undef BLAS_VENDOR
OTHER_SYMBOLS(DECLARE)

void *library_linked_symbol(const char *name)
{
    static const struct {
        const char *name;
        void *address;
    } symbols[] = {
#define ROW(name) {#name, linked_##name},
#define BLAS_VENDOR(name, marker, ...) ROW(marker)
#include "measure/sources/blas/vendors.def"
        OTHER_SYMBOLS(ROW)};
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++) {
        if (strcmp(symbols[i].name, name) == 0) {
            return symbols[i].address;
        }
    }
    return NULL;
}

/* These stubs are bound by the linker. Defining this keeps dlopen, and its warning, out of static links. */
void *real_function(const void *caller, const char *symbol)
{
    (void)caller, (void)symbol;
    return NULL;
}
