/* The timer samples of all processes, summed by region and line. Regions belong to the model. Not thread-safe. */
#ifndef MEASURE_ANALYSIS_SAMPLES_SAMPLES_H
#define MEASURE_ANALYSIS_SAMPLES_SAMPLES_H

#include "measure/analysis/samples/attribution.h"
#include "measure/analysis/samples/coverage.h"

/* CPU time at one line, within one region. */
struct hot_line {
    const struct region *region;        /* the innermost construct or user region; NULL outside all */
    const struct region *next_parallel; /* of serial code: the region that followed it, or NULL */
    bool is_serial;
    struct code_line code;
    const char *callee;             /* as in an attribution */
    const struct code_line *caller; /* likewise, but only of serial code */
    uint64_t count;
    double seconds;
    double page_fault_s, system_call_s, stream_s; /* parts of `seconds` */
};

/* Starts as zeros. */
struct samples {
    struct code_index *index;
    GHashTable *lines;
    double period_s;
    bool was_watched, has_serial_wait; /* by a keeper, which saw serial code blocked outside the runtime */
    /* From a region or NULL to a coverage, summed over threads and processes. */
    GHashTable *regions;       /* only their elapsed time */
    GHashTable *serial_phases; /* by the parallel region that followed */
};

/* Returns an attribution for each of the process's samples and then for each of its blocks, which the caller frees. */
struct attribution *samples_read(struct samples *samples, struct model *model, const struct loaded_process *process);
void samples_clear(struct samples *samples);

/* The region to which the samples of a path count: measured functions and library calls are part of theirs. */
const struct region *samples_region_of(const struct path *path);

/* An array of hot_line, without waiting, MPI calls, the OpenMP runtime and our own code. */
GArray *samples_hot_lines(const struct samples *samples);

/* From `regions` or `serial_phases`. */
struct coverage samples_coverage(GHashTable *table, const struct region *region);

/* These sum the lines of each region, and put the hottest first. A line has a callee if that takes most of its time.
 * A function has the place and callee of its hottest line. A small inlined one counts as its host. */
GArray *hot_lines_by_line(const GArray *lines);
GArray *hot_lines_by_function(const GArray *lines);

#endif
