/* A seeded sequence of events, written by the real back end in a child process. */
#ifndef TESTS_UNIT_FORMAT_RANDOM_RUN_H
#define TESTS_UNIT_FORMAT_RANDOM_RUN_H

#include "measure/format/reader.h"

enum { RANDOM_REGIONS = 12 };

struct random_run {
    char *profile;
    uint64_t visits[RANDOM_REGIONS]; /* by a region's line */
};

/* Runs a function in a child process, and gives the path of the profile that it left. */
char *profile_of_child(void (*program)(void *), void *argument);

/* With `disorder`, some closing events are left out, and some come without an opening one. */
struct random_run random_run_make(uint64_t seed, int steps, bool disorder);
void random_run_remove(struct random_run *run);

/* Reads a whole trace, if there is one; returns whether times never fall and visits nest, and counts those. */
bool trace_is_orderly(const struct stored_process *process, uint64_t *visits);

#endif
