/* Which run this process belongs to, and which folder it writes into. Needs only libc and pomp/settings, so that a
 * launcher can use it too. Call experiment_join once, before there are threads. */
#ifndef MEASURE_RUNTIME_EXPERIMENT_H
#define MEASURE_RUNTIME_EXPERIMENT_H

#include <stdint.h>

/* Joins the run named by POMP_RUN, or begins one and sets that variable for child processes. Creates nothing. */
void experiment_join(const char *program);

/* Absolute. */
const char *experiment_folder(void);

uint64_t experiment_run(void);

#endif
