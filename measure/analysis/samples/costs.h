/* The time that each region spent in the kernel, in the allocator and at locks outside OpenMP, by the lines that led
 * there. Times are summed over threads and processes. Not thread-safe. */
#ifndef MEASURE_ANALYSIS_SAMPLES_COSTS_H
#define MEASURE_ANALYSIS_SAMPLES_COSTS_H

#include "measure/analysis/findings/findings.h"
#include "measure/analysis/findings/wording.h"
#include "measure/analysis/samples/time_split.h"

enum cost_kind {
    COST_PAGE_FAULTS,
    COST_MAPPING, /* system calls that take memory or give it back */
    COST_ALLOCATOR,
    COST_LOCK,
    COST_SHARED_STATE, /* a generator with one state, and no lock */
    COST_STREAM_LOCK,
    COST_STREAM,       /* the rest of a call of buffered I/O, in user mode */
    COST_SYSTEM_CALLS, /* all others */
    COST_SLEEP,        /* the CPU time of falling asleep and waking */
    COST_CLOCK,
    COST_THROW,
    COST_SEEDING,
    COST_REFILL, /* of a Mersenne twister's state */
    COST_KINDS
};

struct cost_line {
    const struct code_line *code;
    const char *inlined_at, *callee; /* each may be NULL */
    unsigned calls;                  /* enum library_call, of all its samples */
    double seconds, blocked_s;       /* the second is a part of the first */
    bool is_release;                 /* it lets go of a lock that another line took */
};

struct cost {
    double seconds, count;
    double waiting_s, waiting_count; /* the part in a system call or a spin lock */
    double blocked_s, blocked_count; /* the part in which the keeper saw threads blocked here */
    GArray *lines;                   /* struct cost_line; NULL without samples */
};

struct region_costs {
    const struct region *region; /* NULL for serial code */
    struct cost of[COST_KINDS];
    struct cost seen_blocked[COST_KINDS + 1]; /* by the keeper's looks; the last is for an unknown cause */
    double seen_in_start_up_s;                /* likewise, while modules were loaded or the process ended */
    /* Known after costs_settle. */
    double work_s;     /* without the time in which threads had no CPU */
    double blocked_s;  /* of which `of` holds all but the next */
    double unplaced_s; /* blocked, and nobody saw why */
    double threads;    /* that worked in it, in each process; 0 outside teams */
    double skew_s;     /* how much longer than the mean the slowest thread worked, apart from its delays */
    double unsampled_kernel_s;
    bool is_in_team, has_team_mates;
};

/* Starts as zeros. */
struct costs {
    GPtrArray *regions;               /* struct region_costs: serial code first, then by the region's index */
    GPtrArray *longest_first;         /* the same by their work, after costs_settle */
    double faulted_bytes, peak_bytes; /* 0 if unknown */
    double computing_s;               /* all samples of the program's work */
    double unsampled_cpu_s;           /* of threads that were not sampled, for which others may have waited */
    double suspended_s;               /* summed over processes */
    bool has_huge_pages;              /* `faulted_bytes` is then only what the keeper saw memory grow by */
    bool has_refaults;    /* set by detect_allocation, whose finding has the blocked time in faults and mapping */
    bool lacks_stacks;    /* the system did not show those of blocked threads */
    bool lacks_other_cpu; /* for some process, `unsampled_cpu_s` is not known */
    bool lacks_usage;     /* some process did not tell what it had used */
};

/* `attributions` are those of the process's samples. */
void costs_read(struct costs *costs, struct model *model, const struct loaded_process *process,
                const struct attribution *attributions);
void costs_settle(struct costs *costs, const struct model *model, const struct time_split *split);
void costs_clear(struct costs *costs);

void cost_add(struct cost *sum, const struct cost *cost);
void cost_add_share(struct cost *sum, const struct cost *cost, double share); /* of its times; counts are whole */
void cost_add_blocked(struct cost *sum, const struct cost *cost);             /* only its blocked part */
void cost_clear(struct cost *cost);

/* The costliest line, preferably of the user's source; NULL without samples. */
const struct cost_line *cost_hottest(const struct cost *cost);

/* Whether it is more than the normal price of using a library or the kernel. */
bool cost_is_large(const struct model *model, const struct region_costs *in, const struct cost *cost);

/* "region at solver.c:10", "serial code" */
struct words say_within(const struct region_costs *in);

/* "solver.c:12, in malloc" */
struct words say_cost_line(const struct cost_line *line);

/* Makes `line`, which may be NULL, the place of the finding if it is in the user's source. */
void cost_place(struct finding *finding, const struct cost_line *line);

/* Claims thread-seconds of a region's work, and the same share of the waiting that this work caused. They no longer
 * count as useful. */
void cost_claim(struct finding *finding, const struct region_costs *in, double thread_s);

/* Claims the waiting that came from a delay's unequal blocked time and system calls. */
void cost_claim_unevenness(struct finding *finding, const struct region_costs *in, const struct cost *delay);

/* The finding that another region has at this line, or NULL; and the evidence that this region adds to it. */
struct finding *cost_finding_at(struct model *model, enum problem problem, const struct cost_line *line);
void cost_add_region(struct finding *finding, const struct region_costs *in, const struct cost *cost);

/* In PHASE_DETECT, in this order. */
void detect_allocation(struct model *model, struct costs *costs);
void detect_blocking(struct model *model, const struct costs *costs);
void detect_costly_calls(struct model *model, const struct costs *costs);

/* The table of the lines at which threads were blocked. */
void add_blocked_lines(struct model *model, const struct costs *costs);

#endif
