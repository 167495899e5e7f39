/* Whether a program may depend on which thread runs which iteration of a loop. Not thread-safe. */
#ifndef MEASURE_ANALYSIS_OPENMP_LOOP_SAFETY_H
#define MEASURE_ANALYSIS_OPENMP_LOOP_SAFETY_H

#include "measure/analysis/findings/findings.h"

/* Why the loop's schedule must stay, as words that can follow a colon, or NULL. The same holds for the size of its
 * team. `loop` may also be the parallel region of a combined construct. */
const char *loop_mapping_reliance(const struct model *model, const struct region *loop);

/* For advice that gives iterations to other threads, on a loop without a known reliance. If one could hide, this says
 * so in the advice and returns true: there must then be no patch. */
bool advise_mapping_condition(struct finding *finding);

#endif
