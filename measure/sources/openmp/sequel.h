/* What follows a `single` construct. No runtime says in time whether a barrier belongs to it, but the code that the
 * other threads run in the meantime shows it. Thread-safe. */
#ifndef MEASURE_SOURCES_OPENMP_SEQUEL_H
#define MEASURE_SOURCES_OPENMP_SEQUEL_H

#define BARRIER_ENTRIES "GOMP_barrier __kmpc_barrier __kmpc_cancel_barrier __kmpc_copyprivate"

enum sequel { SEQUEL_BARRIER, SEQUEL_RETURN, SEQUEL_OTHER };

struct single_layout {
    enum sequel sequel; /* SEQUEL_BARRIER when the code is not understood */
    const void *body;   /* its first instruction, or NULL */
};

/* Takes the address after the call that opens the construct. */
struct single_layout single_layout_after(const unsigned char *code);

#endif
