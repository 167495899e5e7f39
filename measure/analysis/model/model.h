/* The one model that every report shows: regions, the tree of call paths, and a cell for each path and thread.
 * Processes with the same rank (repeated runs, children) are summed. A model owns all it points to, and is read-only
 * once loaded; its strings are valid UTF-8, but may hold any character. Not thread-safe. */
#ifndef MEASURE_ANALYSIS_MODEL_MODEL_H
#define MEASURE_ANALYSIS_MODEL_MODEL_H

#include "measure/analysis/model/metrics.h"
#include "measure/format/reader.h"

/* One call path or region on one thread. Small, because a large job has tens of millions. */
struct cell {
    uint64_t visits;
    uint32_t thread;              /* index into model.threads */
    float inclusive_s;            /* with what ran below it on this thread */
    float self_s, wait_s, fork_s; /* exclusive; these three do not overlap */
    float overhead_s;             /* the part of those three that measuring cost */
    float shortest_s, longest_s;
};

/* The times of a cell, under their names in reports. Ends with a NULL key. */
extern const struct cell_field {
    const char *key;
    size_t offset; /* of a float */
} cell_fields[];

/* Sums over all threads. */
struct totals {
    uint64_t visits, bodies, iterations, trips;
    double inclusive_s, self_s, wait_s, fork_s, overhead_s;
    double shortest_s, longest_s;
    bool estimated; /* some visits were timed on a sample */
};

struct region {
    uint32_t index;
    enum pomp_kind kind;
    /* "" or 0 where unknown. Without line information, `file` is the binary and `offset` the address in it. */
    const char *name, *file, *directive, *schedule, *checksum;
    uint32_t line, end_line;
    uint64_t offset;
    const char *function; /* the one that it is written in, or "" */
    const char *label;    /* of that address: "solve+0x1c" */
    const char *ctc;      /* of the first site seen, for other keys */
    bool nowait, combined, ends_team, hidden_barrier, hidden_tasks, unoptimized;
    const char *library;  /* NULL, or the module's short name if the user did not build it */
    bool is_line_guessed; /* debug information gave no sure line, so it was looked for in the source */
    uint32_t hot_lanes;   /* after PHASE_DESCRIBE: the vector width of its hottest machine loop; 0 if none was seen */
    struct totals totals; /* a region within itself is not counted twice */
    struct path *paths;   /* linked by next_of_region */
};

/* The instances of a parallel region on one path, summed over processes. */
struct team_sums {
    uint64_t instances;
    double span_s;                    /* from fork to join */
    double shared_s, shared_thread_s; /* the same for teams of several threads, and that times their size */
    bool unseen;                      /* some had no events but those of the fork and the join */
    double size;                      /* of those teams, weighted by time; 1 if there were none */
    double width;                     /* that times the number of such teams that run side by side */
};

struct path {
    uint32_t index, depth;
    struct region *region; /* NULL for the root, whose self_s is time outside all regions */
    struct path *parent, *first_child, *next_sibling, *next_of_region;
    struct path *team; /* the innermost parallel region, which may be this path; NULL in serial code */
    bool recursive;    /* deeper visits are folded into it */
    bool reentered;    /* an ancestor has the same region */
    struct totals totals;
    double sharers;         /* thread-seconds here for each second on the wall clock; see path_wall_s */
    double serial_s;        /* of an outermost parallel region: serial time before it, summed over processes */
    struct team_sums teams; /* of a parallel region */
    /* Sorted by thread, and only for threads that were here; the root has one for every thread. */
    struct cell *cells;
    uint32_t cell_count;
};

struct thread {
    uint32_t rank, number;
    double seconds[METRIC_COUNT]; /* a metric includes its parts; METRIC_TIME is the model's wall_s */
};

struct rank {
    uint32_t number;
    uint32_t first_thread, thread_count;
    double wall_s;
    struct library_time {
        double calls_s;   /* of the first thread, in serial code, in calls that a library shared with its own threads */
        double helpers_s; /* summed over those threads, which are not measured */
    } library;
};

/* Where a thread was when its process was cut short, or is now. */
struct position {
    uint32_t thread;         /* number in its process */
    const struct path *path; /* NULL when idle */
    bool waiting;
    double since_s;      /* as in stored_thread */
    const char *blocked; /* "blocked at a.c:3, in read", or NULL; known from PHASE_CHECK on */
};

struct process {
    const char *file; /* its profile */
    const char *program, *command, *host, *directory, *backend;
    const char *executable; /* its path, or "" */
    const char *runtime;    /* the path of its OpenMP runtime, or "" */
    char **environment;     /* those of its variables that experiments keep, for g_environ_getenv */
    uint64_t run, start_realtime_ns;
    uint32_t pid, rank, thread_count;
    enum stored_ending ending;
    double wall_s;
    int64_t clock_offset_ns;    /* to add to its start, so that its trace fits those of the other ranks */
    double clock_rate;          /* the share by which its clock is slow */
    struct position *positions; /* thread_count of them; NULL after a normal ending */
};

/* One more figure for each region and thread, such as a hardware counter: a column of the CSV report. */
struct region_column {
    const char *name;
    GHashTable *values;
};

/* The rate that one core of the run's machine can reach in double precision, by which BLAS calls are judged. */
struct core_peak {
    const char *host, *vectors;        /* NULL without BLAS calls; `vectors` is "" if the processor is unknown */
    double megahertz, flops_per_cycle; /* 0 when unknown */
    double measured_gflops;            /* 0 unless core_peak_measure has timed it, now or for an earlier report */
};

/* Each applies only if none above it does. */
enum verdict_kind {
    VERDICT_GAINS,    /* there is a mistake or a gain worth a repair */
    VERDICT_MISTAKES, /* the same, but no gain is known */
    VERDICT_TOO_SHORT,
    VERDICT_ONE_THREAD,
    VERDICT_INEFFICIENT, /* the threads are not well used, and no finding says why */
    VERDICT_INCOMPLETE,  /* a problem could hide in what was not measured */
    VERDICT_HEALTHY,
};

struct verdict {
    enum verdict_kind kind;
    double gain_s;    /* of all findings together */
    const char *text; /* one sentence to open a report with */
};

/* Reading a trace takes as long as all else, and grows with the run. */
enum trace_use {
    TRACE_ANALYSED,
    TRACE_EXPORTED, /* the model lacks the trace's tables, and only a trace_walk warns of damage */
    TRACE_IGNORED,  /* the model is that of a profile */
};

struct model {
    const char *folder; /* as given, like the files of processes: these need not be UTF-8 */
    const char *only;   /* NULL, or the region to which the model is limited, as the user named it */
    double wall_s;      /* of the slowest rank */
    uint32_t run_count;
    bool has_trace, has_mpi;
    enum trace_use trace_use;
    bool lacked_cpus;   /* some teams or hosts had more threads than CPUs; known after PHASE_DETECT */
    bool was_disturbed; /* a finding or a warning says that other jobs took its CPUs; known in PHASE_EXPLAIN */
    bool is_incomplete; /* ranks or events are missing, or waiting was not monitored */
    struct core_peak core_peak;

    struct region **regions;
    struct path **paths;       /* 0 is the root; a parent comes before its children */
    struct thread *threads;    /* sorted by rank, then number */
    struct rank *ranks;        /* sorted; a rank without a profile is absent */
    struct process *processes; /* in the order of their files */
    uint32_t region_count, path_count, thread_count, rank_count, process_count;

    double seconds[METRIC_COUNT]; /* summed over threads; METRIC_TIME is thread_count * wall_s */
    double overhead_s;            /* wall-clock time that measuring added, estimated */
    double start_up_s;            /* wall-clock time in imports, loading and an interpreter's shutdown, from samples */
    double wasted_s;              /* thread-seconds of computation that detectors found not to be work */
    struct efficiency efficiencies[EFFICIENCY_LIMIT]; /* known in PHASE_EXPLAIN */
    uint32_t efficiency_count;

    struct verdict verdict;
    GPtrArray *findings;    /* struct finding, largest gain first */
    GPtrArray *tables;      /* struct table, by section */
    GPtrArray *warnings;    /* sentences on what is wrong with the data, shown first */
    GPtrArray *notes;       /* sentences on what was estimated, dropped or not seen */
    GPtrArray *checks;      /* the causes that were looked for inside the work, in a word or two each */
    GArray *region_columns; /* struct region_column */

    const struct samples *samples; /* from PHASE_BLAME to PHASE_DETECT_REST */

    GStringChunk *strings;
    struct model_index *index;
};

/* One process beside its place in the model. The arrays are indexed as those of `stored`. */
struct loaded_process {
    struct stored_process *stored;
    uint32_t rank;
    struct region **regions; /* by region */
    struct path **paths;     /* by node */
    double *inclusive_s;     /* by node, on the node's own thread */
};

/* Reads and analyses an experiment. A file that cannot be read becomes a warning, unless none can. */
struct model *model_load(const char *folder, GError **error);
void model_free(struct model *model);

/* How much of an experiment is wanted; zeros mean all. */
struct model_scope {
    const char *only; /* names a region as for region_is_named; the model then holds that region alone, and no trace */
    enum trace_use trace_use;
    bool needs_stacks; /* stacks_read will follow; this only makes it faster */
};

/* model_load without model_finish, for a command that calls core_peak_measure between the two. */
struct model *model_read(const char *folder, struct model_scope scope, GError **error);

/* Reads model.processes[index].file for a second pass, limited as the model is. NULL if it cannot. */
struct stored_process *model_reread(struct model *model, uint32_t index);

/* The steps of model_load. model_add leaves `stored` with the caller. */
struct model *model_new(const char *folder);
void model_add(struct model *model, struct stored_process *stored);
void model_finish(struct model *model);

/* Maps a process onto the model without adding its times: for a second pass over model.processes[i].file.
 * Freeing it leaves `stored` with the caller. */
struct loaded_process *model_map(struct model *model, struct stored_process *stored);
void loaded_process_free(struct loaded_process *loaded);

/* Whether a user's text means the region: its name in any letter case, its place as reports show it, or FILE:LINE with
 * any last part of the file's path. */
bool region_is_named(const struct region *region, const char *text);

/* A copy in valid UTF-8 that lives as long as the model. NULL gives "". */
const char *model_string(struct model *model, const char *text);

/* The same for the value of a key in a CTC string; "" without the key. */
const char *model_ctc_text(struct model *model, const char *ctc, const char *key);

/* For a module's `read`: notes a serial call that a library ran on `threads` threads of its own. */
void model_add_library_time(struct model *model, uint32_t rank, double seconds, uint32_t threads);

/* The value of a variable in the first process that was read, or NULL. */
const char *model_variable(const struct model *model, const char *name);

/* Whether that process used GCC's OpenMP runtime. */
bool model_uses_libgomp(const struct model *model);

/* The model's own reader of debug information. */
struct symbols *model_symbols(struct model *model);

/* Each distinct sentence is kept once. */
G_GNUC_PRINTF(2, 3) void model_warn(struct model *model, const char *format, ...);
G_GNUC_PRINTF(2, 3) void model_note(struct model *model, const char *format, ...);

/* For the verdict on a healthy run: a detector had the data to find this cause. `cause` is a constant. */
void model_checked(struct model *model, const char *cause);

/* The index of a column, which is added if it is new. `thread` is the number in its rank. */
uint32_t region_column_named(struct model *model, const char *name);
void region_column_add(struct model *model, uint32_t column, const struct region *region, uint32_t rank,
                       uint32_t thread, uint64_t value);
uint64_t region_column_value(const struct region_column *column, const struct region *region, uint32_t rank,
                             uint32_t thread);

/* The same figures for a call path, but exclusive. Reading them needs a finished model. */
void path_column_add(struct model *model, uint32_t column, const struct path *path, uint32_t rank, uint32_t thread,
                     uint64_t value);
uint64_t path_column_value(const struct model *model, uint32_t column, const struct path *path,
                           const struct cell *cell);

/* "normal", "abnormal", "running" or "snapshot". */
const char *ending_name(enum stored_ending ending);

/* "healthy", "too_short", ... */
const char *verdict_name(enum verdict_kind kind);

/* The rest needs a finished model. */

/* How many ranks ran on a host; at least 1. `host` is a string of the model. */
uint32_t model_ranks_on(const struct model *model, const char *host);

/* The process that stands for the experiment: of the lowest rank, the one that ran longest. */
const struct process *model_first_process(const struct model *model);

/* STILL_RUNNING if any process is; otherwise ENDED_NORMALLY only if all did. */
enum stored_ending model_ending(const struct model *model);

/* The index of a rank's thread, or STORED_NONE. */
uint32_t model_thread_index(const struct model *model, uint32_t rank, uint32_t number);

/* Thread-seconds spent on a path as seconds on the wall clock, in the mean over ranks. The times of all paths, turned
 * into wall time in this way, add up to no more than the run. */
double path_wall_s(const struct model *model, const struct path *path, double thread_s);

/* Thread-seconds in the path's own code, or in the BLAS or MPI call that it is, without the cost of measuring. */
double path_work_s(const struct path *path);

/* KIND_UNKNOWN for the root. */
enum pomp_kind path_kind(const struct path *path);

/* NULL in serial code. */
const struct path *path_outermost_team(const struct path *path);

/* Walks `top` and all paths below it, parents first; NULL after the last. */
const struct path *path_next_below(const struct path *path, const struct path *top);

/* A path's cell on a thread, or NULL. */
const struct cell *path_cell(const struct path *path, uint32_t thread);

/* Fills an array of struct cell with a region's cells, summed over its paths and sorted by thread. */
void region_cells(const struct region *region, GArray *cells);

/* The exclusive thread-seconds of a cell under every metric; a metric includes its parts. Idle time, and that of a
 * library's own threads, is the root's. */
void cell_metrics(const struct model *model, const struct path *path, const struct cell *cell,
                  double seconds[METRIC_COUNT]);

#endif
