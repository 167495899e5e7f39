/* The table of what the instructions of the hottest loops show. Not thread-safe. */
#ifndef MEASURE_ANALYSIS_INSTRUCTIONS_HOT_LOOPS_H
#define MEASURE_ANALYSIS_INSTRUCTIONS_HOT_LOOPS_H

#include "measure/analysis/instructions/sampled_loops.h"

GArray *hot_loops_new(void);

/* Adds one process's sampled_loops. */
void hot_loops_add(GArray *rows, const struct observations *observations, const GPtrArray *loops);

/* Once all processes are added: puts the hottest first, and sets each region's `hot_lanes`. */
void hot_loops_settle(GArray *rows, struct model *model);

/* `sampled_s` is all the sampled time. */
void hot_loops_report(const GArray *rows, struct model *model, double sampled_s);

#endif
