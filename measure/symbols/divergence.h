/* Whether the threads of a team all do the same at an instruction, as the text that is saved with its names. */
#ifndef MEASURE_SYMBOLS_DIVERGENCE_H
#define MEASURE_SYMBOLS_DIVERGENCE_H

#include "measure/format/reader.h"
#include "measure/symbols/binary.h"

#define MAY_DIVERGE "differs"
#define ALIKE_IN_TEAM "alike"     /* in the outlined body of a region */
#define ALIKE_IN_CALLEE "follows" /* if they all did the same at the call of this function */
#define ALIKE_AFTER_JUMP "jumped" /* the same, and the regions that end in a jump to this function did */
#define ALIKE_IN_TASK "task"      /* in the body of a task that they all create alike */

/* For a call, the answer holds for its arguments too. NULL as for flow_graph_at. The caller frees the text. */
char *divergence_describe(struct binary *binary, uint64_t offset);

/* Whether an answer holds only if the caller's does. */
bool divergence_follows_caller(const char *text);

/* The node of the parallel region, if a node's code is in that or one of its tasks, and in no other construct that
 * hands out work. Otherwise STORED_NONE, and divergence does not matter. */
uint32_t divergence_team_of(const struct stored_process *process, uint32_t node);

/* The frame of a stack at which to ask first: the innermost, or the caller of a mathematical function. Other libraries'
 * work, such as memset's, is often on a thread's own copy of the data. */
const struct stored_frame *divergence_first_frame(const struct stored_frame *frame);

#endif
