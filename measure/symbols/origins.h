/* What a binary was made of. Each function adds strings that the array must free. For one thread at a time. */
#ifndef MEASURE_SYMBOLS_ORIGINS_H
#define MEASURE_SYMBOLS_ORIGINS_H

#include "measure/symbols/binary.h"

/* The paths of the sources and headers that its debug information names. */
void binary_add_source_files(struct binary *binary, GPtrArray *files);

/* The paths of the libraries that it needs, if they lie in its run path, beside it, or in a list of folders with colons
 * between them. */
void binary_add_libraries(const struct binary *binary, const char *path, const char *folders, GPtrArray *libraries);

/* The names of the functions that call omp_get_thread_num, unless they are a construct's body, or were compiled from a
 * file that `is_known` admits. "" stands for those of a stripped binary. */
void binary_add_thread_number_callers(struct binary *binary, bool (*is_known)(const char *file, void *data), void *data,
                                      GPtrArray *names);

#endif
