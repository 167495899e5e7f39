/* What is known of the addresses that an experiment holds. This is all that an experiment keeps of its binaries.
 * A table owns its entries and their strings, and is for one thread at a time. */
#ifndef MEASURE_SYMBOLS_ADDRESS_TABLE_H
#define MEASURE_SYMBOLS_ADDRESS_TABLE_H

#include "measure/symbols/symbols.h"

#include <glib.h>

/* Who may read a binary, and so its names: one of these two, or else the id of a group. */
enum { READERS_ALL = -1, READERS_OWNER = -2 };

/* Where the first frame's line comes from, the least sure first. */
enum line_origin {
    LINE_OF_NEARBY_CODE, /* the construct has no line of its own, and its directive was not found */
    LINE_FROM_SOURCE,    /* that of the nearest fitting directive */
    LINE_FROM_DEBUG_INFO,
};

struct code_address {
    const char *module, *build;
    uint64_t offset;
    enum pomp_kind kind; /* of the construct whose directive is wanted, or KIND_UNKNOWN */
};

/* Names are the linker's. */
struct address_entry {
    struct code_address address;
    const char *symbol; /* or NULL */
    uint64_t symbol_offset;
    const char *owner; /* without a symbol: the one function through which the code is reached, or NULL */
    const char *facts[CODE_FACT_COUNT]; /* each may be NULL */
    bool has_debug_info, is_unoptimized;
    enum line_origin line_origin;
    int64_t readers;
    size_t frame_count;
    const struct symbol_frame *frames; /* the function is NULL where it is the symbol's own */
};

struct address_table {
    GHashTable *by_address;
    GPtrArray *entries; /* in the order added */
    GHashTable *texts;  /* the set of the strings */
    GStringChunk *strings;
};

struct address_table *address_table_new(void);
void address_table_free(struct address_table *table);

/* NULL when it is not there. */
const struct address_entry *address_table_find(const struct address_table *table, struct code_address address);

/* Adds a copy, unless the table knows as much of that address already. Returns the table's entry. */
const struct address_entry *address_table_add(struct address_table *table, const struct address_entry *entry);

#endif
