/* docs/reading-the-report.md gives these rules in words. */
#include "measure/analysis/openmp/blame.h"

#include "measure/analysis/findings/ledger.h"
#include "measure/analysis/model/flat_profile.h"
#include "measure/analysis/openmp/rivals.h"
#include "measure/analysis/openmp/schedule.h"

struct wait_records {
    const struct wait_record *first, *end;
};

static bool is_own_code(const struct path *path)
{
    return metric_of_self(path_kind(path)) == METRIC_OWN_CODE;
}

/* The cost of measuring is taken out of a path's work first, and what remains of it out of the waiting. */
static double own_wait_s(const struct path *path)
{
    const struct totals *totals = &path->totals;
    bool self_waits = metric_of_self(path_kind(path)) == metric_of_wait(path_kind(path));
    double unexplained_s = self_waits ? totals->overhead_s : MAX(0, totals->overhead_s - totals->self_s);
    return MAX(0, totals->wait_s + (self_waits ? totals->self_s : 0) - unexplained_s);
}

double team_passes(const struct model *model, const struct path *path)
{
    if (path->team == path) {
        return (double)MAX(path->teams.instances, 1) / model->rank_count;
    }
    double members = path->team && path_kind(path) != KIND_MASTER ? path->team->teams.size : 1;
    return MAX(1, (double)path->totals.visits / members / model->rank_count);
}

/* Moves wall time out of some accounts, and notes it as a loss of the cause. */
static void book_from(struct blame *blame, enum loss_kind kind, const struct path *cause, struct accounts from,
                      double thread_s)
{
    const struct path *place = from.path;
    struct loss *loss = &blame->losses[cause->region->index][kind];
    double wall_s = ledger_move(blame->model, from, cause, ACCOUNT_CAUSED, path_wall_s(blame->model, place, thread_s));
    if (wall_s > loss->largest_s) {
        loss->largest_s = wall_s;
        loss->cause = cause;
        loss->place = place;
        loss->in_cause = &blame->subtrees[cause->index];
        loss->in_team = &blame->subtrees[place->team ? place->team->index : 0];
    }
    loss->wall_s += wall_s;
    blame->caused_s[cause->index][kind] += wall_s;
}

static void book(struct blame *blame, enum loss_kind kind, const struct path *cause, const struct path *place,
                 double thread_s)
{
    book_from(blame, kind, cause, accounts_at(place, ACCOUNT_WAITING), thread_s);
}

/* Moves waiting to a lock or library call without noting a loss, because later code explains it there. Returns the
 * thread-seconds that it moved. */
static double pass_on(const struct blame *blame, const struct path *place, const struct path *to, enum account account,
                      double thread_s)
{
    double wall_s = path_wall_s(blame->model, place, thread_s);
    return wall_s > 0
               ? thread_s * ledger_move(blame->model, accounts_at(place, ACCOUNT_WAITING), to, account, wall_s) / wall_s
               : 0;
}

static bool has_tiny_tasks(const struct subtree *subtree)
{
    return (double)subtree->tasks >= threshold.least_repeats &&
           subtree->task_s < threshold.tiny_task_s * (double)subtree->tasks;
}

/* Where tasks are not seen, what looks like waiting may be their work. */
static void book_on_tasks(struct blame *blame, const struct subtree *tasks, const struct path *place, double thread_s)
{
    if (tasks->hides_tasks) {
        return;
    }
    if (has_tiny_tasks(tasks)) {
        book(blame, LOSS_TINY_TASKS, tasks->commonest_task, place, thread_s);
    } else if (tasks->longest_task && place->team->teams.size > 1) {
        book(blame, LOSS_SCARCE_TASKS, tasks->longest_task, place, thread_s);
    }
}

static void book_runtime_work(struct blame *blame, enum loss_kind kind, const struct path *cause,
                              const struct path *top, double thread_s)
{
    book_from(blame, kind, cause, accounts_below(top, ACCOUNT_WORK, is_own_code), thread_s);
    struct loss *loss = &blame->losses[cause->region->index][kind];
    loss->runtime_s = loss->cause == cause ? thread_s : loss->runtime_s;
}

/* Making a task is not timed apart from its maker. It is the work that timer samples did not find in the program's own
 * code, or without them a rule of thumb. */
static void book_task_creation(struct blame *blame, const struct path *team)
{
    const struct subtree *all = &blame->subtrees[team->index];
    if (!has_tiny_tasks(all)) {
        return;
    }
    struct runtime_tally tally = runtime_tally_below(blame->sampled, team);
    double work_s = all->plain_s + all->task_s, dearest_s = threshold.dearest_creation_s * (double)all->tasks;
    double own_s = tally.all_s - tally.runtime_s;
    own_s -= MIN(threshold.chunk_body_saving * own_s, threshold.task_body_saving_s * (double)all->tasks);
    double by_all_s = MIN(threshold.most_creation_share * work_s, threshold.usual_creation_s * (double)all->tasks);
    double creation_s = tally.count >= threshold.least_chunk_samples ? CLAMP(work_s - own_s, 0, dearest_s)
                                                                     : MAX(MIN(all->lone_s, dearest_s), by_all_s);
    book_runtime_work(blame, LOSS_TINY_TASKS, all->commonest_task, team, creation_s);
}

static bool is_within(const struct path *path, const struct path *ancestor)
{
    while (path && path->depth > ancestor->depth) {
        path = path->parent;
    }
    return path == ancestor;
}

/* How much longer the last thread spent in a cause than the others did, as thread-seconds of their waiting. */
static double lateness_s(const struct wait_record *record)
{
    return record->late_s * record->place->team->teams.size - record->all_s;
}

/* A cause answers only for the lateness that the causes directly inside it do not explain. The time noted for a lock
 * is its waiting alone, which encloses nothing. */
static double *own_latenesses(struct wait_records records)
{
    double *own_s = g_new0(double, records.end - records.first);
    g_autoptr(GHashTable) enclosing = g_hash_table_new(NULL, NULL);
    for (const struct wait_record *record = records.first; record < records.end; record++) {
        if (!record->cause || !path_is_lock(record->cause)) {
            g_hash_table_insert(enclosing, (void *)record->cause, &own_s[record - records.first]);
        }
    }
    for (const struct wait_record *record = records.first; record < records.end; record++) {
        double *outer_s = NULL;
        for (const struct path *path = record->cause; path && !outer_s; path = path->parent) {
            outer_s = g_hash_table_lookup(enclosing, path->parent);
        }
        own_s[record - records.first] += lateness_s(record);
        if (outer_s) {
            *outer_s -= lateness_s(record);
        }
    }
    return own_s;
}

/* Where the code of a cause lies: for the whole barrier interval, around the barrier. */
static const struct path *code_of(const struct wait_record *record)
{
    return record->cause ? record->cause : record->place->team == record->place ? record->place : record->place->parent;
}

/* The tasks that a barrier waited for: those run in it, and those run in what made threads late. */
static struct subtree tasks_before(const struct blame *blame, const struct path *barrier, struct wait_records records)
{
    struct subtree tasks = {0};
    for (const struct path *child = barrier->first_child; child; child = child->next_sibling) {
        if (barrier->team != barrier || metric_of_wait(path_kind(child)) == METRIC_TASKWAIT) {
            add_subtree(&tasks, &blame->subtrees[child->index]);
        }
    }
    for (const struct wait_record *record = records.first; record < records.end; record++) {
        if (record->cause && record->cause != barrier &&
            (barrier->team == barrier || !is_within(record->cause, barrier))) {
            add_subtree(&tasks, &blame->subtrees[record->cause->index]);
        }
    }
    return tasks;
}

/* Whether a library call could use the idle threads is for that library's module to say. */
static void book_on_block(struct blame *blame, const struct path *block, const struct path *place, double thread_s)
{
    const struct subtree *inside = &blame->subtrees[block->index];
    double own_share = inside->plain_s > 0 ? 1 - inside->library_s / inside->plain_s : 1, calls_s = 0;
    book(blame, LOSS_ONE_THREAD, block, place, own_share * thread_s);
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    for (const struct path *path = block; path && own_share < 1; path = path_next_below(path, block)) {
        if (path_is_library_call(path) && path->team == block->team && path_work_s(path) > 0) {
            g_ptr_array_add(calls, (void *)path);
            calls_s += path_work_s(path);
        }
    }
    for (guint i = 0; i < calls->len; i++) {
        const struct path *call = calls->pdata[i];
        pass_on(blame, place, call, ACCOUNT_CAUSED, (1 - own_share) * thread_s * path_work_s(call) / calls_s);
    }
}

static void book_on_cause(struct blame *blame, const struct wait_record *record, double thread_s, double *lock_s)
{
    if (!record->cause) {
        book(blame, LOSS_UNEQUAL, record->place, record->place, thread_s);
    } else if (path_is_lock(record->cause)) {
        lock_s[record->cause->index] += pass_on(blame, record->place, record->cause, ACCOUNT_WAITING, thread_s);
    } else if (path_is_for_one_thread(record->cause)) {
        book_on_block(blame, record->cause, record->place, thread_s);
    } else {
        book(blame, LOSS_UNBALANCED, record->cause, record->place, thread_s);
    }
}

/* A thread can be late only because it ran tasks, so a cause is blamed for no more waiting than its work outside tasks
 * could have produced. */
static void limit_by_plain_work(const struct blame *blame, struct wait_records records, double *own_s)
{
    for (const struct wait_record *record = records.first; record < records.end; record++) {
        const struct subtree *code = &blame->subtrees[code_of(record)->index];
        double plain_s = record->cause ? code->plain_s : code->plain_s - code->lone_s;
        if (!record->cause || !path_is_lock(record->cause)) {
            own_s[record - records.first] =
                MIN(own_s[record - records.first], plain_s * (record->place->team->teams.size - 1));
        }
    }
}

static double sum_of_positive(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += MAX(0, values[i]);
    }
    return sum;
}

static double whole_lateness_s(struct wait_records records)
{
    for (const struct wait_record *record = records.first; record < records.end; record++) {
        if (!record->cause) {
            return MAX(0, lateness_s(record));
        }
    }
    return 0;
}

static double most_latency_s(const struct path *barrier)
{
    return threshold.longest_latency_s * (double)barrier->totals.visits;
}

/* A thread that got no CPU to begin on also ends late, through no fault of the code that it ran. */
static double late_start_s(const struct path *barrier, double unexplained_s)
{
    const struct path *team = barrier->team;
    double delay_s = MAX(0, team->totals.fork_s - most_latency_s(team));
    return CLAMP(unexplained_s, 0, delay_s * (team->teams.size - 1));
}

/* In each pass of a short loop with a static schedule, the runtime may also divide the iterations and combine a
 * reduction. That is timed as work. */
static void book_loop_set_up(struct blame *blame, const struct path *barrier)
{
    const struct path *loop = barrier->team == barrier ? combined_part(barrier) : barrier;
    enum schedule_kind kind = loop && path_kind(loop) == KIND_LOOP ? schedule_of(loop->region).kind : SCHEDULE_UNSEEN;
    struct runtime_tally tally = runtime_tally_below(blame->sampled, barrier);
    double work_s = blame->subtrees[barrier->index].plain_s, own_s = tally.all_s - tally.runtime_s;
    if ((kind == SCHEDULE_NONE || kind == SCHEDULE_STATIC) && !loop->first_child &&
        tally.count >= threshold.least_chunk_samples) {
        double seen_s =
            MIN(tally.runtime_s - tally.waiting_s, threshold.dearest_creation_s * (double)loop->totals.visits);
        book_runtime_work(blame, LOSS_LATENCY, barrier, barrier, CLAMP(work_s - own_s, 0, seen_s));
    }
}

/* The run's first fork also creates the threads, which no repair of its region saves. Later ones cost about as much
 * as their joins, unless threads sleep between them, which soon costs more than any creation. */
static double thread_creation_s(const struct blame *blame, const struct path *barrier, double join_s)
{
    double excess_s = barrier == blame->first_team ? MAX(0, barrier->totals.fork_s - join_s) : 0;
    return excess_s <= threshold.first_fork_s * barrier->cell_count ? excess_s : 0;
}

/* The price of forks and barriers is a fault only where it is high beside the work between them. A team of one thread
 * still pays for its fork. */
static void book_latency(struct blame *blame, const struct path *barrier, double latency_s)
{
    double forks_s = barrier->totals.fork_s - thread_creation_s(blame, barrier, latency_s);
    double cost_s = latency_s + MIN(forks_s, most_latency_s(barrier));
    double work_s = blame->subtrees[barrier->index].plain_s + blame->subtrees[barrier->index].task_s;
    bool has_price = barrier->team == barrier || barrier->team->teams.size > 1;
    if (has_price && team_passes(blame->model, barrier) >= threshold.least_repeats &&
        cost_s >= threshold.least_latency_share * work_s) {
        book(blame, LOSS_LATENCY, barrier, barrier, cost_s);
        book_loop_set_up(blame, barrier);
    }
}

/* A profile does not time the fork of a team of one thread, so timer samples must show it. Dividing the loop of a
 * combined construct is part of that price. */
static void book_lone_forks(struct blame *blame, const struct path *team)
{
    const struct subtree *all = &blame->subtrees[team->index];
    const struct path *part = combined_part(team);
    struct runtime_tally below = runtime_tally_below(blame->sampled, team);
    double seen_s = runtime_tally_at(blame->sampled, team).runtime_s +
                    (part ? runtime_tally_at(blame->sampled, part).runtime_s : 0);
    double forks_s = CLAMP(all->plain_s - (below.all_s - below.runtime_s), 0,
                           MIN(seen_s, threshold.dearest_lone_fork_s * (double)team->teams.instances));
    if (blame->first_team && !all->tasks && below.count >= threshold.least_chunk_samples &&
        forks_s >= threshold.least_latency_share * all->plain_s) {
        book_runtime_work(blame, LOSS_LATENCY, team, team, forks_s);
    }
}

/* Without wait records: the construct that ends in the barrier. */
static const struct path *likeliest_cause(const struct path *barrier)
{
    return barrier->team == barrier ? combined_part(barrier) : path_kind(barrier) == KIND_BARRIER ? NULL : barrier;
}

static void book_barrier(struct blame *blame, const struct path *barrier, struct wait_records records, double *lock_s)
{
    size_t count = records.end - records.first;
    g_autofree double *own_s = own_latenesses(records);
    struct subtree tasks = tasks_before(blame, barrier, records);
    double wait_s = own_wait_s(barrier), late_s;
    if (tasks.longest_task || tasks.hides_tasks) {
        limit_by_plain_work(blame, records, own_s);
        double creation_s = threshold.dearest_creation_s * (double)tasks.tasks * (barrier->team->teams.size - 1);
        late_s = CLAMP(sum_of_positive(own_s, count) - (has_tiny_tasks(&tasks) ? creation_s : 0), 0, wait_s);
        book_on_tasks(blame, &tasks, barrier, wait_s - late_s);
    } else {
        double latency_s = CLAMP(wait_s - whole_lateness_s(records), 0, most_latency_s(barrier));
        late_s = wait_s - latency_s - late_start_s(barrier, wait_s - latency_s - whole_lateness_s(records));
        book_latency(blame, barrier, latency_s);
    }
    /* A thread waits for nobody while it is the whole team. */
    late_s = MIN(late_s, barrier->team->teams.shared_thread_s);
    double sum_s = sum_of_positive(own_s, count);
    for (size_t i = 0; i < count && sum_s > 0; i++) {
        book_on_cause(blame, &records.first[i], late_s * MAX(0, own_s[i]) / sum_s, lock_s);
    }
    if (!(sum_s > 0)) {
        book_on_cause(blame, &(struct wait_record){.place = barrier, .cause = likeliest_cause(barrier)}, late_s,
                      lock_s);
    }
}

/* Long waits go to whoever held the lock; short ones are not traced, and stay with the place that waited. `later_s` is
 * the waiting that the lock caused at barriers. */
static void book_lock(struct blame *blame, const struct path *lock, struct wait_records records, double later_s,
                      double rivalry_s)
{
    double wait_s = own_wait_s(lock), traced_s = 0;
    for (const struct wait_record *record = records.first; record < records.end; record++) {
        traced_s += record->holder && record->holder->paths ? record->all_s : 0;
    }
    double whole_s = MAX(wait_s, traced_s), lost_s = MIN(wait_s + later_s, rivalry_s);
    for (const struct wait_record *record = records.first; record < records.end && whole_s > 0; record++) {
        if (record->holder && record->holder->paths) {
            const struct path *holder = record->holder == lock->region ? lock : record->holder->paths;
            book(blame, LOSS_HELD, holder, lock, lost_s * record->all_s / whole_s);
            blame->losses[holder->region->index][LOSS_HELD].traced_s += path_wall_s(blame->model, lock, record->all_s);
        }
    }
    book(blame, LOSS_HELD, lock, lock, whole_s > 0 ? lost_s * (1 - traced_s / whole_s) : 0);
}

static struct wait_records *records_by_path(const struct model *model, const struct wait_record *records, size_t count)
{
    struct wait_records *by_path = g_new0(struct wait_records, model->path_count);
    for (const struct wait_record *record = records; record < records + count; record++) {
        struct wait_records *range = &by_path[record->place->index];
        range->first = range->first ? range->first : record;
        range->end = record + 1;
    }
    return by_path;
}

static void book_team_path(struct blame *blame, const struct path *path, struct wait_records records, double *lock_s)
{
    enum metric metric = metric_of_wait(path_kind(path));
    if (path->team == path) {
        book_task_creation(blame, path);
    }
    if (metric == METRIC_TASKWAIT) {
        const struct subtree *below = &blame->subtrees[path->index], *all = &blame->subtrees[path->team->index];
        /* What this thread ran meanwhile may be only the short tasks, while it waited for a long one elsewhere. */
        bool explains_wait =
            below->longest_task && below->longest_own_s * (double)path->totals.visits >= own_wait_s(path);
        book_on_tasks(blame, explains_wait && !has_tiny_tasks(all) ? below : all, path, own_wait_s(path));
    } else if (metric_infos[metric].parent == METRIC_BARRIER && path->totals.wait_s + path->totals.fork_s > 0) {
        book_barrier(blame, path, records, lock_s);
    } else if (path->team == path && path->teams.size <= 1) {
        book_lone_forks(blame, path);
    }
}

static const struct path *first_team_of(const struct model *model)
{
    for (uint32_t i = 1; i < model->path_count; i++) {
        if (model->paths[i]->teams.size > 1) {
            return model->paths[i];
        }
    }
    return NULL;
}

struct blame blame_waiting(const struct model *model, const struct runtime_time *sampled,
                           const struct wait_record *records, size_t count)
{
    struct blame blame = {model,
                          sampled,
                          first_team_of(model),
                          sum_subtrees(model),
                          g_malloc0_n(model->region_count, sizeof *blame.losses),
                          g_malloc0_n(model->path_count, sizeof *blame.caused_s)};
    g_autofree double *rivalry_s = rivalry_seconds(model);
    g_autofree struct wait_records *by_path = records_by_path(model, records, count);
    g_autofree double *lock_s = g_new0(double, model->path_count); /* waiting at barriers that each lock caused */
    for (uint32_t i = 1; i < model->path_count; i++) {
        if (model->paths[i]->team) {
            book_team_path(&blame, model->paths[i], by_path[i], lock_s);
        }
    }
    for (uint32_t i = 1; i < model->path_count; i++) {
        if (path_is_lock(model->paths[i])) {
            book_lock(&blame, model->paths[i], by_path[i], lock_s[i], rivalry_s[i]);
        }
    }
    return blame;
}

void blame_clear(struct blame *blame)
{
    g_free(blame->subtrees);
    g_free(blame->losses);
    g_free(blame->caused_s);
}
