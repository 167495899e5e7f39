/* What the source says of the loop below a directive. Thread-safe. */
#ifndef MEASURE_ANALYSIS_OPENMP_LOOP_HEADER_H
#define MEASURE_ANALYSIS_OPENMP_LOOP_HEADER_H

#include "measure/analysis/openmp/source.h"

enum inner_loop { INNER_LOOP_UNKNOWN, INNER_LOOP_NONE, INNER_LOOP_COLLAPSIBLE };

struct loop_header {
    /* About the number of iterations, as an expression without side effects that a clause may repeat; or NULL. */
    char *size;
    bool starts_low; /* `size` is the upper bound alone, so it is no difference that could fall below zero */
    uint64_t trips;  /* if both bounds are plain numbers; otherwise 0 */
    /* Collapsible: the body is one loop, whose bounds do not use this loop's variable. It may still carry values. */
    enum inner_loop inner;
    bool has_several_loops;  /* its body has more than one loop */
    bool follows_outer_loop; /* its subscripts, or its row's start, use the variable of a plain loop around the
                                directive */
};

struct loop_header loop_header_read(const struct source *source, uint32_t directive_line);
void loop_header_clear(struct loop_header *header);
typedef struct loop_header LoopHeader;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LoopHeader, loop_header_clear)

/* Whether no bound of the first `depth` loops below a directive uses the variable of a loop before it. */
bool loop_nest_is_rectangular(const struct source *source, uint32_t directive_line, uint64_t depth);

#endif
