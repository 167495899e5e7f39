/* Divides serial time by the code that ran. Phases in which the same code ran become one stretch. Time in an
 * interpreter or an installed library gets a stretch of its own, and start-up gets none. Times are summed over
 * processes. Not thread-safe. */
#ifndef MEASURE_ANALYSIS_SAMPLES_STRETCHES_H
#define MEASURE_ANALYSIS_SAMPLES_STRETCHES_H

#include "measure/analysis/samples/samples.h"

struct stretch {
    enum code_origin origin;
    const char *name; /* of the function that stands out, or of the library or interpreter; or NULL */
    double seconds, blocked_s, without_cpu_s, sampled_s;
    uint64_t sample_count;
    GArray *lines; /* struct hot_line, without regions */

    /* Of the user's code: its longest phases, which came before a parallel region or after the last one. */
    const struct region *beside;
    bool is_last;
    uint64_t phases;
    double beside_s;
    double barriers_s; /* what sharing would cost, of phases that are too short for a region of their own */
};

struct stretches {
    const struct samples *samples;
    GHashTable *lines; /* from the region that follows, or NULL, to an array of serial lines */
    GPtrArray *all;    /* struct stretch */
    double start_up_s;
};

/* In PHASE_DETECT. */
struct stretches stretches_new(const struct model *model);
void stretches_clear(struct stretches *stretches);

/* Adds the phases that end at a region, or with NULL at the end of the run. `beside` is that region or the last one.
 * Phases with `barriers_s` count only if one function stands out in them. */
void stretches_add(struct stretches *stretches, const struct region *next_parallel, const struct region *beside,
                   double seconds, uint64_t phases, double barriers_s);

#endif
