/* What to do about a loop whose threads end at different times. Not thread-safe. */
#ifndef MEASURE_ANALYSIS_OPENMP_SCHEDULE_ADVICE_H
#define MEASURE_ANALYSIS_OPENMP_SCHEDULE_ADVICE_H

#include "measure/analysis/findings/findings.h"

struct pass_work {
    double passes;
    double mean_s, wait_s; /* of the average thread in one pass */
    double most_s;         /* of the busiest thread */
    uint32_t busiest;
    bool is_steady; /* the same thread is the slowest in most passes */
    bool has_starved_thread;
};

/* `path` is the loop, or a binary's parallel region, which may hide one. */
void advise_on_schedule(struct finding *finding, const struct path *path, struct pass_work work);

#endif
