#include "measure/analysis/mpi/keys.h"

uint64_t key_hash(const struct key *key)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(key->words); i++) {
        hash = (hash ^ key->words[i]) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32;
    }
    return hash * 0x9E3779B97F4A7C15U;
}

static guint hash_entry(const void *key)
{
    return (guint)(key_hash(key) >> 32);
}

static gboolean is_same(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct key)) == 0;
}

GHashTable *key_table_new(GDestroyNotify free_entry)
{
    return g_hash_table_new_full(hash_entry, is_same, free_entry, NULL);
}

void *key_table_get(GHashTable *table, struct key key, size_t size)
{
    struct key *entry = g_hash_table_lookup(table, &key);
    if (!entry) {
        entry = g_malloc0(size);
        *entry = key;
        g_hash_table_add(table, entry);
    }
    return entry;
}
