/* What stands behind a stub. All of it is made on first use, shared without locks, and never freed. */
#ifndef MEASURE_SOURCES_BLAS_TARGETS_H
#define MEASURE_SOURCES_BLAS_TARGETS_H

#include "measure/sources/blas/arguments.h"
#include "measure/sources/blas/library.h"
#include "measure/sources/sites/sites.h"

/* A function at one number of threads. Its sites are the regions. */
struct blas_variant {
    struct site_type type;
    int threads;
    char threads_text[12];
    struct blas_variant *next;
};

/* One real function. */
struct blas_target {
    bool is_routine;  /* and not a namesake, as far as is known yet */
    bool totals_only; /* as POMP_Keeps_totals_only */
    int trials_left;  /* calls that may still prove it */
    struct blas_variant *variants;
    struct argument_plan plan;
    struct blas_library library;
    const void *function;
    const char *name;
    struct blas_target *next;
};

/* The state of a stub. Its sites have the real function, and as their data its target, or NULL for "do not measure". */
struct blas_stub {
    struct site_type type;
    struct blas_spelling spelling;
    void *bound;
    struct blas_target *targets;
    char name[8];
};

/* NULL when out of memory, as is the next. */
__attribute__((cold)) struct blas_stub *stub_create(const struct call_frame *frame);

/* The variant for the library's present number of threads. */
struct blas_variant *target_variant(struct blas_target *target);

/* Whether this call shows a function of unknown origin to be the routine. */
__attribute__((cold)) bool target_prove(struct blas_target *target, const struct call_frame *frame);

#endif
