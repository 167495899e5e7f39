/* The checked records of one profile file, on their way to a stored_process. Private to the reader.
 * The pointers point into the file's bytes. */
#ifndef MEASURE_FORMAT_RECORDS_H
#define MEASURE_FORMAT_RECORDS_H

#include "measure/format/reader.h"

struct records {
    struct stored_process *process;
    GPtrArray *segments, *facts, *regions, *locations, *details;
    GPtrArray *nodes;     /* parents first, once ordered; then an index here is one in process->nodes */
    uint32_t *node_index; /* by a node's offset over NODE_SIZE */
    size_t slot_count;
    uint64_t end_ticks;
};

/* Collects what is intact, and notes the rest in process->damage. */
void records_scan(struct records *records, struct stored_process *process);
void records_clear(struct records *records);

static inline const struct node_record *records_node(const struct records *records, uint32_t index)
{
    return records->nodes->pdata[index];
}

/* The index of the node with this id, or STORED_NONE. */
uint32_t records_find_node(const struct records *records, uint64_t id);

/* The node that a location is in, or STORED_NONE. */
uint32_t records_find_place(const struct records *records, const struct location_record *location, bool *is_waiting);

/* Fills in the nodes' identity and thread, and the threads. */
void records_number_threads(const struct records *records);

/* Fills in the nodes' times and the process's. */
void records_settle_times(const struct records *records);

#endif
