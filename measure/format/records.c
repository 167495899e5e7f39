#include "measure/format/records.h"

#include "measure/format/trace_layout.h"

#include <string.h>

static void note_damage(struct stored_process *process, const char *what)
{
    /* A running process may add a record after its place in the file has been copied. */
    if (!process->damage && process->ending != STILL_RUNNING) {
        process->damage = g_strdup_printf("%s %s; what is intact is reported", process->path, what);
    }
}

static bool ends_text(const char *text, const char *end, int strings)
{
    for (; strings > 0 && text < end; strings--) {
        text += strnlen(text, (size_t)(end - text)) + 1;
    }
    return strings == 0 && text <= end;
}

/* The list that an intact record belongs in. */
static GPtrArray *list_for(const struct records *records, const struct record *record, size_t offset, size_t size)
{
    const char *end = (const char *)record + size;
    const struct node_record *node = (const void *)record;
    switch (record->tag & 0xFF) {
    case RECORD_SEGMENT:
        return size >= sizeof(struct segment_record) ? records->segments : NULL;
    case RECORD_FACT:
        return ends_text(((const struct fact_record *)record)->text, end, 2) ? records->facts : NULL;
    case RECORD_REGION:
        return ends_text(((const struct region_record *)record)->ctc, end, 1) ? records->regions : NULL;
    case RECORD_LOCATION:
        return size >= sizeof(struct location_record) ? records->locations : NULL;
    case RECORD_NODE:
        return size == NODE_SIZE && offset % NODE_SIZE == 0 && node->kind < KIND_COUNT && node->role <= ROLE_WORKER
                   ? records->nodes
                   : NULL;
    case RECORD_DETAIL:
        return size >= sizeof(struct detail_record) ? records->details : NULL;
    case RECORD_TRACE_BUFFER:
        return size == sizeof(struct trace_chunk) ? records->process->trace_buffers : NULL;
    default:
        return NULL;
    }
}

static void collect(struct records *records, const char *bytes, size_t length)
{
    for (size_t offset = sizeof(struct profile_header); offset + RECORD_ALIGNMENT <= length;) {
        const struct record *record = (const void *)(bytes + offset);
        size_t size = (size_t)(record->tag >> 8) * RECORD_ALIGNMENT;
        bool fits = size && size <= length - offset && record->id == offset / RECORD_ALIGNMENT;
        GPtrArray *list = fits ? list_for(records, record, offset, size) : NULL;
        if (list) {
            g_ptr_array_add(list, (void *)record);
            offset += size;
            continue;
        }
        if (record->tag) {
            note_damage(records->process, "has damaged records");
        }
        offset = (offset / FORMAT_PAGE + 1) * FORMAT_PAGE;
    }
}

static size_t slot_of(uint64_t id)
{
    return id / (NODE_SIZE / RECORD_ALIGNMENT);
}

static void index_nodes(struct records *records)
{
    memset(records->node_index, 0xFF, records->slot_count * sizeof *records->node_index);
    for (uint32_t i = 0; i < records->nodes->len; i++) {
        records->node_index[slot_of(records_node(records, i)->record.id)] = i;
    }
}

uint32_t records_find_node(const struct records *records, uint64_t id)
{
    uint32_t index = slot_of(id) < records->slot_count ? records->node_index[slot_of(id)] : STORED_NONE;
    return index != STORED_NONE && records_node(records, index)->record.id == id ? index : STORED_NONE;
}

static bool may_be_child(const struct node_record *node, const struct node_record *parent)
{
    if (node->role == ROLE_WORKER) {
        return node->kind == KIND_PARALLEL && parent->kind == KIND_PARALLEL && parent->role == ROLE_PLAIN;
    }
    return node->location == parent->location;
}

enum progress { UNSEEN, ON_THE_WAY, PLACED, ORPHANED };

/* Places a node after its ancestors. A node whose ancestors do not lead to a root is left out. */
static void place(const struct records *records, uint32_t index, uint8_t *progress, GArray *way, GPtrArray *ordered)
{
    bool is_rooted = false;
    while (index != STORED_NONE && progress[index] == UNSEEN) {
        const struct node_record *node = records_node(records, index);
        progress[index] = ON_THE_WAY;
        g_array_append_val(way, index);
        is_rooted = node->role == ROLE_ROOT;
        index = is_rooted ? STORED_NONE : records_find_node(records, node->parent);
        index = index != STORED_NONE && may_be_child(node, records_node(records, index)) ? index : STORED_NONE;
    }
    is_rooted |= index != STORED_NONE && progress[index] == PLACED;
    for (; way->len > 0; way->len--) {
        index = g_array_index(way, uint32_t, way->len - 1);
        progress[index] = is_rooted ? PLACED : ORPHANED;
        if (is_rooted) {
            g_ptr_array_add(ordered, records->nodes->pdata[index]);
        }
    }
}

/* A thread that was only ever a worker has no time of its own outside regions. */
static void leave_out_unused_roots(const struct records *records, uint8_t *progress)
{
    for (uint32_t i = 0; i < records->nodes->len; i++) {
        const struct node_record *node = records_node(records, i);
        progress[i] = node->role == ROLE_ROOT && !node->initial ? ORPHANED : UNSEEN;
    }
    for (uint32_t i = 0; i < records->nodes->len; i++) {
        uint32_t parent = records_find_node(records, records_node(records, i)->parent);
        if (parent != STORED_NONE) {
            progress[parent] = UNSEEN;
        }
    }
}

static void order_nodes(struct records *records)
{
    g_autofree uint8_t *progress = g_new0(uint8_t, records->nodes->len + 1);
    g_autoptr(GArray) way = g_array_new(false, false, sizeof(uint32_t));
    GPtrArray *ordered = g_ptr_array_sized_new(records->nodes->len);
    index_nodes(records);
    leave_out_unused_roots(records, progress);
    for (uint32_t i = 0; i < records->nodes->len; i++) {
        place(records, i, progress, way, ordered);
        if (progress[i] == ORPHANED && records_node(records, i)->role != ROLE_ROOT) {
            note_damage(records->process, "has call paths whose beginning is lost");
        }
    }
    g_ptr_array_unref(records->nodes);
    records->nodes = ordered;
    index_nodes(records);
}

void records_scan(struct records *records, struct stored_process *process)
{
    size_t length;
    const char *bytes = g_bytes_get_data(process->bytes, &length);
    *records = (struct records){.process = process,
                                .segments = g_ptr_array_new(),
                                .facts = g_ptr_array_new(),
                                .regions = g_ptr_array_new(),
                                .locations = g_ptr_array_new(),
                                .details = g_ptr_array_new(),
                                .nodes = g_ptr_array_new(),
                                .slot_count = length / NODE_SIZE + 1};
    records->node_index = g_new(uint32_t, records->slot_count);
    if (length < process->header.length) {
        note_damage(process, "is truncated");
    } else if (process->header.unsaved_bytes) {
        note_damage(process, "could not grow during the run, so regions that were met later are missing");
    }
    collect(records, bytes, length);
    order_nodes(records);
}

void records_clear(struct records *records)
{
    GPtrArray *lists[] = {records->segments,  records->facts,   records->regions,
                          records->locations, records->details, records->nodes};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_ptr_array_unref(lists[i]);
    }
    g_free(records->node_index);
}

uint32_t records_find_place(const struct records *records, const struct location_record *location, bool *is_waiting)
{
    uint64_t address = (uintptr_t)location->place;
    for (uint32_t i = 0; address && i < records->segments->len; i++) {
        const struct segment_record *segment = records->segments->pdata[i];
        if (address - segment->address < segment->length) {
            uint64_t offset = address - segment->address + segment->offset;
            *is_waiting = offset % NODE_SIZE == offsetof(struct node_record, wait);
            return records_find_node(records, (offset - offset % NODE_SIZE) / RECORD_ALIGNMENT);
        }
    }
    return STORED_NONE;
}
