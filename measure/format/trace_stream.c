#include "measure/format/trace_stream.h"

#include <fcntl.h>
#include <unistd.h>

static bool read_at(const struct trace_file *file, void *bytes, size_t size, uint64_t offset)
{
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_read = descriptor >= 0 && pread(descriptor, bytes, size, (off_t)offset) == (ssize_t)size;
    if (descriptor >= 0) {
        close(descriptor);
    }
    return is_read;
}

/* A chunk that its buffer has not yet given up may have been cut short by a kill; the buffer still has it all. */
static uint64_t chunks_in_file(const struct trace_chunk *buffer)
{
    return (uint64_t)buffer->sequence + (buffer->is_written != 0);
}

void trace_streams_index(struct trace_file *file, struct trace_stream **streams, uint32_t count)
{
    g_autoptr(GHashTable) by_location = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < count; i++) {
        streams[i]->file = file;
        streams[i]->offsets = g_array_new(false, false, sizeof(uint64_t));
        g_hash_table_insert(by_location, GUINT_TO_POINTER(streams[i]->buffer->location), streams[i]);
    }
    struct trace_chunk head;
    for (uint64_t offset = 0; read_at(file, &head, offsetof(struct trace_chunk, words), offset);
         offset += sizeof head) {
        struct trace_stream *stream = g_hash_table_lookup(by_location, GUINT_TO_POINTER(head.location));
        if (stream && (head.record.tag & 0xFF) == RECORD_TRACE_BUFFER && head.sequence == stream->offsets->len &&
            head.sequence < chunks_in_file(stream->buffer)) {
            g_array_append_val(stream->offsets, offset);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        file->chunk_count += streams[i]->offsets->len + 1;
    }
}

void trace_stream_clear(struct trace_stream *stream)
{
    g_array_unref(stream->offsets);
    g_free(stream->chunk);
}

/* Nothing after a lost or damaged chunk is used, since the nesting of its events is unknown. */
static bool stop_at_damage(struct trace_stream *stream)
{
    stream->file->is_damaged = true;
    stream->next_chunk = UINT32_MAX;
    stream->first = stream->next = stream->end = NULL;
    return false;
}

static bool load_chunk(struct trace_stream *stream)
{
    const struct trace_chunk *chunk = stream->buffer;
    uint32_t in_file = stream->offsets->len;
    stream->file->word_count += (uint64_t)(stream->next - stream->first);
    stream->first = stream->next = stream->end = NULL;
    if (stream->next_chunk < in_file) {
        chunk = stream->chunk = stream->chunk ? stream->chunk : g_new(struct trace_chunk, 1);
        uint64_t offset = g_array_index(stream->offsets, uint64_t, stream->next_chunk);
        if (!read_at(stream->file, stream->chunk, sizeof *chunk, offset)) {
            return stop_at_damage(stream);
        }
    } else if (stream->next_chunk == in_file && in_file < chunks_in_file(chunk)) {
        return stop_at_damage(stream);
    } else if (stream->next_chunk > in_file || chunk->is_written) {
        return false;
    }
    stream->next_chunk++;
    stream->file->chunks_read++;
    stream->ticks = chunk->start_ticks;
    stream->first = stream->next = chunk->words;
    stream->end = chunk->words + TRACE_CHUNK_WORDS;
    return true;
}

static bool take_words(struct trace_stream *stream, void *value, size_t size)
{
    if ((size_t)(stream->end - stream->next) < size / 2) {
        return false;
    }
    if (value) {
        memcpy(value, stream->next, size);
    }
    stream->next += size / 2;
    return true;
}

static bool take_operand(struct trace_stream *stream)
{
    uint16_t operand;
    if (!take_words(stream, &operand, sizeof operand)) {
        return false;
    }
    stream->operand = operand;
    if (stream->op == TRACE_NOTE) {
        stream->op = operand;
        return operand >= TRACE_CHUNK_BEGIN && operand < TRACE_OP_COUNT;
    }
    return operand != TRACE_WIDE_OPERAND || take_words(stream, &stream->operand, sizeof stream->operand);
}

bool trace_stream_next_slowly(struct trace_stream *stream)
{
    stream->data_size = 0;
    for (bool is_intact = true; is_intact;) {
        if ((stream->next == stream->end || *stream->next == 0) && !load_chunk(stream)) {
            return false;
        }
        if (*stream->next == 0) {
            continue;
        }
        enum trace_op op = *stream->next >> TRACE_VALUE_BITS;
        uint64_t value = *stream->next++ & TRACE_VALUE_MASK;
        if (op == TRACE_TIME) {
            value <<= TRACE_VALUE_BITS;
            is_intact = value || take_words(stream, &value, sizeof value);
            stream->ticks += value;
        } else if (op == TRACE_DATA) {
            stream->data = stream->next;
            stream->data_size = (uint32_t)value * 2;
            is_intact = take_words(stream, NULL, stream->data_size) && stream->next < stream->end && *stream->next;
        } else {
            stream->op = op;
            stream->ticks += value;
            if (op != TRACE_STOP && op <= TRACE_NOTE && (op < TRACE_ENTER || take_operand(stream))) {
                return true;
            }
            is_intact = false;
        }
    }
    return stop_at_damage(stream);
}
