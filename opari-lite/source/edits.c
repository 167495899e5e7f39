#include "opari-lite/source/edits.h"

#include <string.h>

struct edit {
    size_t start, end;
    long order;
    const char *text;
    size_t tail;
};

struct edits {
    GArray *list;
    GStringChunk *texts;
};

struct edits *edits_new(void)
{
    struct edits *edits = g_new(struct edits, 1);
    edits->list = g_array_new(FALSE, FALSE, sizeof(struct edit));
    edits->texts = g_string_chunk_new(4096);
    return edits;
}

void edits_free(struct edits *edits)
{
    g_array_unref(edits->list);
    g_string_chunk_free(edits->texts);
    g_free(edits);
}

bool edits_empty(const struct edits *edits)
{
    return edits->list->len == 0;
}

static void add(struct edits *edits, size_t start, size_t end, long direction, const char *text)
{
    struct edit edit = {start, end, direction * (edits->list->len + 1L), g_string_chunk_insert(edits->texts, text), 0};
    g_array_append_val(edits->list, edit);
}

void edits_replace(struct edits *edits, size_t start, size_t end, const char *text)
{
    add(edits, start, end, 1, text);
}

void edits_close(struct edits *edits, size_t offset, const char *text)
{
    add(edits, offset, offset, -1, text);
}

void edits_mark_tail(struct edits *edits, size_t length)
{
    g_array_index(edits->list, struct edit, edits->list->len - 1).tail = length;
}

static int by_position(const void *left, const void *right)
{
    const struct edit *a = left;
    const struct edit *b = right;
    if (a->start != b->start) {
        return a->start < b->start ? -1 : 1;
    }
    return (a->order > b->order) - (a->order < b->order);
}

void edits_stream(struct edits *edits, const char *text, size_t length, struct text_sink sink)
{
    g_array_sort(edits->list, by_position);
    size_t copied = 0;
    for (guint i = 0; i < edits->list->len; i++) {
        const struct edit *edit = &g_array_index(edits->list, struct edit, i);
        if (edit->start > copied) {
            sink.write(sink.context, text + copied, edit->start - copied);
        }
        bool continued = i + 1 < edits->list->len && edit[1].start == edit->end && edit[1].text[0] == '\n';
        sink.write(sink.context, edit->text, strlen(edit->text) - (continued ? edit->tail : 0));
        copied = MAX(copied, edit->end);
    }
    sink.write(sink.context, text + copied, length - copied);
}

static void append(void *output, const char *text, size_t length)
{
    g_string_append_len(output, text, (gssize)length);
}

struct text_sink string_sink(GString *output)
{
    return (struct text_sink){append, output};
}

void edits_apply(struct edits *edits, const char *text, size_t length, GString *output)
{
    edits_stream(edits, text, length, string_sink(output));
}
