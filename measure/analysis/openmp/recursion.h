/* Whether tasks make further tasks at the same directive. Not thread-safe. */
#ifndef MEASURE_ANALYSIS_OPENMP_RECURSION_H
#define MEASURE_ANALYSIS_OPENMP_RECURSION_H

#include "measure/analysis/model/model.h"

bool task_is_recursive(const struct model *model, const struct region *task);

#endif
