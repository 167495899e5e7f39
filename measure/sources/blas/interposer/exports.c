/* The routines under every name that is not bare. Each finds its real function from its caller. */
#include "measure/sources/blas/library.h"
#include "measure/sources/blas/routines.h"
#include "measure/sources/sites/entry.h"
#include "pomp/pomp.h"

#include <stddef.h>

#define EXPORT(name) EXPORTED_STUB(name, "pomp_blas_entry")
#define BLAS_ROUTINE(stem, precisions, c_prefix, ...) BLAS_SPELLINGS(EXPORT, stem, precisions, c_prefix)
#include "measure/sources/blas/routines.def"

/* Tells this library from a BLAS. */
POMP_API const char POMP_Blas_interposer = 1;

void *library_linked_symbol(const char *name)
{
    (void)name;
    return NULL;
}
