/* Starting and ending the measurement of a thread; the first thread starts the process's. Thread-safe. */
#ifndef MEASURE_BACKENDS_THREADS_H
#define MEASURE_BACKENDS_THREADS_H

#include "measure/runtime/location.h"

/* False when POMP_LEVELS has switched those events off. Set before the first thread starts. */
extern bool threads_hear_task_pieces;

/* Tells which back end is in use. Writes nothing; later calls do nothing. */
void threads_prepare(bool tracing);

/* The calling thread's location, which it gets now if it has none. NULL when it cannot be measured. */
struct location *threads_start(bool tracing);

#endif
