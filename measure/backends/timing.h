/* Charging time. A thread is always in one place, the `self` or `wait` of a node, and each clock read charges the
 * time since the read before. So times are exclusive, add up to the thread's life, and are valid at every instant.
 *
 * Thin nodes, whose visits are short and frequent, read no clock: their time first goes to the nearest timed node.
 * A random sample of their intervals is timed, and moves its weighted length back. An interval too long to be left
 * to chance is caught because the kernel's tick passes during it. docs/architecture.md has the reasoning. */
#ifndef MEASURE_BACKENDS_TIMING_H
#define MEASURE_BACKENDS_TIMING_H

#include "measure/runtime/clock.h"
#include "measure/runtime/location.h"

void timing_read_settings(void);

/* Whether the user wants every visit timed, whatever it costs. */
bool timing_is_exact(void);

/* Slow paths. */
void timing_attend(struct location *location, uint64_t elapsed);
void timing_thin_event(struct location *location);
void timing_return_to_thin(struct location *location);
void timing_review(struct location *location, struct node *node);

INLINE uint64_t timing_charge(struct location *location)
{
    uint64_t now = clock_ticks(), elapsed = now - location->stored.last_ticks;
    location->stored.last_ticks = now;
    *location->bucket += elapsed;
    return elapsed;
}

INLINE bool timing_needs_attention(const struct location *location)
{
    return unlikely((*location->alert ^ location->alert_seen) | location->pending |
                    ((uintptr_t)location->bucket ^ (uintptr_t)location->stored.place));
}

/* Reads the clock, and returns the length of the interval that ends. */
INLINE uint64_t timing_advance(struct location *location)
{
    uint64_t elapsed = timing_charge(location);
    if (unlikely(timing_needs_attention(location))) {
        timing_attend(location, elapsed);
    }
    return elapsed;
}

INLINE void timing_move(struct location *location, uint64_t *place)
{
    location->stored.place = location->bucket = place;
}

/* Whether this event of a thin node must take the slow path. */
INLINE bool timing_thin_is_due(const struct location *location)
{
    return unlikely(location->thinning.countdown <= 1) ||
           unlikely(*location->thinning.tick_word != location->thinning.tick);
}

INLINE void timing_move_thin(struct location *location, uint64_t *place)
{
    if (unlikely(timing_thin_is_due(location))) {
        timing_thin_event(location);
    } else {
        location->thinning.countdown--;
    }
    location->stored.place = place;
}

#endif
