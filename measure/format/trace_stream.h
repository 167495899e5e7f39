/* Decodes the words of one location, chunk after chunk. Private to the trace reader. */
#ifndef MEASURE_FORMAT_TRACE_STREAM_H
#define MEASURE_FORMAT_TRACE_STREAM_H

#include "measure/format/trace_layout.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* What the streams of one process share. */
struct trace_file {
    char *path; /* opened for each chunk, since a job may have more processes than we may have descriptors */
    uint64_t chunks_read, chunk_count, word_count;
    bool is_damaged;
};

struct trace_stream {
    /* The event decoded last. */
    uint64_t ticks;
    enum trace_op op;
    uint32_t operand, data_size;
    const uint16_t *data;

    const uint16_t *first, *next, *end;
    struct trace_file *file;
    const struct trace_chunk *buffer; /* in the profile: the last chunk */
    GArray *offsets;                  /* uint64_t, of the chunks before it, in the trace file */
    uint32_t next_chunk;
    struct trace_chunk *chunk;
};

/* Finds each stream's chunks in the file. */
void trace_streams_index(struct trace_file *file, struct trace_stream **streams, uint32_t count);
void trace_stream_clear(struct trace_stream *stream);

/* False at the end. */
bool trace_stream_next_slowly(struct trace_stream *stream);

static inline bool trace_stream_next(struct trace_stream *stream)
{
    const uint16_t *next = stream->next;
    if (G_UNLIKELY(stream->end - next < 2)) {
        return trace_stream_next_slowly(stream);
    }
    enum trace_op op = next[0] >> TRACE_VALUE_BITS;
    bool has_operand = op >= TRACE_ENTER;
    if (G_UNLIKELY(op <= TRACE_DATA || op >= TRACE_NOTE || (has_operand && next[1] == TRACE_WIDE_OPERAND))) {
        return trace_stream_next_slowly(stream);
    }
    stream->ticks += next[0] & TRACE_VALUE_MASK;
    stream->op = op;
    stream->operand = next[1];
    stream->data_size = 0;
    stream->next = next + 1 + has_operand;
    return true;
}

#endif
