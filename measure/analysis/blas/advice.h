/* The findings on BLAS calls. Not thread-safe. */
#ifndef MEASURE_ANALYSIS_BLAS_ADVICE_H
#define MEASURE_ANALYSIS_BLAS_ADVICE_H

#include "measure/analysis/blas/diagnosis.h"

void blas_advise(struct model *model, const struct blas_calls *calls, const struct blas_setting *setting);

#endif
