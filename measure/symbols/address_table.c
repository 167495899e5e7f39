#include "measure/symbols/address_table.h"

#include "measure/platform/hash.h"

#include <string.h>

/* By words, since the text of a loop has thousands of bytes and comes with each of its addresses. */
static guint hash_text(gconstpointer key)
{
    const char *text = key, *end = text + strlen(text);
    uint64_t hash = 0;
    for (uint64_t word; (size_t)(end - text) >= sizeof word; text += sizeof word) {
        memcpy(&word, text, sizeof word);
        hash = hash_pair(word, hash);
    }
    return (guint)(hash >> 32) ^ g_str_hash(text);
}

static guint hash_address(gconstpointer key)
{
    const struct code_address *address = key;
    return (guint)(hash_pair(address->offset, hash_text(address->build)) >> 32);
}

static gboolean equal_addresses(gconstpointer left, gconstpointer right)
{
    const struct code_address *a = left, *b = right;
    return a->offset == b->offset && a->kind == b->kind && strcmp(a->build, b->build) == 0 &&
           strcmp(a->module, b->module) == 0;
}

struct address_table *address_table_new(void)
{
    struct address_table *table = g_new(struct address_table, 1);
    table->by_address = g_hash_table_new(hash_address, equal_addresses);
    table->entries = g_ptr_array_new_with_free_func(g_free);
    table->texts = g_hash_table_new(hash_text, g_str_equal);
    table->strings = g_string_chunk_new(4096);
    return table;
}

void address_table_free(struct address_table *table)
{
    g_hash_table_unref(table->by_address);
    g_ptr_array_unref(table->entries);
    g_hash_table_unref(table->texts);
    g_string_chunk_free(table->strings);
    g_free(table);
}

const struct address_entry *address_table_find(const struct address_table *table, struct code_address address)
{
    return g_hash_table_lookup(table->by_address, &address);
}

/* Processes differ in what they could see: one may have had the debug file, or the source, and another not. */
static int knowledge_in(const struct address_entry *entry)
{
    return (entry->frame_count ? 2 + 2 * (int)entry->line_origin : 0) + (entry->symbol != NULL);
}

static const char *copy_text(struct address_table *table, const char *text)
{
    char *copy = text ? g_hash_table_lookup(table->texts, text) : NULL;
    if (text && !copy) {
        copy = g_string_chunk_insert(table->strings, text);
        g_hash_table_add(table->texts, copy);
    }
    return copy;
}

const struct address_entry *address_table_add(struct address_table *table, const struct address_entry *entry)
{
    struct address_entry *known = g_hash_table_lookup(table->by_address, &entry->address);
    const char *facts[CODE_FACT_COUNT];
    for (int i = 0; i < CODE_FACT_COUNT; i++) {
        facts[i] = known && known->facts[i] ? known->facts[i] : copy_text(table, entry->facts[i]);
    }
    if (known && knowledge_in(known) >= knowledge_in(entry)) {
        memcpy(known->facts, facts, sizeof facts);
        return known;
    }
    struct address_entry *copy = g_malloc(sizeof *copy + entry->frame_count * sizeof *entry->frames);
    struct symbol_frame *frames = (struct symbol_frame *)(copy + 1);
    *copy = *entry;
    copy->address.module = copy_text(table, entry->address.module);
    copy->address.build = copy_text(table, entry->address.build);
    copy->symbol = copy_text(table, entry->symbol);
    copy->owner = copy_text(table, entry->owner);
    memcpy(copy->facts, facts, sizeof facts);
    copy->frames = frames;
    for (size_t i = 0; i < entry->frame_count; i++) {
        const struct symbol_frame *frame = &entry->frames[i];
        frames[i] =
            (struct symbol_frame){copy_text(table, frame->function), copy_text(table, frame->file), frame->line};
    }
    g_ptr_array_add(table->entries, copy);
    g_hash_table_insert(table->by_address, &copy->address, copy);
    return copy;
}
