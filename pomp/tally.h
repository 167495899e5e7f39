/* Counting an atomic or a flush in a variable of the loop or team around it, since a call would cost more than it does.
 * Each thread sets the variable to TALLY_FRESH when it begins that construct, and then runs
 *
 *     if (++tally > 0) tally = POMP_Tally(...);     at the atomic or flush
 *     if (tally <= 0) POMP_Tally(...);              at the end of the construct
 *
 * So the first event is raised at once, and the rest in batches. Thread-safe. */
#ifndef POMP_TALLY_H
#define POMP_TALLY_H

#include "pomp/events.h"

enum { TALLY_FRESH = 1, TALLY_BATCH = 1024 };

/* `event` is Atomic_event or Flush_event. A back end that keeps more than totals hears each one. At the end of the
 * construct, `ctc` is not read. */
POMP_API int32_t POMP_Tally(POMP_handle_t *handle, int32_t thread, int32_t event, int32_t tally, const char *ctc);

#endif
