/* Which code may learn the number of the thread that runs it. The source must tell: a compiler and the instrumentor
 * call omp_get_thread_num too, and their calls are merged with the user's. Not thread-safe. */
#ifndef MEASURE_ANALYSIS_OPENMP_THREAD_NUMBER_H
#define MEASURE_ANALYSIS_OPENMP_THREAD_NUMBER_H

#include "measure/analysis/openmp/program_text.h"

struct thread_number_uses;

struct thread_number_uses *thread_number_uses_new(const struct program_text *text);
void thread_number_uses_free(struct thread_number_uses *uses);

/* They are found once, and belong to the model. */
const struct thread_number_uses *thread_number_uses_of(const struct model *model);

/* Whether these lines get the number: themselves, through macros and functions, or from an array that keeps it. */
bool thread_number_is_used(const struct thread_number_uses *uses, const struct source *source, uint32_t first,
                           uint32_t last);

/* Why any other code may get it too, as words that can follow "since"; or NULL. */
const char *thread_number_doubt(const struct thread_number_uses *uses);

#endif
