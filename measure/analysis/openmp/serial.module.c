/* Finds time in which threads had no team: serial code, directives that had no effect, and teams that were too small.
 */
#include "measure/analysis/findings/ledger.h"
#include "measure/analysis/model/module.h"
#include "measure/analysis/openmp/cached_data.h"
#include "measure/analysis/openmp/ignored_directives.h"
#include "measure/analysis/openmp/schedule.h"
#include "measure/analysis/openmp/team_size.h"
#include "measure/analysis/samples/serial_evidence.h"

/* A timer sample of the program's own serial code. */
struct serial_sample {
    const struct path *path;
    const struct region *next_parallel;  /* NULL at the end of the run */
    struct ignored_directive *directive; /* or NULL */
    double seconds;
};

struct serial {
    struct launch launch;
    double tail_s, sampled_s; /* summed over processes */
    const struct path *last;
    GArray *samples; /* struct serial_sample */
    GHashTable *ignored_directives;
};

/* What all serial phases have in common. */
struct serial_code {
    double threads;              /* that could share the work */
    double all_s;                /* summed over threads */
    double own_s;                /* of that, the program's own code: not MPI, BLAS or measuring */
    double ignored_s;            /* of that, under directives that the compiler ignored */
    double orphans_s;            /* in orphaned constructs, which all_s leaves out */
    const struct path *heaviest; /* function or user region, or NULL */
    /* By the region that ends a phase, and last for the end of the run: sampled time, and the part under directives. */
    struct sampled_phase {
        double all_s, under_directives_s;
    } * phases;
};

static bool is_task(enum pomp_kind kind)
{
    return kind == KIND_TASK || kind == KIND_TASKLOOP;
}

/* Worksharing or tasks that one thread met outside any team. */
static bool is_orphan(const struct path *path)
{
    enum pomp_kind kind = path_kind(path);
    if (path->team || (kind != KIND_LOOP && kind != KIND_SECTIONS && kind != KIND_WORKSHARE && !is_task(kind)) ||
        path->totals.inclusive_s < threshold.shortest_shared_s * (double)path->totals.visits) {
        return false;
    }
    for (const struct path *outer = path; outer; outer = outer->parent) {
        if (path_kind(outer) == KIND_TARGET || path_kind(outer) == KIND_TEAMS) {
            return false;
        }
    }
    return !path->region->combined && !directive_has(path->region, "parallel");
}

static bool is_own_code_without_team(const struct path *path)
{
    return !path->team && metric_of_self(path_kind(path)) == METRIC_OWN_CODE;
}

static bool is_in_orphan(const struct path *path)
{
    while (path && !is_orphan(path)) {
        path = path->parent;
    }
    return path;
}

static bool is_own_serial_code(const struct path *path)
{
    return is_own_code_without_team(path) && !is_in_orphan(path);
}

/* The outermost region that the first thread ran last, or NULL. */
static const struct path *last_region(const struct loaded_process *process)
{
    const struct stored_process *stored = process->stored;
    const struct path *last = NULL;
    double last_fork_s = 0;
    for (const struct stored_team *team = stored->teams; team < stored->teams + stored->team_count; team++) {
        if (team->last_fork_s >= last_fork_s && stored->nodes[team->node].thread == 0 &&
            is_outermost_team(process->paths[team->node])) {
            last = process->paths[team->node];
            last_fork_s = team->last_fork_s;
        }
    }
    return last;
}

static void read_samples(struct serial *serial, struct model *model, const struct loaded_process *process)
{
    const struct stored_samples *sampled = &process->stored->sampled;
    if (!serial->samples) {
        serial->samples = g_array_new(false, false, sizeof(struct serial_sample));
        serial->ignored_directives = ignored_directives_new();
    }
    for (const struct stored_sample *each = sampled->samples; each < sampled->samples + sampled->sample_count; each++) {
        const struct path *path = process->paths[each->node];
        serial->sampled_s += each->count ? each->seconds : 0;
        if (each->is_serial && each->count && is_own_code_without_team(path)) {
            struct serial_sample sample = {
                path, each->next_region == STORED_NONE ? NULL : process->regions[each->next_region],
                ignored_directive_at(serial->ignored_directives, model, each->frame), each->seconds};
            if (sample.directive) {
                sample.directive->samples += each->count;
            }
            g_array_append_val(serial->samples, sample);
        }
    }
}

static void read_serial(void *state, struct model *model, const struct loaded_process *process)
{
    struct serial *serial = state;
    const struct stored_process *stored = process->stored;
    launch_read(&serial->launch, model, stored);
    read_samples(serial, model, process);
    const struct path *last = last_region(process);
    if (last) {
        serial->tail_s += stored->serial_tail_s;
        serial->last = last;
    }
}

static struct serial_code serial_code_of(const struct model *model, double threads)
{
    struct serial_code code = {.threads = threads, .phases = g_new0(struct sampled_phase, model->region_count + 1)};
    for (uint32_t i = 0; i < model->path_count; i++) {
        const struct path *path = model->paths[i];
        if (!path->team) {
            *(is_in_orphan(path) ? &code.orphans_s : &code.all_s) += path->totals.self_s + path->totals.wait_s;
        }
        if (is_own_serial_code(path)) {
            code.own_s += path_work_s(path);
            if (path->region && (!code.heaviest || path->totals.self_s > code.heaviest->totals.self_s)) {
                code.heaviest = path;
            }
        }
    }
    if (code.heaviest && code.heaviest->totals.self_s < threshold.dominant_serial_share * code.own_s) {
        code.heaviest = NULL;
    }
    return code;
}

static struct sampled_phase *phase_before(const struct model *model, const struct serial_code *code,
                                          const struct region *next_parallel)
{
    return &code->phases[next_parallel ? next_parallel->index : model->region_count];
}

/* Gives each ignored directive its seconds, and returns those that have any. */
static GPtrArray *divide_samples(const struct model *model, const GArray *samples, struct serial_code *code)
{
    GPtrArray *ignored = g_ptr_array_new();
    for (guint i = 0; samples && i < samples->len; i++) {
        const struct serial_sample *sample = &g_array_index(samples, struct serial_sample, i);
        struct sampled_phase *phase = phase_before(model, code, sample->next_parallel);
        struct ignored_directive *directive = sample->directive;
        bool is_ignored = directive && (double)directive->samples >= threshold.least_hot_samples && sample->seconds > 0;
        phase->all_s += sample->seconds;
        phase->under_directives_s += is_ignored || is_in_orphan(sample->path) ? sample->seconds : 0;
        if (is_ignored && !is_in_orphan(sample->path)) {
            if (!(directive->seconds > 0)) {
                g_ptr_array_add(ignored, directive);
            }
            directive->seconds += sample->seconds;
            code->ignored_s += sample->seconds;
        }
    }
    return ignored;
}

/* The part of a serial phase that has no finding of its own. Without samples it is the same share of every phase. */
static double plain_part_s(const struct model *model, const struct serial_code *code,
                           const struct region *next_parallel, double serial_s)
{
    const struct sampled_phase *phase = phase_before(model, code, next_parallel);
    double orphans_s = code->orphans_s;
    double under_directives = phase->all_s > 0 ? phase->under_directives_s / phase->all_s
                              : orphans_s > 0  ? orphans_s / (code->all_s + orphans_s)
                                               : 0;
    return MIN(serial_s * (1 - under_directives), MAX(0, code->all_s - code->ignored_s));
}

static void claim_serial_share(struct finding *finding, const struct serial_code *code, double part_s, double whole_s)
{
    ledger_claim_share(finding, accounts_below(finding->model->paths[0], ACCOUNT_WORK, is_own_serial_code),
                       whole_s > 0 ? MIN(1, part_s / whole_s) * (1 - 1 / code->threads) : 0);
    finding_number(finding, "usable_threads", code->threads);
}

/* A profile does not say which serial code ran in which phase, so each stretch claims its share of all of it. */
static void report_stretch(struct model *model, const struct serial_code *code, const struct stretch *stretch)
{
    if (!findings_worth_showing(model, stretch->seconds)) {
        return;
    }
    struct finding *finding =
        findings_add(model, stretch->is_last ? PROBLEM_SERIAL_LAST : PROBLEM_SERIAL_BEFORE, stretch->beside);
    /* Samples show a library's own time; a phase also holds the calls of MPI and BLAS. */
    double whole_s = stretch->origin == ORIGIN_USER ? code->all_s : code->own_s;
    double own_share = whole_s > 0 ? code->own_s / whole_s : 0;
    finding->estimated = own_share < threshold.certain_own_share;
    /* A barrier delays all threads, while sharing saves only a part of the code's time. */
    double barriers_s = stretch->barriers_s > 0 ? stretch->barriers_s / (1 - 1 / code->threads) : 0;
    claim_serial_share(finding, code, stretch->seconds - barriers_s, whole_s);
    stretch_explain(finding, stretch, stretch->seconds * own_share, code->heaviest);
    if (stretch->origin == ORIGIN_USER && !stretch->is_last) {
        claim_wait_for_cached_data(finding, stretch->beside, stretch->beside_s / model->rank_count);
    }
}

static void add_phases_before(struct stretches *stretches, const struct model *model, const struct serial_code *code,
                              const struct region *region)
{
    double serial_s = 0, forks_s = 0;
    uint64_t phases = 0;
    for (const struct path *path = region->paths; path; path = path->next_of_region) {
        serial_s += path->serial_s;
        phases += is_outermost_team(path) ? path->teams.instances : 0;
        forks_s += is_outermost_team(path) ? path->totals.fork_s / path->teams.size : 0;
    }
    serial_s = plain_part_s(model, code, region, serial_s);
    uint64_t phases_of_rank = MAX(phases / model->rank_count, 1);
    /* Shorter code can still be shared inside the region, for a barrier. That costs about what the fork does. */
    double barriers_s = MAX(forks_s, threshold.lone_fork_s * (double)phases);
    if (serial_s >= threshold.shortest_shared_s * (double)phases) {
        stretches_add(stretches, region, region, serial_s, phases_of_rank, 0);
    } else if ((double)phases_of_rank >= threshold.least_repeats && !region->library &&
               serial_s * (1 - 1 / code->threads) >= threshold.least_saving_ratio * barriers_s) {
        stretches_add(stretches, region, region, serial_s, phases_of_rank, barriers_s);
    }
}

static void add_ignored(struct model *model, const struct serial_code *code, const struct ignored_directive *directive,
                        double sampled_s)
{
    struct finding *finding = findings_add(model, PROBLEM_IDLE_DIRECTIVE, NULL);
    ignored_directive_explain(finding, directive, false);
    finding->is_mistake = directive->seconds >= threshold.notable_share * sampled_s;
    claim_serial_share(finding, code, directive->seconds, code->own_s);
    finding_seconds(finding, "alone_s", directive->seconds / model->rank_count);
    finding_evidence(finding, "Timer samples show that one thread ran its code alone for {alone_s}.");
}

struct orphans {
    const struct region *longest;
    double longest_s, alone_s;
    GPtrArray *paths;
    bool has_team_elsewhere;
};

static void add_orphan(struct orphans *orphans, const struct model *model, const struct region *region)
{
    for (const struct path *path = region->paths; path; path = path->next_of_region) {
        orphans->has_team_elsewhere |= path->team != NULL;
        /* Where several threads met it, they may be a team that was not measured. */
        if (is_orphan(path) && !is_in_orphan(path->parent) && path->cell_count <= model->rank_count) {
            orphans->paths = orphans->paths ? orphans->paths : g_ptr_array_new();
            g_ptr_array_add(orphans->paths, (void *)path);
            orphans->alone_s += path->totals.inclusive_s;
            orphans->longest = path->totals.inclusive_s >= orphans->longest_s ? region : orphans->longest;
            orphans->longest_s = MAX(orphans->longest_s, path->totals.inclusive_s);
        }
    }
}

static void report_orphans(struct model *model, const struct serial_code *code, struct orphans orphans)
{
    g_autoptr(GPtrArray) paths = orphans.paths;
    if (!paths) {
        return;
    }
    struct finding *finding = findings_add(model, PROBLEM_IDLE_DIRECTIVE, orphans.longest);
    for (guint i = 0; i < paths->len; i++) {
        ledger_claim_share(finding, accounts_below(paths->pdata[i], ACCOUNT_WORK, is_own_code_without_team),
                           1 - 1 / code->threads);
    }
    finding_seconds(finding, "alone_s", orphans.alone_s / model->rank_count);
    finding_number(finding, "usable_threads", code->threads);
    finding_evidence(finding,
                     "It was reached outside any parallel region, so it had no team to share its work with: "
                     "one thread ran %s for {alone_s}.",
                     is_task(orphans.longest->kind) ? "such tasks" : "it");
    finding_advice(finding, "%s",
                   is_task(orphans.longest->kind)
                       ? "Put a parallel region, and inside that a single block, around the code that makes the tasks."
                   : orphans.has_team_elsewhere
                       ? "Other calls reach it from a parallel region: put one around these calls too."
                       : "Add the word parallel to the directive, without any nowait, and make private the variables "
                         "that each thread needs for itself.");
}

static void detect_serial(void *state, struct model *model)
{
    const struct serial *serial = state;
    g_autoptr(GArray) samples = serial->samples;
    struct usable_threads usable = usable_threads_of(model, &serial->launch);
    struct serial_code code = serial_code_of(model, usable.count);
    g_autoptr(GPtrArray) ignored = divide_samples(model, samples, &code);
    for (guint i = 0; i < ignored->len; i++) {
        add_ignored(model, &code, ignored->pdata[i], serial->sampled_s);
    }
    struct stretches stretches = stretches_new(model);
    struct orphans tasks = {0}; /* one team would serve them all */
    for (uint32_t i = 0; i < model->region_count; i++) {
        const struct region *region = model->regions[i];
        if (region->kind == KIND_PARALLEL) {
            add_phases_before(&stretches, model, &code, region);
            check_team_size(model, usable, region);
        } else {
            struct orphans worksharing = {0};
            add_orphan(is_task(region->kind) ? &tasks : &worksharing, model, region);
            report_orphans(model, &code, worksharing);
        }
    }
    report_orphans(model, &code, tasks);
    if (serial->last) {
        stretches_add(&stretches, NULL, serial->last->region, plain_part_s(model, &code, NULL, serial->tail_s), 1, 0);
    }
    for (guint i = 0; i < stretches.all->len; i++) {
        report_stretch(model, &code, stretches.all->pdata[i]);
    }
    model->start_up_s = stretches.start_up_s / MAX(model->rank_count, 1);
    stretches_clear(&stretches);
    g_free(code.phases);
    if (serial->ignored_directives) {
        g_hash_table_unref(serial->ignored_directives);
    }
}

const struct analysis_module serial_module = {
    .state_size = sizeof(struct serial), .read = read_serial, .phases[PHASE_DETECT] = detect_serial};
