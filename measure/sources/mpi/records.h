/* Records found by a word, such as a handle. Finding and adding are lock-free and thread-safe; what is in a record is
 * its user's affair. Records are never freed: libraries reuse their handles, and with them the records. */
#ifndef MEASURE_SOURCES_MPI_RECORDS_H
#define MEASURE_SOURCES_MPI_RECORDS_H

#include <stddef.h>
#include <stdint.h>

enum { RECORD_BUCKET_BITS = 14 };

/* The first member of a record. */
struct keyed {
    uint64_t key;
    struct keyed *next;
    uint32_t number; /* from 1, and different for each record of a table */
};

struct records {
    struct keyed *buckets[1 << RECORD_BUCKET_BITS];
    uint32_t count;
};

static inline struct keyed **records_bucket(struct records *records, uint64_t key)
{
    return &records->buckets[key * 0x9E3779B97F4A7C15U >> (64 - RECORD_BUCKET_BITS)];
}

static inline void *records_find(struct records *records, uint64_t key)
{
    struct keyed *record = __atomic_load_n(records_bucket(records, key), __ATOMIC_ACQUIRE);
    while (record && record->key != key) {
        record = record->next;
    }
    return record;
}

/* Adds a copy of `size` bytes, or zeroes for NULL, unless the key is there. NULL when out of memory. Keeps errno. */
void *records_add(struct records *records, uint64_t key, const void *content, size_t size);

static inline void *records_get(struct records *records, uint64_t key, size_t size)
{
    void *record = records_find(records, key);
    return __builtin_expect(record != NULL, 1) ? record : records_add(records, key, NULL, size);
}

#endif
