/* The global definitions of an OTF2 archive: gathered while its events are written, and written after them.
 * A location's number is its thread's in the trace walk. Belongs to one thread. */
#ifndef MEASURE_REPORTS_OTF2_DEFINITIONS_H
#define MEASURE_REPORTS_OTF2_DEFINITIONS_H

#include "measure/analysis/trace/walk.h"

#include <otf2/otf2.h>

struct otf2_definitions {
    struct model *model;
    const struct trace_walk *walk;
    uint64_t *event_counts; /* by location */
    uint64_t end_ns;
    bool has_counters;
    GPtrArray *teams; /* GBytes of uint64_t locations; a team's position is its communicator */
    GHashTable *team_numbers;
    GHashTable *mpi_numbers; /* by position, for the teams that are MPI communicators and list processes */
};

void otf2_definitions_init(struct otf2_definitions *definitions, struct model *model, const struct trace_walk *walk);
void otf2_definitions_clear(struct otf2_definitions *definitions);

/* Each region of the model has two: itself, and its implicit barrier. */
static inline OTF2_RegionRef otf2_region(const struct region *region, bool barrier)
{
    return 2 * region->index + barrier;
}

/* The communicator of the team with these locations as members. */
OTF2_CommRef otf2_team(struct otf2_definitions *definitions, const uint64_t *locations, uint32_t count);

/* A new communicator for one of MPI's, whose members are still to be put into `teams`. */
OTF2_CommRef otf2_communicator(struct otf2_definitions *definitions, uint32_t number);

/* The counters of each source are a metric class, with the source's position as its number. */
void otf2_definitions_write(const struct otf2_definitions *definitions, OTF2_Archive *archive);

#endif
