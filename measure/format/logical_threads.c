/* Numbers the threads of a process. The writer knows only system threads, which runtimes create and reassign freely;
 * a report shows logical threads: one for each member number in the teams that one logical thread forks at one
 * depth of nesting. */
#include "measure/format/records.h"

#include <string.h>

struct logical_thread {
    const struct logical_thread *primary; /* NULL for a thread that the program started itself */
    uint32_t depth, member;               /* for such a thread: whether it is not the initial one, and its location */
    uint32_t generation;                  /* the number of primaries above it */
    uint32_t number;
    const struct logical_thread *origin;
};

static guint hash_thread(gconstpointer key)
{
    const struct logical_thread *thread = key;
    return g_direct_hash(thread->primary) * 31 + thread->depth * 65599 + thread->member;
}

static gboolean is_same_thread(gconstpointer left, gconstpointer right)
{
    const struct logical_thread *a = left, *b = right;
    return a->primary == b->primary && a->depth == b->depth && a->member == b->member;
}

static struct logical_thread *find_thread(GHashTable *threads, const struct logical_thread *primary, uint32_t depth,
                                          uint32_t member)
{
    struct logical_thread wanted = {.primary = primary, .depth = depth, .member = member};
    struct logical_thread *thread = g_hash_table_lookup(threads, &wanted);
    if (!thread) {
        thread = g_new(struct logical_thread, 1);
        *thread = wanted;
        thread->generation = primary ? primary->generation + 1 : 0;
        thread->origin = primary ? primary->origin : thread;
        g_hash_table_add(threads, thread);
    }
    return thread;
}

static int compare_numbers(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

static int compare_in_team(const struct logical_thread *a, const struct logical_thread *b)
{
    return a->depth != b->depth ? compare_numbers(a->depth, b->depth) : compare_numbers(a->member, b->member);
}

static int compare_threads(gconstpointer left, gconstpointer right)
{
    const struct logical_thread *a = left, *b = right;
    if (a->origin != b->origin) {
        return compare_in_team(a->origin, b->origin);
    }
    if (a->generation != b->generation) {
        return compare_numbers(a->generation, b->generation);
    }
    while (a->primary != b->primary) {
        a = a->primary;
        b = b->primary;
    }
    return compare_in_team(a, b);
}

/* What a node's children inherit. */
struct position {
    struct logical_thread *thread;
    uint32_t depth; /* teams of several threads that this thread leads here */
    bool has_workers;
};

static void describe_node(const struct records *records, uint32_t index)
{
    const struct node_record *record = records_node(records, index);
    struct stored_node *nodes = records->process->nodes, *node = &nodes[index];
    uint32_t parent = record->role == ROLE_ROOT ? STORED_NONE : records_find_node(records, record->parent);
    *node = (struct stored_node){.parent = parent,
                                 .region = parent == STORED_NONE ? STORED_NONE : record->region,
                                 .location = record->location,
                                 .ordinal = record->ordinal,
                                 .primary = STORED_NONE,
                                 .kind = parent == STORED_NONE ? KIND_UNKNOWN : record->kind,
                                 .recursive = record->recursive,
                                 .estimated = record->untimed_visits > 0,
                                 .visits = record->visits};
    if (record->role == ROLE_WORKER) {
        node->primary = parent;
        node->parent = nodes[parent].parent;
        node->member = record->member;
    } else if (parent != STORED_NONE && record->kind != KIND_PARALLEL) {
        node->member = nodes[parent].member;
        node->bodies = record->other.bodies;
        node->iterations = record->other.iterations;
        node->trips = record->kind == KIND_LOOP ? record->other.trips : 0;
    }
}

static void assign_nodes(const struct records *records, struct position *positions, GHashTable *threads)
{
    const struct stored_node *nodes = records->process->nodes;
    for (uint32_t i = 0; i < records->lists[RECORD_NODE]->len; i++) {
        describe_node(records, i);
        if (nodes[i].primary != STORED_NONE) {
            positions[nodes[i].primary].has_workers = true;
        }
    }
    for (uint32_t i = 0; i < records->lists[RECORD_NODE]->len; i++) {
        const struct stored_node *node = &nodes[i];
        if (node->primary != STORED_NONE) {
            const struct position *primary = &positions[node->primary];
            positions[i].thread = find_thread(threads, primary->thread, primary->depth, node->member);
        } else if (node->parent != STORED_NONE) {
            positions[i].thread = positions[node->parent].thread;
            positions[i].depth = positions[node->parent].depth + positions[i].has_workers;
        } else {
            positions[i].thread = find_thread(threads, NULL, !records_node(records, i)->initial, node->location);
        }
    }
}

static uint32_t assign_numbers(GHashTable *threads)
{
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(threads), compare_threads);
    uint32_t count = 0;
    for (GList *item = sorted; item; item = item->next) {
        ((struct logical_thread *)item->data)->number = count++;
    }
    return count;
}

static void locate_threads(const struct records *records)
{
    struct stored_process *process = records->process;
    for (uint32_t i = 0; i < process->thread_count; i++) {
        process->threads[i].node = STORED_NONE;
    }
    for (uint32_t i = 0; i < records->lists[RECORD_LOCATION]->len; i++) {
        const struct location_record *location = records->lists[RECORD_LOCATION]->pdata[i];
        bool is_waiting = false;
        uint32_t index = records_find_place(records, location, &is_waiting);
        if (index == STORED_NONE) {
            continue;
        }
        const struct stored_node *node = &process->nodes[index];
        struct stored_thread *thread = &process->threads[node->thread];
        uint64_t open_since =
            node->primary == STORED_NONE ? 0 : records_node(records, node->primary)->primary.open_since;
        bool is_idle = node->primary != STORED_NONE && is_waiting && (!open_since || open_since > location->last_ticks);
        thread->system_thread = location->system_thread;
        if (!is_idle) {
            thread->node = index;
            thread->waiting = is_waiting;
            thread->since_s =
                (double)(records->end_ticks - MIN(location->last_ticks, records->end_ticks)) * process->tick_s;
        }
    }
}

/* Each location's whole mask of CPUs, by its number. */
static GHashTable *cpus_of_locations(const struct records *records)
{
    GHashTable *masks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (uint32_t i = 0; i < records->lists[RECORD_LOCATION]->len; i++) {
        const struct location_record *location = records->lists[RECORD_LOCATION]->pdata[i];
        uint64_t *mask = memcpy(g_new0(uint64_t, CPU_MASK_WORDS), location->cpus, sizeof location->cpus);
        g_hash_table_insert(masks, GUINT_TO_POINTER(location->number), mask);
    }
    for (uint32_t i = 0; i < records->lists[RECORD_MORE_CPUS]->len; i++) {
        const struct more_cpus_record *more = records->lists[RECORD_MORE_CPUS]->pdata[i];
        uint64_t *mask = g_hash_table_lookup(masks, GUINT_TO_POINTER(more->location));
        if (mask) {
            memcpy(mask + FIRST_CPU_WORDS, more->cpus, sizeof more->cpus);
        }
    }
    return masks;
}

static void add_cpus(const struct records *records)
{
    struct stored_process *process = records->process;
    g_autoptr(GHashTable) masks = cpus_of_locations(records);
    for (uint32_t i = 0; i < process->node_count; i++) {
        const struct stored_node *node = &process->nodes[i];
        bool begins_thread = node->parent == STORED_NONE || node->primary != STORED_NONE;
        const uint64_t *mask = begins_thread ? g_hash_table_lookup(masks, GUINT_TO_POINTER(node->location)) : NULL;
        for (int word = 0; mask && word < CPU_MASK_WORDS; word++) {
            process->threads[node->thread].cpus[word] |= mask[word];
        }
    }
}

void records_number_threads(const struct records *records)
{
    struct stored_process *process = records->process;
    process->node_count = records->lists[RECORD_NODE]->len;
    process->nodes = g_new(struct stored_node, process->node_count);
    g_autofree struct position *positions = g_new0(struct position, process->node_count);
    g_autoptr(GHashTable) threads = g_hash_table_new_full(hash_thread, is_same_thread, g_free, NULL);
    assign_nodes(records, positions, threads);
    process->thread_count = assign_numbers(threads);
    process->threads = g_new0(struct stored_thread, process->thread_count);
    for (uint32_t i = 0; i < process->node_count; i++) {
        g_assert(positions[i].thread);
        process->nodes[i].thread = positions[i].thread->number;
    }
    locate_threads(records);
    add_cpus(records);
}
