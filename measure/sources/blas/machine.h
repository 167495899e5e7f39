/* Facts from which the report works out what this processor can reach. Thread-safe. */
#ifndef MEASURE_SOURCES_BLAS_MACHINE_H
#define MEASURE_SOURCES_BLAS_MACHINE_H

/* Raises the facts `cpu_mhz`, `cpu_vectors` and `cpu_flops_per_cycle`, the first time. Nothing is timed. */
void machine_describe(void);

#endif
