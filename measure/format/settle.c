/* Turns the ticks and sums of a profile into seconds of work, waiting and forking. */
#include "measure/format/records.h"
#include "measure/format/version1.h"

static struct kind_events events_of_kind(const struct records *records, enum pomp_kind kind)
{
    if (records->process->header.version == 1) {
        return version1_kind_events(kind, records->process->has_trace);
    }
    const GPtrArray *list = records->lists[RECORD_COSTS];
    const struct costs_record *costs = list->len ? list->pdata[0] : NULL;
    bool has_kind = costs && sizeof *costs + (kind + 1) * sizeof *costs->kinds <= record_size(&costs->record);
    return has_kind ? costs->kinds[kind] : (struct kind_events){0};
}

/* A flush that runs at most once in each iteration of a loop is not spinning, so counting it costs as for an atomic. */
static enum pomp_kind kind_for_costs(const struct records *records, uint32_t index)
{
    const struct node_record *node = records_node(records, index);
    uint32_t parent = records->process->nodes[index].parent;
    const struct node_record *around =
        node->kind == KIND_FLUSH && parent != STORED_NONE ? records_node(records, parent) : NULL;
    return around && around->kind == KIND_LOOP && node->visits <= around->other.trips ? KIND_ATOMIC : node->kind;
}

/* How often it had the events of a visit. */
static double times_raised(const struct node_record *node)
{
    double visits = (double)node->visits;
    return node->kind == KIND_ATOMIC || node->kind == KIND_FLUSH    ? MAX(0, visits - (double)node->other.tallied)
           : node->kind == KIND_TASK || node->kind == KIND_TASKLOOP ? visits + (double)node->other.pieces
                                                                    : visits;
}

static double overhead_ticks(const struct records *records, uint32_t index)
{
    const struct stored_process *process = records->process;
    const struct node_record *node = records_node(records, index);
    struct kind_events kind = events_of_kind(records, kind_for_costs(records, index));
    struct visit_events visit = node->role == ROLE_WORKER    ? kind.worker
                                : process->thread_count == 1 ? kind.alone
                                                             : kind.in_team;
    double visits = times_raised(node);
    double untimed_visits = MIN((double)node->untimed_visits, visits);
    double reads = (visits - untimed_visits) * visit.timed;
    double others = visits * visit.untimed + untimed_visits * visit.timed;
    double bodies = node->kind == KIND_LOOP ? (double)node->other.bodies + (double)node->other.iterations : 0;
    reads += bodies * kind.body.timed;
    others += bodies * kind.body.untimed;
    return (reads * process->header.timed_event_cost + others * process->header.untimed_event_cost) / 1000;
}

/* A count that is longer than the run can only come from damage, or from clocks that disagree between cores. */
static double seconds(const struct records *records, uint64_t ticks)
{
    uint64_t run = records->end_ticks - records->process->header.start_ticks;
    return (int64_t)ticks < 0 ? 0 : (double)MIN(ticks, run) * records->process->tick_s;
}

static void convert_node(const struct records *records, uint32_t index)
{
    const struct node_record *record = records_node(records, index);
    struct stored_node *node = &records->process->nodes[index];
    node->self_s = seconds(records, record->self);
    node->wait_s = record->role == ROLE_WORKER ? 0 : seconds(records, record->wait);
    node->shortest_s = seconds(records, record->shortest);
    node->longest_s = seconds(records, record->longest);
    node->overhead_s = overhead_ticks(records, index) * records->process->tick_s;
    if (node->kind == KIND_PARALLEL && record->role == ROLE_PLAIN) {
        node->fork_s = seconds(records, record->primary.fork);
        node->serial_s = seconds(records, record->primary.serial_before);
    }
}

/* The time since each thread's last event belongs to where that event left it. */
static void charge_open_intervals(const struct records *records)
{
    struct stored_process *process = records->process;
    for (uint32_t i = 0; i < records->lists[RECORD_LOCATION]->len; i++) {
        const struct location_record *location = records->lists[RECORD_LOCATION]->pdata[i];
        bool is_waiting = false;
        uint32_t index = records_find_place(records, location, &is_waiting);
        struct stored_node *node = index == STORED_NONE ? NULL : &process->nodes[index];
        if (!node || (is_waiting && node->primary != STORED_NONE)) {
            continue;
        }
        *(is_waiting ? &node->wait_s : &node->self_s) += seconds(records, records->end_ticks - location->last_ticks);
        bool is_serial = node->thread == 0;
        for (; is_serial && node->parent != STORED_NONE; node = &process->nodes[node->parent]) {
            is_serial = node->kind != KIND_PARALLEL;
        }
        if (is_serial) {
            process->serial_tail_s = seconds(records, records->end_ticks - location->serial_since);
        }
    }
}

/* All that one logical thread did in one parallel region, whichever system threads took it. */
struct worker {
    uint32_t primary, member, first_node;
    uint64_t visits, begin_sum;
    double busy_s;
};

static int compare_workers(gconstpointer left, gconstpointer right)
{
    const struct worker *a = left, *b = right;
    uint64_t x = (uint64_t)a->primary << 32 | a->member, y = (uint64_t)b->primary << 32 | b->member;
    return (x > y) - (x < y);
}

static GArray *list_workers(const struct records *records)
{
    const struct stored_process *process = records->process;
    g_autofree double *busy_s = g_new0(double, process->node_count);
    GArray *workers = g_array_new(false, false, sizeof(struct worker));
    for (uint32_t i = process->node_count; i-- > 0;) {
        const struct stored_node *node = &process->nodes[i];
        busy_s[i] += node->self_s + node->wait_s + node->fork_s;
        if (node->primary != STORED_NONE) {
            struct worker worker = {
                node->primary, node->member, i, node->visits, records_node(records, i)->worker.begin_sum, busy_s[i]};
            g_array_append_val(workers, worker);
        } else if (node->parent != STORED_NONE) {
            busy_s[node->parent] += busy_s[i];
        }
    }
    g_array_sort(workers, compare_workers);
    return workers;
}

/* The worker was in every instance whose team was larger than its number. What is left of their spans after its
 * own work is the wait before it began and after it ended. */
static void settle_worker(const struct records *records, const struct worker *worker, const GSList *sizes)
{
    uint64_t instances = 0, span = 0, fork_sum = 0;
    for (; sizes; sizes = sizes->next) {
        const struct detail_record *size = sizes->data;
        if (size->key[0] == 0 || size->key[0] > worker->member) {
            instances += size->team.instances;
            span += size->team.span;
            fork_sum += size->team.fork_sum;
        }
    }
    uint64_t open_since = records_node(records, worker->primary)->primary.open_since;
    if (open_since && worker->visits > instances) {
        instances++;
        span += records->end_ticks - open_since;
        fork_sum += open_since;
    }
    double present_s = seconds(records, span);
    if (worker->visits < instances) {
        present_s *= (double)worker->visits / (double)instances;
    }
    struct stored_node *node = &records->process->nodes[worker->first_node];
    double idle_s = MAX(0, present_s - worker->busy_s);
    /* The counts differ when the file was copied while the program ran; the primary's cost then stands in. */
    double fork_s = worker->visits == instances ? seconds(records, worker->begin_sum - fork_sum)
                                                : records->process->nodes[worker->primary].fork_s;
    node->fork_s = MIN(fork_s, idle_s);
    node->wait_s = idle_s - node->fork_s;
}

static void settle_workers(const struct records *records)
{
    g_autoptr(GHashTable) sizes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_slist_free);
    for (uint32_t i = 0; i < records->lists[RECORD_DETAIL]->len; i++) {
        struct detail_record *detail = records->lists[RECORD_DETAIL]->pdata[i];
        if (detail->type == DETAIL_TEAM) {
            void *key = GUINT_TO_POINTER(records_find_node(records, detail->node));
            GSList *list = g_hash_table_lookup(sizes, key);
            g_hash_table_steal(sizes, key);
            g_hash_table_insert(sizes, key, g_slist_prepend(list, detail));
        }
    }
    g_autoptr(GArray) workers = list_workers(records);
    for (uint32_t i = 0; i < workers->len;) {
        struct worker worker = g_array_index(workers, struct worker, i++);
        for (; i < workers->len && compare_workers(&worker, &g_array_index(workers, struct worker, i)) == 0; i++) {
            const struct worker *same = &g_array_index(workers, struct worker, i);
            worker.visits += same->visits;
            worker.begin_sum += same->begin_sum;
            worker.busy_s += same->busy_s;
        }
        settle_worker(records, &worker, g_hash_table_lookup(sizes, GUINT_TO_POINTER(worker.primary)));
    }
}

/* No thread can have been busy for longer than the run. It can seem so when it had events during a pause, or when
 * its nodes were copied from a running program later than the header. */
static double longest_thread_s(const struct stored_process *process)
{
    g_autofree double *busy_s = g_new0(double, process->thread_count);
    double longest = 0;
    for (const struct stored_node *node = process->nodes; node < process->nodes + process->node_count; node++) {
        busy_s[node->thread] += node->self_s + node->wait_s + node->fork_s;
        longest = MAX(longest, busy_s[node->thread]);
    }
    return longest;
}

void records_settle_times(const struct records *records)
{
    struct stored_process *process = records->process;
    for (uint32_t i = 0; i < process->node_count; i++) {
        convert_node(records, i);
    }
    charge_open_intervals(records);
    settle_workers(records);
    double longest = longest_thread_s(process);
    double wall_s = seconds(records, records->end_ticks - process->header.start_ticks - process->header.paused_ticks);
    process->wall_s = MAX(wall_s, longest);
    process->clock_s = process->header.clock_cost / 1000.0 * process->tick_s;
}
