/* Hash tables whose entries begin with their key of a few numbers. Not thread-safe. */
#ifndef MEASURE_ANALYSIS_MPI_KEYS_H
#define MEASURE_ANALYSIS_MPI_KEYS_H

#include "pomp/pomp.h"

#include <glib.h>

struct key {
    uint64_t words[3];
};

uint64_t key_hash(const struct key *key);

/* It owns its entries, and frees them with `free_entry`. */
GHashTable *key_table_new(GDestroyNotify free_entry);

/* The entry with this key; a new one is zeroed after it. */
void *key_table_get(GHashTable *table, struct key key, size_t size);

/* Messages that have the same key arrive in the order in which they were sent. `rank` raised the transfer. */
static inline struct key key_of_channel(uint64_t run, uint32_t rank, const POMP_Transfer *transfer)
{
    uint64_t peer = (uint32_t)transfer->peer;
    uint64_t ends = transfer->direction == POMP_TRANSFER_SEND ? (uint64_t)rank << 32 | peer : peer << 32 | rank;
    return (struct key){{run, ends, (uint64_t)transfer->communicator << 32 | (uint32_t)transfer->tag}};
}

static inline struct key key_of_collective(uint64_t run, const POMP_Transfer *transfer)
{
    return (struct key){{run, UINT64_MAX, (uint64_t)transfer->communicator << 32 | transfer->sequence}};
}

static inline gboolean transfer_is_collective(const POMP_Transfer *transfer)
{
    return transfer->direction >= POMP_TRANSFER_COLLECTIVE && transfer->direction <= POMP_TRANSFER_PARTIAL;
}

#endif
