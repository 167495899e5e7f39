/* Which run this process belongs to, and which folder it writes into. Needs only libc and pomp/settings, so that a
 * launcher can use it too. Call experiment_join once, before there are threads. */
#ifndef MEASURE_RUNTIME_EXPERIMENT_H
#define MEASURE_RUNTIME_EXPERIMENT_H

#include "measure/runtime/job.h"

#include <stddef.h>

/* Joins the run named by POMP_RUN, or begins one and sets that variable for child processes. The ranks of
 * a job all begin the same one. Creates nothing. */
void experiment_join(const char *program);

/* Absolute. */
const char *experiment_folder(void);

uint64_t experiment_run(void);

const struct job *experiment_job(void);

/* The path, without a suffix, of the profile of the run's first process; in a job, of this rank's first. */
void experiment_stem(char *stem, size_t size);

/* For a rank, once the folder exists. Returns true in one process of the job. */
bool experiment_mark_job(void);

#endif
