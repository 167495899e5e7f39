/* Blames every second that threads waited inside OpenMP on the region that caused it, by moving it in the ledger.
 * Not thread-safe. */
#ifndef MEASURE_ANALYSIS_OPENMP_BLAME_H
#define MEASURE_ANALYSIS_OPENMP_BLAME_H

#include "measure/analysis/findings/findings.h"
#include "measure/analysis/openmp/runtime_time.h"
#include "measure/analysis/openmp/subtrees.h"

/* What the runtime noted of one waiting place and one cause, summed over threads and processes. */
struct wait_record {
    const struct path *place;
    const struct path *cause;    /* at a barrier: what ran before it, or NULL for the whole barrier interval */
    const struct region *holder; /* at a lock */
    double all_s, late_s;        /* on all threads, and on the one that came last; at a lock, all_s is the wait */
};

enum loss_kind {
    LOSS_UNBALANCED, /* a worksharing construct */
    LOSS_ONE_THREAD, /* a single or master block */
    LOSS_UNEQUAL,    /* plain code before a barrier */
    LOSS_HELD,
    LOSS_LATENCY, /* the price of forks and barriers */
    LOSS_TINY_TASKS,
    LOSS_SCARCE_TASKS,
    LOSS_KINDS
};

/* The wall time that one region lost in one way. */
struct loss {
    double wall_s;
    /* Of the largest part: the cause, and where the threads waited for it. */
    double largest_s;
    const struct path *cause, *place;
    const struct subtree *in_cause, *in_team;
    double runtime_s;    /* thread-seconds of the team's work that were the runtime's, and are part of this loss */
    double traced_s;     /* at a lock: the wall time in waits that were long enough to be traced to their holder */
    bool waits_actively; /* the run had OMP_WAIT_POLICY=active */
};

struct blame {
    const struct model *model;
    const struct runtime_time *sampled;
    const struct path *first_team;     /* of more than one thread, or NULL */
    struct subtree *subtrees;          /* by path */
    struct loss (*losses)[LOSS_KINDS]; /* by region */
    double (*caused_s)[LOSS_KINDS];    /* by path: what was moved to its ACCOUNT_CAUSED */
};

/* `records` are sorted by the index of their place. */
struct blame blame_waiting(const struct model *model, const struct runtime_time *sampled,
                           const struct wait_record *records, size_t count);
void blame_clear(struct blame *blame);

/* Each adds the finding for a loss, with its figures and sentences. Its gain is the loss, less the figure REPAIR_COST
 * if it has one. */
#define REPAIR_COST "repair_cost_s"
struct finding *explain_unbalanced(struct model *model, const struct loss *loss);
struct finding *explain_one_thread(struct model *model, const struct loss *loss);
struct finding *explain_unequal(struct model *model, const struct loss *loss);
struct finding *explain_held(struct model *model, const struct loss *loss);
struct finding *explain_latency(struct model *model, const struct loss *loss);
struct finding *explain_tiny_tasks(struct model *model, const struct loss *loss);
struct finding *explain_scarce_tasks(struct model *model, const struct loss *loss);

/* Whether a loss is only the scatter of equal threads, which no change to the code would save. */
bool loss_is_jitter(const struct model *model, enum loss_kind kind, const struct loss *loss);

/* Advice for a value that all threads update. */
extern const char private_results_advice[];

/* How often a whole team passed a path, in the mean over ranks. */
double team_passes(const struct model *model, const struct path *path);

#endif
