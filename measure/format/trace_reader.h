/* Reads all events of one process in the order of their times, with 64 KB of memory for each thread.
 * A reader belongs to one thread, and the process must outlive it.
 *
 * On each thread, every TRACE_ENTER or TRACE_RESUME gets its TRACE_EXIT, properly nested, also in a killed run.
 * A parallel region is ENTER, BEGIN, END, EXIT on every thread of its team: the primary's ENTER is the fork and
 * comes first, END is the arrival at the last barrier, and the workers' EXITs come just before the primary's. */
#ifndef MEASURE_FORMAT_TRACE_READER_H
#define MEASURE_FORMAT_TRACE_READER_H

#include "measure/format/reader.h"
#include "measure/format/trace_layout.h"

struct trace_event {
    uint64_t ticks; /* since the process's start; times process->tick_s gives seconds */
    enum trace_op op;
    uint32_t thread;
    uint32_t location;
    uint32_t node;        /* index of the stored_node that is entered, left or met; otherwise the open one */
    uint32_t region;      /* the node's; of TRACE_CREATE and TRACE_UNLOCK, their own */
    uint64_t enter_ticks; /* when the open visit began; for TRACE_EXIT, the one that it ends */
    uint32_t depth;       /* visits open on the thread after the event */
    uint32_t current;     /* the innermost of them; at depth 0 the root, or STORED_NONE for an idle worker */
    bool waiting;         /* whether the thread waits from now on */
    bool was_waiting;     /* of TRACE_EXIT: whether the visit ends with a wait, such as its implicit barrier */
    uint32_t data_size;
    const void *data; /* see trace_layout.h; not aligned; valid until the next event is read */
};

struct trace_reader;

static inline bool stored_has_trace(const struct stored_process *process)
{
    return process->trace_buffers->len > 0;
}

struct trace_reader *trace_reader_open(const struct stored_process *process, GError **error);

/* The next event, or NULL at the end. */
const struct trace_event *trace_reader_next(struct trace_reader *reader);

/* The share of the trace that has been read, from 0 to 1. */
double trace_reader_progress(const struct trace_reader *reader);

/* NULL, or why some events could not be read. */
const char *trace_reader_damage(const struct trace_reader *reader);

/* Bytes that held the events, once all have been read. */
uint64_t trace_reader_size(const struct trace_reader *reader);

void trace_reader_close(struct trace_reader *reader);

#endif
