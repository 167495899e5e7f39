/* Hardware and software counters through PAPI, which is loaded only when POMP_COUNTERS asks for some. */
#ifndef MEASURE_BACKENDS_COUNTERS_H
#define MEASURE_BACKENDS_COUNTERS_H

#include "measure/runtime/location.h"

/* These three need the process lock; the last two act on the calling thread. */
void counters_start_process(void);
void counters_start_thread(struct location *location);
void counters_end_thread(struct location *location);

/* Adds what was counted since the last reading to the node. */
void counters_charge(struct location *location, struct node *node);

#endif
