/* Finds ranks whose threads compete for the same CPUs. A rank with too few CPUs for its own threads is found by
 * machine/crowding.module.c. */
#include "measure/analysis/machine/turns.h"
#include "measure/analysis/model/cpus.h"
#include "measure/analysis/model/module.h"
#include "measure/analysis/mpi/keys.h"
#include "measure/analysis/mpi/places.h"
#include "pomp/facts.h"

#include <math.h>

enum { CPU_COUNT = 64 * CPU_MASK_WORDS };

/* Of the processes of a rank in a run, the one that ran longest. */
struct hosted_rank {
    struct key key;
    const char *host;
    uint32_t rank;
    double wall_s, threads, allowed, machine;
    bool waits_passively;
    uint64_t cpus[CPU_MASK_WORDS];
};

/* The ranks of one run on one host. */
struct host {
    struct key key;
    const char *name;
    uint32_t ranks;
    double threads, machine;
    float load[CPU_COUNT]; /* threads that want each CPU */
};

struct sharing {
    GHashTable *ranks;
};

static void read_sharing(void *state, struct model *model, const struct loaded_process *process)
{
    struct sharing *sharing = state;
    const struct stored_process *stored = process->stored;
    struct cpus cpus = cpus_of(stored);
    if (!stored_fact(stored, FACT_RANK) || !isfinite(cpus.allowed)) {
        return;
    }
    sharing->ranks = sharing->ranks ? sharing->ranks : key_table_new(g_free);
    struct hosted_rank *rank = key_table_get(sharing->ranks, (struct key){{stored->run, process->rank}}, sizeof *rank);
    if (stored->wall_s >= rank->wall_s) {
        *rank = (struct hosted_rank){rank->key,
                                     model_string(model, stored_fact(stored, FACT_HOST)),
                                     process->rank,
                                     stored->wall_s,
                                     MIN(stored->thread_count, cpus.allowed),
                                     cpus.allowed,
                                     cpus.machine,
                                     cpus.waits_passively,
                                     {0}};
        for (uint32_t thread = 0; thread < stored->thread_count; thread++) {
            for (int word = 0; word < CPU_MASK_WORDS; word++) {
                rank->cpus[word] |= stored->threads[thread].cpus[word];
            }
        }
    }
}

static bool may_use(const struct hosted_rank *rank, int cpu)
{
    return rank->cpus[cpu / 64] >> cpu % 64 & 1;
}

static struct host *host_of(GHashTable *hosts, const struct hosted_rank *rank)
{
    return key_table_get(hosts, (struct key){{rank->key.words[0], (uintptr_t)rank->host}}, sizeof(struct host));
}

static void add_to_host(struct host *host, const struct hosted_rank *rank)
{
    host->name = rank->host;
    host->machine = isfinite(rank->machine) ? rank->machine : MAX(host->machine, rank->allowed);
    host->ranks++;
    host->threads += rank->threads;
    for (int cpu = 0; cpu < CPU_COUNT; cpu++) {
        host->load[cpu] += may_use(rank, cpu) ? rank->threads / rank->allowed : 0;
    }
}

static double load_of(const struct host *host, const struct hosted_rank *rank)
{
    double sum = 0;
    for (int cpu = 0; cpu < CPU_COUNT; cpu++) {
        sum += may_use(rank, cpu) ? host->load[cpu] : 0;
    }
    return sum / rank->allowed;
}

static bool needs_cpu(const struct path *path)
{
    return !region_starts_mpi(path->region);
}

static struct finding *add_host(struct model *model, enum problem problem, const struct host *host)
{
    struct finding *finding = findings_add(model, problem, NULL);
    finding_text(finding, "host", host->name);
    finding_count(finding, "ranks", host->ranks);
    finding_count(finding, "threads", llround(host->threads));
    finding_number(finding, "cpus", host->machine);
    finding_count(finding, "cpus_per_rank", (uint64_t)(host->machine / host->ranks));
    return finding;
}

/* With CPUs to spare, the whole run shrinks. */
static void add_overlap(struct model *model, const struct host *host, const struct hosted_rank *worst, double load)
{
    struct finding *finding = add_host(model, PROBLEM_RANKS_OVERLAP, host);
    ledger_claim_share(finding, accounts_below(model->paths[0], ACCOUNT_ANY, needs_cpu), 1 - 1 / load);
    finding_count(finding, "rank", worst->rank);
    finding_number(finding, "threads_per_cpu", load);
    finding_evidence(finding, "Rank {rank:digits} had {threads_per_cpu:thread} on each of its CPUs, counting other "
                              "ranks', although {host} has {cpus:CPU} for {ranks:rank}.");
    finding_advice(finding,
                   "Give each rank its own CPUs: mpirun --map-by slot:PE={cpus_per_rank:digits}, mpiexec -bind-to "
                   "core:{cpus_per_rank:digits}, or srun -c {cpus_per_rank:digits}; and check OMP_PLACES.");
}

static void add_shortage(struct model *model, const struct host *host, const struct hosted_rank *worst, double load)
{
    struct finding *finding = add_host(model, PROBLEM_RANKS_EXCEED_HOST, host);
    claim_turns(finding, model->paths[0], load, worst->waits_passively ? 0 : 1);
    finding_evidence(finding, "{ranks:rank} on {host} ran {threads:thread} on {cpus:CPU}, so they also waited for "
                              "their turn on one, and other figures are inflated.");
    if (host->ranks > host->machine) {
        finding_count(finding, "advised_ranks", (uint64_t)host->machine);
        finding_advice(finding, "Run at most {advised_ranks:rank} on such a host, with one thread each.");
    } else {
        finding_advice(finding, "Run with OMP_NUM_THREADS={cpus_per_rank:digits}, or with fewer ranks on each host.");
    }
}

static void detect_sharing(void *state, struct model *model)
{
    g_autoptr(GHashTable) table = ((struct sharing *)state)->ranks, hosts = key_table_new(g_free);
    g_autoptr(GList) ranks = table ? g_hash_table_get_keys(table) : NULL;
    for (const GList *item = ranks; item; item = item->next) {
        add_to_host(host_of(hosts, item->data), item->data);
    }
    const struct hosted_rank *worst = NULL;
    double highest = threshold.crowded_load;
    for (const GList *item = ranks; item; item = item->next) {
        double load = load_of(host_of(hosts, item->data), item->data);
        worst = load > highest ? item->data : worst;
        highest = MAX(highest, load);
    }
    const struct host *host = worst ? host_of(hosts, worst) : NULL;
    model->lacked_cpus |= host != NULL;
    if (host && host->threads <= host->machine) {
        add_overlap(model, host, worst, highest);
    } else if (host) {
        add_shortage(model, host, worst, highest);
    }
}

const struct analysis_module mpi_sharing_module = {
    .state_size = sizeof(struct sharing), .read = read_sharing, .phases[PHASE_DETECT] = detect_sharing};
