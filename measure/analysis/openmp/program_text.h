/* All the source of a program that can be found: that of its executable and of the user's libraries. Not thread-safe.
 */
#ifndef MEASURE_ANALYSIS_OPENMP_PROGRAM_TEXT_H
#define MEASURE_ANALYSIS_OPENMP_PROGRAM_TEXT_H

#include "measure/analysis/openmp/source.h"

struct program_text {
    GPtrArray *sources;       /* struct source, of the model */
    GPtrArray *unread_askers; /* names of functions that call omp_get_thread_num and may not be in those */
    bool lacks_binary;
    bool lacks_files;
};

struct program_text program_text_read(const struct model *model);
void program_text_clear(struct program_text *text);

#endif
