/* What a line of the user's source writes to. Thread-safe. */
#ifndef MEASURE_ANALYSIS_OPENMP_ASSIGNMENT_H
#define MEASURE_ANALYSIS_OPENMP_ASSIGNMENT_H

#include <stdbool.h>

/* The variable that the line assigns or updates, up to its first subscript: "grid->sums" of "grid->sums[t].x += 1;".
 * NULL if there is none, or more than one. The caller frees it. */
char *assigned_variable(const char *line);

/* Whether the line gives a whole scalar a computed value that does not depend on its old one. A constant is a flag. */
bool replaces_scalar(const char *line);

/* Whether an atomic statement adds to a value and does not use the result, so that a private copy would serve as well.
 * The line may be that of an atomic directive. */
bool only_accumulates(const char *line_before, const char *line);

#endif
