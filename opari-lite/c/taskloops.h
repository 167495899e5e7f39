/* The tasks of a taskloop can be seen only from inside its body, once for each iteration. That is done where an
 * iteration is long enough to bear it, and is not what the compiler would vectorise. One thread at a time. */
#ifndef OPARI_C_TASKLOOPS_H
#define OPARI_C_TASKLOOPS_H

#include "opari-lite/c/functions.h"
#include "opari-lite/c/sites.h"

/* Sets `long_iterations`. */
void find_long_taskloops(struct functions *functions, GPtrArray *sites);

#endif
