#include "measure/analysis/samples/costs.h"

#include "measure/analysis/findings/ledger.h"
#include "measure/analysis/findings/wording.h"
#include "measure/analysis/samples/samples.h"
#include "measure/symbols/symbols.h"
#include "pomp/facts.h"

#include <string.h>

static guint slot_of(const struct region *region)
{
    return region ? region->index + 1 : 0;
}

/* COST_KINDS for plain computing. */
static enum cost_kind kind_of(enum sample_kind kind, unsigned calls)
{
    if (kind == SAMPLE_PAGE_FAULT) {
        return COST_PAGE_FAULTS;
    }
    if (calls & (CALL_THROW | CALL_SEEDING)) {
        return calls & CALL_THROW ? COST_THROW : COST_SEEDING;
    }
    if (calls & (CALL_ALLOCATOR | CALL_MAPPING)) {
        return kind == SAMPLE_SYSTEM_CALL && !(calls & CALL_LOCK) ? COST_MAPPING : COST_ALLOCATOR;
    }
    if (calls & CALL_LOCK) {
        return calls & CALL_STREAM ? COST_STREAM_LOCK : COST_LOCK;
    }
    if (calls & CALL_RANDOM) {
        return COST_SHARED_STATE;
    }
    return calls & CALL_SLEEP           ? COST_SLEEP
           : kind == SAMPLE_SYSTEM_CALL ? COST_SYSTEM_CALLS
           : calls & CALL_STREAM        ? COST_STREAM
           : calls & CALL_CLOCK         ? COST_CLOCK
           : calls & CALL_REFILL        ? COST_REFILL
                                        : COST_KINDS;
}

static void add_line(struct cost *cost, struct cost_line line)
{
    cost->lines = cost->lines ? cost->lines : g_array_new(false, false, sizeof line);
    for (guint i = 0; i < cost->lines->len; i++) {
        struct cost_line *known = &g_array_index(cost->lines, struct cost_line, i);
        if (known->code->place == line.code->place && known->code->file == line.code->file) {
            known->inlined_at = line.seconds > known->seconds ? line.inlined_at : known->inlined_at;
            known->callee = line.seconds > known->seconds ? line.callee : known->callee;
            known->calls |= line.calls;
            known->seconds += line.seconds;
            known->blocked_s += line.blocked_s;
            known->is_release &= line.is_release;
            return;
        }
    }
    g_array_append_val(cost->lines, line);
}

static struct cost_line line_of(const struct attribution *attribution, double seconds, double blocked_s)
{
    const char *callee = attribution->callee;
    bool is_release = callee && attribution->calls & CALL_LOCK &&
                      (strstr(callee, "unlock") || strstr(callee, "::~") || strstr(callee, "notify") ||
                       strstr(callee, "cond_signal") || strstr(callee, "cond_broadcast") || strstr(callee, "sem_post"));
    return (struct cost_line){
        attribution->line, attribution_inlined_at(attribution), callee, attribution->calls, seconds, blocked_s,
        is_release};
}

/* A spin lock that is free is taken by the function's first instructions. */
static bool is_spinning(struct model *model, const struct stored_frame *frame)
{
    const uint64_t first_try_bytes = 12;
    return frame->module &&
           symbols_find_symbol(model_symbols(model), frame->module->path, frame->module->build, frame->offset)
                   .symbol_offset >= first_try_bytes;
}

static void add_sample(struct model *model, struct cost *cost, const struct stored_sample *sample,
                       const struct attribution *attribution)
{
    bool is_waiting = sample->kind == SAMPLE_SYSTEM_CALL ||
                      (attribution->calls & CALL_SPIN_LOCK && is_spinning(model, sample->frame));
    cost->seconds += sample->seconds;
    cost->count += (double)sample->count;
    cost->waiting_s += is_waiting ? sample->seconds : 0;
    cost->waiting_count += is_waiting ? (double)sample->count : 0;
    add_line(cost, line_of(attribution, sample->seconds, 0));
}

void cost_add_share(struct cost *sum, const struct cost *cost, double share)
{
    sum->seconds += share * cost->seconds;
    sum->blocked_s += share * cost->blocked_s;
    sum->blocked_count += cost->blocked_count;
    sum->count += cost->count;
    sum->waiting_s += share * cost->waiting_s;
    sum->waiting_count += cost->waiting_count;
    for (guint i = 0; cost->lines && i < cost->lines->len; i++) {
        struct cost_line line = g_array_index(cost->lines, struct cost_line, i);
        line.seconds *= share;
        line.blocked_s *= share;
        add_line(sum, line);
    }
}

void cost_add(struct cost *sum, const struct cost *cost)
{
    cost_add_share(sum, cost, 1);
}

void cost_add_blocked(struct cost *sum, const struct cost *cost)
{
    sum->seconds += cost->blocked_s;
    sum->blocked_s += cost->blocked_s;
    sum->blocked_count += cost->blocked_count;
    for (guint i = 0; cost->lines && i < cost->lines->len; i++) {
        struct cost_line line = g_array_index(cost->lines, struct cost_line, i);
        line.seconds = line.blocked_s;
        if (line.seconds > 0) {
            add_line(sum, line);
        }
    }
}

void cost_clear(struct cost *cost)
{
    g_clear_pointer(&cost->lines, g_array_unref);
}

static void free_region_costs(void *memory)
{
    struct region_costs *costs = memory;
    for (int kind = 0; kind < COST_KINDS; kind++) {
        cost_clear(&costs->of[kind]);
        cost_clear(&costs->seen_blocked[kind]);
    }
    g_free(costs);
}

static void make_room(struct costs *costs, const struct model *model)
{
    costs->regions = costs->regions ? costs->regions : g_ptr_array_new_with_free_func(free_region_costs);
    for (guint slot = costs->regions->len; slot <= model->region_count; slot++) {
        struct region_costs *added = g_new0(struct region_costs, 1);
        added->region = slot ? model->regions[slot - 1] : NULL;
        g_ptr_array_add(costs->regions, added);
    }
}

/* BLAS and MPI calls have findings of their own. */
static bool is_own_work(const struct path *path)
{
    return metric_of_self(path_kind(path)) == METRIC_OWN_CODE;
}

static enum cost_kind kind_of_block(enum block_cause cause, unsigned calls)
{
    switch (cause) {
    case BLOCKED_BY_THREAD:
        return kind_of(SAMPLE_SYSTEM_CALL, calls & CALL_SLEEP ? calls : calls | CALL_LOCK);
    case BLOCKED_BY_CALL:
        return kind_of(SAMPLE_SYSTEM_CALL, calls);
    case BLOCKED_BY_PAGE:
        return COST_PAGE_FAULTS;
    case BLOCKED_UNKNOWN:
        return COST_KINDS;
    default:
        return COST_SLEEP;
    }
}

static void read_blocks(struct costs *costs, const struct loaded_process *process,
                        const struct attribution *attributions)
{
    const struct stored_watch *watch = &process->stored->sampled.watch;
    for (uint32_t i = 0; i < watch->block_count; i++) {
        const struct stored_block *block = &watch->blocks[i];
        const struct path *path = process->paths[block->node];
        if (attributions[i].owner == OWNER_RUNTIME || !is_own_work(path)) {
            continue;
        }
        struct region_costs *in = costs->regions->pdata[slot_of(samples_region_of(path))];
        if (attributions[i].line && attributions[i].line->origin == ORIGIN_START_UP) {
            in->seen_in_start_up_s += block->seconds;
            continue;
        }
        enum cost_kind kind = kind_of_block(block->cause, attributions[i].calls);
        struct cost *cost = &in->seen_blocked[kind];
        cost->seconds += block->seconds;
        cost->blocked_s += block->seconds;
        cost->blocked_count += block->count;
        if (attributions[i].line && kind != COST_KINDS) {
            add_line(cost, line_of(&attributions[i], block->seconds, block->seconds));
        }
    }
    costs->lacks_stacks |= watch->totals.refused_stacks > 0;
}

/* A process that did not end normally has no facts on this, but its keeper has looked. */
static void read_usage(struct costs *costs, const struct stored_process *stored, double sampled_s)
{
    const struct watch_totals *seen = &stored->sampled.watch.totals;
    double cpu_s = stored_positive_fact(stored, FACT_CPU_TIME, 0) * 1e-9;
    costs->suspended_s += stored_positive_fact(stored, FACT_SUSPENDED, 0) * 1e-9;
    costs->lacks_usage |= cpu_s == 0;
    costs->lacks_other_cpu |= cpu_s == 0 && !seen->peak_bytes;
    costs->unsampled_cpu_s += cpu_s > 0 ? MAX(0, cpu_s - sampled_s) : (double)seen->other_cpu_ns * 1e-9;
    double counted_bytes = stored_positive_fact(stored, FACT_FAULTED_BYTES, (double)seen->faulted_bytes);
    costs->faulted_bytes += MAX(counted_bytes, (double)seen->faulted_bytes);
    costs->has_huge_pages |= (double)seen->faulted_bytes > threshold.least_refault_ratio * counted_bytes;
    costs->peak_bytes += stored_positive_fact(stored, FACT_PEAK_BYTES, (double)seen->peak_bytes);
}

/* Serial code that runs once has to build its data. Between the steps of a loop, it could keep them. */
static bool is_in_set_up(const struct loaded_process *process, const struct stored_sample *sample)
{
    const struct stored_process *stored = process->stored;
    if (process->paths[sample->node]->team) {
        return false;
    }
    double phases = 0;
    for (uint32_t i = 0; i < stored->team_count && sample->next_region != STORED_NONE; i++) {
        bool is_next = process->paths[stored->teams[i].node]->region == process->regions[sample->next_region];
        phases += is_next ? (double)stored->teams[i].instances : 0;
    }
    return phases < threshold.least_time_steps;
}

void costs_read(struct costs *costs, struct model *model, const struct loaded_process *process,
                const struct attribution *attributions)
{
    const struct stored_process *stored = process->stored;
    double sampled_s = 0;
    make_room(costs, model);
    for (uint32_t i = 0; i < stored->sampled.sample_count; i++) {
        const struct stored_sample *sample = &stored->sampled.samples[i];
        const struct path *path = process->paths[sample->node];
        enum cost_kind kind = kind_of(sample->kind, attributions[i].calls);
        sampled_s += sample->kind == SAMPLE_WITHOUT_CPU ? 0 : sample->seconds;
        costs->computing_s += attributions[i].line && kind != COST_SLEEP ? sample->seconds : 0;
        if (attributions[i].line && kind != COST_KINDS && sample->count && is_own_work(path) &&
            !(kind == COST_ALLOCATOR && is_in_set_up(process, sample))) {
            struct region_costs *in = costs->regions->pdata[slot_of(samples_region_of(path))];
            add_sample(model, &in->of[kind], sample, &attributions[i]);
        }
    }
    read_blocks(costs, process, attributions + stored->sampled.sample_count);
    read_usage(costs, stored, sampled_s);
}

/* Over the threads that worked in one region. */
struct thread_spread {
    double threads, undelayed_s, longest_undelayed_s;
};

/* Outside all regions, only the first thread's time is known to be the run's. */
static void add_split(struct region_costs *in, struct thread_spread *spread, const struct split_row *row)
{
    double blocked_s = row->region || row->thread == 0 ? row->parts[PART_BLOCKED] : 0;
    in->work_s -= row->parts[PART_WITHOUT_CPU];
    in->blocked_s += blocked_s;
    in->unsampled_kernel_s += row->unsampled_kernel_s;
    spread->threads++;
    double delayed_s = blocked_s + row->parts[PART_SYSTEM_CALLS];
    double undelayed_s = row->work_s - delayed_s - row->parts[PART_WITHOUT_CPU];
    spread->undelayed_s += undelayed_s;
    spread->longest_undelayed_s = MAX(spread->longest_undelayed_s, undelayed_s);
}

/* The clocks tell how long threads were blocked, and the keeper's looks how that is divided. A wait for another thread
 * is no loss if threads outside OpenMP may have been computing for half of it. */
static void place_blocked_time(struct region_costs *in, const struct costs *costs, bool may_hide_waiting)
{
    double seen_s = in->seen_in_start_up_s;
    for (int kind = 0; kind <= COST_KINDS; kind++) {
        seen_s += in->seen_blocked[kind].seconds;
    }
    double all_s = CLAMP(in->work_s, 0, in->blocked_s), scale = seen_s > 0 ? all_s / seen_s : 0;
    double unknown_s = seen_s > 0 ? scale * in->seen_blocked[COST_KINDS].seconds : all_s;
    bool is_loss =
        !costs->lacks_other_cpu && unknown_s + scale * in->seen_blocked[COST_LOCK].seconds > 2 * costs->unsampled_cpu_s;
    in->blocked_s = in->unplaced_s = is_loss && !may_hide_waiting ? unknown_s : 0;
    for (int kind = 0; kind < COST_KINDS && scale > 0; kind++) {
        if (kind != COST_LOCK || is_loss) {
            cost_add_share(&in->of[kind], &in->seen_blocked[kind], scale);
            in->blocked_s += scale * in->seen_blocked[kind].seconds;
        }
    }
}

static int by_work(const void *left, const void *right)
{
    double a = (*(struct region_costs *const *)left)->work_s, b = (*(struct region_costs *const *)right)->work_s;
    return (a < b) - (a > b);
}

void costs_settle(struct costs *costs, const struct model *model, const struct time_split *split)
{
    make_room(costs, model);
    for (uint32_t i = 0; i < model->path_count; i++) {
        const struct path *path = model->paths[i];
        struct region_costs *in = costs->regions->pdata[slot_of(samples_region_of(path))];
        in->work_s += is_own_work(path) ? path_work_s(path) : 0;
        in->is_in_team |= path->team != NULL;
        in->has_team_mates |= path->team && path->team->teams.width > 1;
    }
    costs->longest_first = g_ptr_array_new();
    g_autoptr(GList) rows = split->rows ? g_hash_table_get_keys(split->rows) : NULL;
    g_autofree struct thread_spread *spreads = g_new0(struct thread_spread, costs->regions->len);
    for (const GList *link = rows; link; link = link->next) {
        const struct split_row *row = link->data;
        add_split(costs->regions->pdata[slot_of(row->region)], &spreads[slot_of(row->region)], row);
    }
    for (guint slot = 0; slot < costs->regions->len; slot++) {
        struct region_costs *in = costs->regions->pdata[slot];
        const struct thread_spread *spread = &spreads[slot];
        if (in->has_team_mates && spread->threads > 0) {
            in->threads = spread->threads / model->rank_count;
            in->skew_s = spread->longest_undelayed_s - spread->undelayed_s / spread->threads;
        }
        place_blocked_time(in, costs, model->is_incomplete);
        g_ptr_array_add(costs->longest_first, in);
    }
    g_ptr_array_sort(costs->longest_first, by_work);
}

void costs_clear(struct costs *costs)
{
    g_clear_pointer(&costs->longest_first, g_ptr_array_unref);
    g_clear_pointer(&costs->regions, g_ptr_array_unref);
}

/* A lock is known by the line that takes it, although waking a thread may cost more than being woken. */
static int rank_of(const struct cost_line *line, const struct cost *cost)
{
    bool is_notable = line->seconds >= threshold.notable_share * cost->seconds;
    return !line->code->is_users                                        ? 0
           : line->calls & CALL_LOCK && !line->is_release && is_notable ? 2
           : line->seconds >= threshold.hot_share * cost->seconds       ? 2 - line->is_release
                                                                        : 0;
}

const struct cost_line *cost_hottest(const struct cost *cost)
{
    const struct cost_line *hottest = NULL;
    for (guint i = 0; cost->lines && i < cost->lines->len; i++) {
        const struct cost_line *line = &g_array_index(cost->lines, struct cost_line, i);
        int order = hottest ? rank_of(line, cost) - rank_of(hottest, cost) : 1;
        hottest = order > 0 || (order == 0 && line->seconds > hottest->seconds) ? line : hottest;
    }
    return hottest;
}

bool cost_is_large(const struct model *model, const struct region_costs *in, const struct cost *cost)
{
    return cost->seconds >= threshold.least_cost_share * in->work_s &&
           (in->is_in_team || cost->seconds >= threshold.major_gain_share * model->wall_s * model->rank_count);
}

struct words say_within(const struct region_costs *in)
{
    return in->region ? say("region at %s", say_place(in->region).text) : say("%s", "serial code");
}

struct words say_cost_line(const struct cost_line *line)
{
    const struct code_line *code = line->code;
    /* An inlined helper, such as a wrapper of free, says little without its caller. */
    bool is_helper = line->callee && line->inlined_at;
    return say("%s%s%s%s", code->is_users ? code->place : code->function, line->callee ? ", in " : "",
               line->callee ? line->callee : "", is_helper ? say(" (called from %s)", line->inlined_at).text : "");
}

void cost_place(struct finding *finding, const struct cost_line *line)
{
    if (line && line->code->is_users) {
        finding->file = model_string(finding->model, line->code->file);
        finding->line = line->code->line;
    }
}

void cost_claim(struct finding *finding, const struct region_costs *in, double thread_s)
{
    struct model *model = finding->model;
    double share = in->work_s > 0 ? MIN(thread_s / in->work_s, 1) : 0;
    for (uint32_t i = 0; i < model->path_count && share > 0; i++) {
        const struct path *path = model->paths[i];
        if (is_own_work(path) && samples_region_of(path) == in->region) {
            ledger_claim_share(finding, accounts_at(path, ACCOUNT_WORK | ACCOUNT_CAUSED), share);
        }
    }
    model->wasted_s += share * in->work_s;
}

/* Delays strike threads unequally, and differently in each pass. At worst one thread has all of them, and the others
 * wait. That waiting is blamed on the region, and cost_claim has taken its share of it already. */
void cost_claim_unevenness(struct finding *finding, const struct region_costs *in, const struct cost *delay)
{
    if (in->threads <= 1 || !(in->work_s > 0)) {
        return;
    }
    double rest_s = (delay->blocked_s + delay->waiting_s) / finding->model->rank_count * (1 - 1 / in->threads);
    for (const struct path *path = in->region->paths; path && rest_s > 0; path = path->next_of_region) {
        struct accounts caused = accounts_at(path, ACCOUNT_CAUSED);
        double held_s = ledger_seconds(finding->model, caused), taken_s = held_s * MIN(delay->seconds / in->work_s, 1);
        double claimed_s = CLAMP(held_s - in->skew_s, 0, rest_s);
        ledger_claim(finding, caused, MAX(0, claimed_s - taken_s));
        rest_s -= claimed_s;
    }
}

/* One repair serves all regions that reach the same line. */
struct finding *cost_finding_at(struct model *model, enum problem problem, const struct cost_line *line)
{
    for (guint i = 0; line && line->code->is_users && i < model->findings->len; i++) {
        struct finding *finding = model->findings->pdata[i];
        if (finding->problem == problem && finding->line == line->code->line &&
            g_strcmp0(finding->file, line->code->file) == 0) {
            return finding;
        }
    }
    return NULL;
}

void cost_add_region(struct finding *finding, const struct region_costs *in, const struct cost *cost)
{
    enum { MOST_NAMED = 2 };
    const struct figure *known = finding_figure(finding, "other_regions");
    uint64_t count = known ? known->value.count + 1 : 1;
    finding_count(finding, "other_regions", count);
    if (count <= MOST_NAMED) {
        struct words within = say("within_%u", (unsigned)count + 1), share = say("work_share_%u", (unsigned)count + 1);
        finding_text(finding, within.text, say_within(in).text);
        finding_share(finding, share.text, cost->seconds / MAX(in->work_s, cost->seconds));
        finding_evidence(finding, "It also took {%s} in the {%s}.", share.text, within.text);
    } else if (count == MOST_NAMED + 1) {
        finding_evidence(finding, "The gain includes further regions too.");
    }
}
