/* Finds teams with more threads than CPUs. Their threads also wait for each other's turn on a CPU, which is not the
 * program's fault, so these findings have the first claim on that waiting. */
#include "measure/analysis/findings/wording.h"
#include "measure/analysis/machine/placement.h"
#include "measure/analysis/machine/turns.h"
#include "measure/analysis/model/cpus.h"
#include "measure/analysis/model/module.h"
#include "measure/analysis/openmp/runtime_time.h"
#include "measure/analysis/repairs/repair.h"
#include "pomp/facts.h"

#include <math.h>

struct crowding {
    struct cpus cpus; /* of the process that had fewest for each of its threads */
    double threads_per_cpu;
    const char *host;
    struct placement placement;
    struct runtime_time sampled;
};

/* Over the parallel regions that had more threads than CPUs. */
struct crowd {
    GPtrArray *teams; /* the outermost of them */
    const struct path *longest;
    double threads;
};

static void read_crowding(void *state, struct model *model, const struct loaded_process *process)
{
    struct crowding *crowding = state;
    const struct stored_process *stored = process->stored;
    struct cpus cpus = cpus_of(stored);
    double threads_per_cpu = stored->thread_count / MIN(cpus.allowed, cpus.machine);
    if (threads_per_cpu > crowding->threads_per_cpu) {
        *crowding = (struct crowding){cpus, threads_per_cpu, model_string(model, stored_fact(stored, FACT_HOST)),
                                      crowding->placement, crowding->sampled};
    }
    runtime_time_read(&crowding->sampled, model, process);
    placement_read(&crowding->placement, process);
}

static struct crowd crowd_of(const struct model *model, double cpus)
{
    struct crowd crowd = {.teams = g_ptr_array_new()};
    g_autofree bool *counted = g_new0(bool, model->path_count);
    for (uint32_t i = 1; i < model->path_count; i++) {
        const struct path *path = model->paths[i];
        counted[i] = counted[path->parent->index];
        /* The deeper teams of a recursion are folded into one path, and only the number of threads shows them. */
        double width = path->recursive ? (double)model->thread_count / model->rank_count : path->teams.width;
        if (path->team == path && path->teams.size > 1 && width > threshold.crowded_load * cpus) {
            if (!counted[i]) {
                g_ptr_array_add(crowd.teams, (void *)path);
            }
            crowd.threads = MAX(crowd.threads, round(width));
            crowd.longest = crowd.longest && crowd.longest->teams.span_s >= path->teams.span_s ? crowd.longest : path;
            counted[i] = true;
        }
    }
    return crowd;
}

/* On all usable CPUs the team would take allowed / usable of its time. The saving comes out of its waiting first. */
static void add_confinement(struct model *model, const struct crowd *crowd, double allowed, double available,
                            const struct placement *placement)
{
    struct finding *finding = findings_add(model, PROBLEM_CONFINED_THREADS, crowd->longest->region);
    double usable = MIN(crowd->threads, available);
    for (guint i = 0; i < crowd->teams->len; i++) {
        const struct path *team = crowd->teams->pdata[i];
        double gain_s = path_wall_s(model, team, team->teams.shared_thread_s) * (1 - allowed / usable);
        double rest_s = ledger_claim(finding, accounts_below(team, ACCOUNT_ANY_WAITING, NULL), gain_s);
        ledger_claim(finding, accounts_below(team, ACCOUNT_WORK, NULL), rest_s);
    }
    finding_count(finding, "threads", llround(crowd->threads));
    finding_count(finding, "allowed_cpus", llround(allowed));
    finding_count(finding, "machine_cpus", llround(available));
    finding_count(finding, "usable_cpus", llround(usable));
    finding_evidence(
        finding, "{threads:thread} could run only on {allowed_cpus:CPU}, although the machine has {machine_cpus}%s.",
        model->has_mpi ? " for each rank" : "");
    if (model->has_mpi) {
        finding_advice(finding, "Give each rank a CPU for each thread: mpirun --map-by slot:PE={usable_cpus:digits}, "
                                "or srun -c {usable_cpus:digits}.");
    } else if (placement->is_bound) {
        advise_binding(finding, placement);
        finding_advice(finding, "If that is not enough, check taskset and the CPUs that the job asks for.");
    } else {
        finding_advice(finding, "Widen the binding: check taskset, OMP_PLACES, GOMP_CPU_AFFINITY and the CPUs that the "
                                "job asks for. If it can have no more, set OMP_NUM_THREADS={allowed_cpus:digits}.");
    }
}

static bool has_short_passes(const struct path *team)
{
    return (double)team->teams.instances >= threshold.least_repeats &&
           team->teams.span_s < threshold.longest_stall_s * (double)team->teams.instances;
}

/* The share of a team's waiting during which its CPUs did none of the program's work; 1 without enough timer samples.
 * To wait for a thread that computes on a shared CPU loses nothing. */
static double lost_share_of_wait(const struct model *model, const struct runtime_time *sampled, const struct path *team,
                                 double cpus)
{
    double count = 0, useful_s = 0;
    for (const struct path *path = team; path; path = path_next_below(path, team)) {
        struct runtime_tally tally = runtime_tally_at(sampled, path);
        count += tally.count;
        useful_s += tally.all_s - tally.runtime_s;
    }
    double waiting_s = ledger_seconds(model, accounts_below(team, ACCOUNT_ANY_WAITING, NULL));
    double lost_s =
        ledger_seconds(model, accounts_below(team, ACCOUNT_ANY, NULL)) - useful_s / model->rank_count / cpus;
    return count >= threshold.least_chunk_samples && waiting_s > 0 ? CLAMP(lost_s / waiting_s, 0, 1) : 1;
}

/* In a pass shorter than a turn on a CPU, all waiting is for turns, and so is that of a team which does little but run
 * this one. With a CPU for each thread, only the work would remain. */
static void claim_short_turns(struct finding *finding, const struct runtime_time *sampled, const struct path *team,
                              double load, double cpus)
{
    const struct model *model = finding->model;
    while (team->parent->team && 2 * ledger_seconds(model, accounts_below(team, ACCOUNT_ANY, NULL)) >
                                     ledger_seconds(model, accounts_below(team->parent->team, ACCOUNT_ANY, NULL))) {
        team = team->parent->team;
    }
    struct accounts waiting = accounts_below(team, ACCOUNT_ANY_WAITING, NULL);
    double waiting_s = ledger_seconds(model, waiting);
    double needed_s = (load - 1) * ledger_seconds(model, accounts_below(team, ACCOUNT_WORK, NULL));
    double unneeded = waiting_s > 0 ? MAX(1 - needed_s / waiting_s, 1 - 1 / load) : 0;
    double saved = MIN(unneeded, lost_share_of_wait(model, sampled, team, cpus));
    ledger_claim_share(finding, waiting, saved);
    ledger_write_off(finding, waiting, 1 - saved);
}

static void add_excess(struct model *model, const struct crowd *crowd, const struct crowding *crowding)
{
    const struct cpus *had = &crowding->cpus;
    double cpus = MIN(had->allowed, had->machine);
    const char *asked = model_variable(model, "OMP_NUM_THREADS");
    bool has_quota = had->has_quota && had->machine < had->allowed;
    bool is_nested = crowd->longest->parent->team || crowd->longest->recursive;
    bool forks_often = is_nested && has_short_passes(crowd->longest);
    struct finding *finding =
        findings_add(model, forks_often ? PROBLEM_NESTED_CROWD : PROBLEM_TOO_MANY_THREADS, crowd->longest->region);
    for (guint i = 0; i < crowd->teams->len; i++) {
        const struct path *team = crowd->teams->pdata[i];
        if (has_short_passes(team) && !had->waits_passively) {
            claim_short_turns(finding, &crowding->sampled, team, crowd->threads / cpus, cpus);
        } else {
            claim_turns(finding, team, crowd->threads / cpus,
                        had->waits_passively ? 0 : lost_share_of_wait(model, &crowding->sampled, team, cpus));
        }
    }
    finding_count(finding, "threads", llround(crowd->threads));
    finding_number(finding, "cpus", cpus);
    finding_count(finding, "advised_threads", (uint64_t)cpus);
    finding_evidence(finding,
                     "{threads:thread} shared {cpus:CPU}%s, so they also waited for their turn on one, and other "
                     "figures are inflated.",
                     has_quota ? " (the quota of their control group)" : "");
    if (is_nested) {
        finding_advice(finding,
                       "Keep nested teams to {advised_threads:thread} in all, or set OMP_MAX_ACTIVE_LEVELS=1.");
    } else if (asked && g_ascii_strtod(asked, NULL) >= 1 && g_ascii_strtod(asked, NULL) <= cpus) {
        finding_advice(finding, "The program overrides OMP_NUM_THREADS. Remove its num_threads clause or its call of "
                                "omp_set_num_threads, or make that ask for {advised_threads:thread}.");
    } else {
        finding_advice(
            finding,
            "Run with OMP_NUM_THREADS={advised_threads:digits}, check for num_threads clauses, and measure again.");
        finding_set_variable(finding, "OMP_NUM_THREADS", say("%u", (unsigned)cpus).text);
    }
}

/* Waking a thread takes microseconds when a CPU is free for it. */
static void warn_of_busy_machine(void *state, struct model *model)
{
    (void)state;
    double late_s = 0, forks = 0;
    for (uint32_t i = 1; i < model->path_count; i++) {
        const struct totals *totals = &model->paths[i]->totals;
        if (totals->fork_s > threshold.slow_fork_s * (double)totals->visits) {
            late_s += totals->fork_s;
            forks += (double)totals->visits;
        }
    }
    if (!model->lacked_cpus && !model->was_disturbed &&
        late_s >
            threshold.busy_machine_share * model->seconds[METRIC_TIME] + threshold.first_fork_s * model->thread_count) {
        model_warn(model,
                   "Threads began %s after their fork, in the mean, so other work was probably using their CPUs. "
                   "That inflates waiting: measure again on a quiet machine.",
                   say_seconds(late_s / forks).text);
    }
}

static void detect_crowding(void *state, struct model *model)
{
    struct crowding *crowding = state;
    struct cpus cpus = crowding->cpus;
    struct crowd crowd = crowd_of(model, crowding->threads_per_cpu > 1 ? MIN(cpus.allowed, cpus.machine) : INFINITY);
    double available = floor(cpus.machine / model_ranks_on(model, crowding->host));
    model->lacked_cpus |= crowd.longest != NULL;
    if (crowd.longest && isfinite(available) && available > cpus.allowed) {
        add_confinement(model, &crowd, cpus.allowed, available, &crowding->placement);
    } else if (crowd.longest) {
        add_excess(model, &crowd, crowding);
    }
    g_ptr_array_unref(crowd.teams);
    runtime_time_clear(&crowding->sampled);
}

const struct analysis_module crowding_module = {
    .state_size = sizeof(struct crowding),
    .read = read_crowding,
    .phases = {[PHASE_DETECT] = detect_crowding, [PHASE_EXPLAIN] = warn_of_busy_machine}};
