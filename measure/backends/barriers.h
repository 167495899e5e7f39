/* Finding out who made the others wait, with no synchronisation of our own.
 * After a long stretch between barriers, each thread leaves its name on the team as it arrives; whoever finds its own
 * name there after the barrier came last, and charges what it ran in that stretch. */
#ifndef MEASURE_BACKENDS_BARRIERS_H
#define MEASURE_BACKENDS_BARRIERS_H

#include "measure/runtime/clock.h"
#include "measure/runtime/location.h"

/* Slow paths. */
void barrier_note_cause(struct location *location, struct node *node, uint64_t ticks);
void barrier_arrive_after_long(struct location *location);
void barrier_release_after_long(struct location *location, uint64_t last_interval);
void barrier_join_after_long(struct location *location, uint64_t last_interval);

INLINE void barrier_note_if_long(struct location *location, struct node *node, uint64_t ticks)
{
    if (unlikely(ticks >= clock_spans.microsecond)) {
        barrier_note_cause(location, node, ticks);
    }
}

INLINE void barrier_start_stretch(struct location *location)
{
    location->stretch.start = location->stored.last_ticks;
    location->stretch.cause_count = 0;
    location->stretch.barrier = NULL;
}

/* At the barrier of the top frame. The clock has just been read. */
INLINE void barrier_arrive(struct location *location)
{
    if (unlikely(location->stored.last_ticks - location->stretch.start > clock_spans.long_stretch)) {
        barrier_arrive_after_long(location);
    }
}

INLINE void barrier_release(struct location *location, uint64_t last_interval)
{
    if (unlikely(location->stretch.barrier)) {
        barrier_release_after_long(location, last_interval);
    }
    barrier_start_stretch(location);
}

#endif
