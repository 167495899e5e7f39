/* A heap for merging streams by time. Its items point to the streams' current times; the earliest is items[0]. */
#ifndef MEASURE_FORMAT_EARLIEST_H
#define MEASURE_FORMAT_EARLIEST_H

#include <stdbool.h>
#include <stdint.h>

struct earliest {
    uint64_t **items;
    uint32_t count;
};

static inline void earliest_sift(struct earliest *heap, uint32_t at)
{
    uint64_t **items = heap->items, *item = items[at];
    for (uint32_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && *items[child + 1] < *items[child];
        if (*item <= *items[child]) {
            break;
        }
        items[at] = items[child];
    }
    items[at] = item;
}

static inline void earliest_order(struct earliest *heap)
{
    for (uint32_t i = heap->count; i-- > 0;) {
        earliest_sift(heap, i);
    }
}

/* After the first stream has moved on to a later time, or has ended. */
static inline void earliest_update(struct earliest *heap, bool has_more)
{
    if (!has_more) {
        heap->items[0] = heap->items[--heap->count];
    }
    if (heap->count > 1) {
        earliest_sift(heap, 0);
    }
}

#endif
