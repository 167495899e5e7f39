/* Stubs for functions whose address is known already. Thread-safe. */
#ifndef MEASURE_SOURCES_BLAS_INTERPOSER_THUNKS_H
#define MEASURE_SOURCES_BLAS_INTERPOSER_THUNKS_H

#include <stdbool.h>

/* A stub that measures `address` as the routine `symbol`. NULL or a variable comes back as it is. */
void *thunk_for(const char *symbol, void *address);

/* Whether an address lies in this library. */
bool is_ours(const void *address);

#endif
