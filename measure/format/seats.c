/* Numbers the threads of a process. The writer knows only system threads, which runtimes create and reassign freely;
 * a report's thread is a seat: a member number in the teams that one seat forks at one depth of nesting. */
#include "measure/format/records.h"

#include <string.h>

struct seat {
    const struct seat *primary; /* NULL for a thread that the program started itself */
    uint32_t depth, member;     /* for such a thread: whether it is not the initial one, and its location */
    uint32_t generation;        /* the number of primaries above it */
    uint32_t number;
    const struct seat *origin;
};

static guint seat_hash(gconstpointer key)
{
    const struct seat *seat = key;
    return g_direct_hash(seat->primary) * 31 + seat->depth * 65599 + seat->member;
}

static gboolean seat_equal(gconstpointer left, gconstpointer right)
{
    const struct seat *a = left, *b = right;
    return a->primary == b->primary && a->depth == b->depth && a->member == b->member;
}

static struct seat *take_seat(GHashTable *seats, const struct seat *primary, uint32_t depth, uint32_t member)
{
    struct seat wanted = {.primary = primary, .depth = depth, .member = member};
    struct seat *seat = g_hash_table_lookup(seats, &wanted);
    if (!seat) {
        seat = g_memdup2(&wanted, sizeof wanted);
        seat->generation = primary ? primary->generation + 1 : 0;
        seat->origin = primary ? primary->origin : seat;
        g_hash_table_add(seats, seat);
    }
    return seat;
}

static int compare_numbers(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

static int compare_in_team(const struct seat *a, const struct seat *b)
{
    return a->depth != b->depth ? compare_numbers(a->depth, b->depth) : compare_numbers(a->member, b->member);
}

static int compare_seats(gconstpointer left, gconstpointer right)
{
    const struct seat *a = left, *b = right;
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
    struct seat *seat;
    uint32_t depth; /* teams of several threads that this seat leads here */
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
    }
}

static void seat_nodes(const struct records *records, struct position *positions, GHashTable *seats)
{
    const struct stored_node *nodes = records->process->nodes;
    for (uint32_t i = 0; i < records->nodes->len; i++) {
        describe_node(records, i);
        if (nodes[i].primary != STORED_NONE) {
            positions[nodes[i].primary].has_workers = true;
        }
    }
    for (uint32_t i = 0; i < records->nodes->len; i++) {
        const struct stored_node *node = &nodes[i];
        if (node->primary != STORED_NONE) {
            const struct position *primary = &positions[node->primary];
            positions[i].seat = take_seat(seats, primary->seat, primary->depth, node->member);
        } else if (node->parent != STORED_NONE) {
            positions[i].seat = positions[node->parent].seat;
            positions[i].depth = positions[node->parent].depth + positions[i].has_workers;
        } else {
            positions[i].seat = take_seat(seats, NULL, !records_node(records, i)->initial, node->location);
        }
    }
}

static uint32_t number_seats(GHashTable *seats)
{
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(seats), compare_seats);
    uint32_t count = 0;
    for (GList *item = sorted; item; item = item->next) {
        ((struct seat *)item->data)->number = count++;
    }
    return count;
}

static void locate_threads(const struct records *records)
{
    struct stored_process *process = records->process;
    g_autoptr(GHashTable) locations = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < process->thread_count; i++) {
        process->threads[i].node = STORED_NONE;
    }
    for (uint32_t i = 0; i < records->locations->len; i++) {
        const struct location_record *location = records->locations->pdata[i];
        g_hash_table_insert(locations, GUINT_TO_POINTER(location->number), (void *)location);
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
    for (uint32_t i = 0; i < process->node_count; i++) {
        const struct stored_node *node = &process->nodes[i];
        bool begins_thread = node->parent == STORED_NONE || node->primary != STORED_NONE;
        const struct location_record *location =
            begins_thread ? g_hash_table_lookup(locations, GUINT_TO_POINTER(node->location)) : NULL;
        for (int word = 0; location && word < CPU_MASK_WORDS; word++) {
            process->threads[node->thread].cpus[word] |= location->cpus[word];
        }
    }
}

void records_number_threads(const struct records *records)
{
    struct stored_process *process = records->process;
    process->node_count = records->nodes->len;
    process->nodes = g_new(struct stored_node, process->node_count);
    g_autofree struct position *positions = g_new0(struct position, process->node_count);
    g_autoptr(GHashTable) seats = g_hash_table_new_full(seat_hash, seat_equal, g_free, NULL);
    seat_nodes(records, positions, seats);
    process->thread_count = number_seats(seats);
    process->threads = g_new0(struct stored_thread, process->thread_count);
    for (uint32_t i = 0; i < process->node_count; i++) {
        g_assert(positions[i].seat);
        process->nodes[i].thread = positions[i].seat->number;
    }
    locate_threads(records);
}
