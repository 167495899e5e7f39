/* Whether what a call reaches can tell one thread from another. For one thread at a time. */
#ifndef MEASURE_SYMBOLS_CALLEES_H
#define MEASURE_SYMBOLS_CALLEES_H

#include "measure/symbols/flow_graph.h"

enum callee_kind {
    CALLEE_OPAQUE,        /* may give each thread something else, or take a lock */
    CALLEE_POINTER,       /* through a pointer: it may give each thread something else, but is taken for no lock */
    CALLEE_PURE,          /* does the same for all threads that pass it the same */
    CALLEE_TASK,          /* the same, and it creates a task */
    CALLEE_INERT,         /* its arguments have no bearing on the program */
    CALLEE_BARRIER,       /* the same, and threads see the same memory after it */
    CALLEE_CLOCK,         /* only returns the time */
    CALLEE_THREAD_NUMBER, /* only returns that */
    CALLEE_SCHEDULER,     /* the same, and stores the thread's share of a loop where its arguments point */
};

struct callee {
    enum callee_kind kind;
    const struct flow_graph *graph; /* NULL for a function of another module, or an unknown one */
    uint64_t unread;                /* registers that it is known not to read */
};

#define THREAD_NUMBER_ROUTINE "omp_get_thread_num"

/* Both are for a call, or a jump out of its function. The name is the linker's, or NULL. */
struct callee callee_of(struct binary *binary, const struct placed_effect *call);
const char *callee_name(struct binary *binary, const struct placed_effect *call);

#endif
