/* Stubs for the linker's --wrap. The build makes one archive member for each row of the table, so that a link
 * takes in only what it calls. */
#ifndef MEASURE_SOURCES_BLAS_LINKED_STUBS_H
#define MEASURE_SOURCES_BLAS_LINKED_STUBS_H

#include "measure/sources/blas/entry.h"
#include "measure/sources/blas/routines.h"

/* The reference is weak, because only some of a member's names are wrapped. */
#define WRAP(name)                                                                                                     \
    BLAS_STUB("__wrap_" #name, #name, ASM_SET_BOUND("__real_" #name))                                                  \
    __asm__(".hidden __wrap_" #name "\n.weak __real_" #name "\n");

#define WRAP_ROUTINE(name, capitals, c_prefix)                                                                         \
    BLAS_DECORATED(WRAP, name, c_prefix) WRAP(name) WRAP(name##_64) WRAP(capitals) WRAP(capitals##_64)

#endif
