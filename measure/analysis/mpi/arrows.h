/* The messages that a timeline draws: all, or as many as it can take, evenly spread. Not thread-safe. */
#ifndef MEASURE_ANALYSIS_MPI_ARROWS_H
#define MEASURE_ANALYSIS_MPI_ARROWS_H

#include "measure/analysis/mpi/matching.h"

struct arrows {
    GArray *kept;
    uint64_t count;
    unsigned halvings;
};

struct arrows arrows_new(void);
void arrows_add(struct arrows *arrows, const struct mpi_message *message);

/* Adds the table "messages", and frees the rest. */
void arrows_finish(struct arrows *arrows, struct model *model);

#endif
