/* Looks up all that a report can ask about the addresses of one process, and little more, since the process waits. */
#ifndef MEASURE_SYMBOLS_NEEDED_NAMES_H
#define MEASURE_SYMBOLS_NEEDED_NAMES_H

#include "measure/format/reader.h"
#include "measure/symbols/resolver.h"

/* A report must examine no loop that has fewer of one process's snapshots. */
enum { FEWEST_SNAPSHOTS_OF_LOOP = 8 };

/* The caller frees the table. */
struct address_table *needed_names_of(const struct stored_process *process, struct resolver *resolver);

#endif
