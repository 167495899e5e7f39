/* What is true of the whole process; the keys are in docs/interface.md. Every function needs the process lock. */
#ifndef MEASURE_RUNTIME_FACTS_H
#define MEASURE_RUNTIME_FACTS_H

/* Copies both. A fact that is known already is not added again; one that comes before the first event waits for it. */
void facts_add(const char *key, const char *value);

/* Writes the waiting facts and those of the machine and the environment into a store that has just been opened. */
void facts_start(void);

/* Adds the OpenMP runtimes that are loaded now. */
void facts_find_runtimes(void);

#endif
