/* The CTC string of a region. The caller frees it with g_free; one thread at a time for each unit. */
#ifndef OPARI_REWRITE_CONTEXT_H
#define OPARI_REWRITE_CONTEXT_H

#include "opari-lite/source/unit.h"
#include "pomp/kinds.h"

/* Where a region stands in the user's source. A line of 0 means the same as the one before. */
struct extent {
    const char *file, *function;        /* the second may be NULL */
    long first_line, last_line;         /* of the opening directive */
    long end_first_line, end_last_line; /* of the END directive, or the last line of the body */
};

/* The keys are those of docs/internals/interface.md; a NULL or false one is left out. */
struct context {
    enum pomp_kind kind;
    struct extent extent;
    const char *name, *directive, *schedule;
    bool has_nowait, combined, ends_team, hidden_barrier, hidden_tasks;
    long tunable_id;
};

char *context_string(struct unit *unit, const struct context *context);

#endif
