/* Tells the report what a binary does that its OpenMP runtime does not show. Thread-safe. */
#ifndef MEASURE_SOURCES_OPENMP_LIMITS_H
#define MEASURE_SOURCES_OPENMP_LIMITS_H

/* For the module that holds this address; later calls for that module do nothing. */
void limits_announce(const void *address);

#endif
