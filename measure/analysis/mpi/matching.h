/* Matches sends with receives, and the members of collectives, while a trace is walked. It holds only what is in
 * flight, and no more than a fixed number of those. Belongs to one thread. */
#ifndef MEASURE_ANALYSIS_MPI_MATCHING_H
#define MEASURE_ANALYSIS_MPI_MATCHING_H

#include "measure/analysis/trace/walk.h"
#include "pomp/pomp.h"

/* One MPI call that has ended. */
struct mpi_visit {
    const struct trace_source *source;
    const struct path *path;
    uint32_t thread; /* in its process */
    uint32_t references;
    uint64_t enter_ns, exit_ns;
    uint64_t synchronised_ns; /* when its thread last left a collective that needed everybody */
    max_align_t notes[];      /* the listener's; zeroed at first */
};

/* One side's part: the call that began it, and the one that could block until it was done. */
struct mpi_side {
    struct mpi_visit *begun, *awaited;
};

struct mpi_message {
    struct mpi_side sender, receiver;
};

struct mpi_collective {
    int32_t direction, root;
    GArray *members; /* struct mpi_side; those without a trace are missing */
};

/* Any function may be NULL. What it is given lasts only for the call. */
struct mpi_listener {
    void *context;
    size_t notes_size;
    void (*matched)(void *context, const struct mpi_message *message);  /* the sender may not have waited yet */
    void (*finished)(void *context, const struct mpi_message *message); /* later, if it did */
    void (*gathered)(void *context, const struct mpi_collective *collective);
    void (*retired)(void *context, struct mpi_visit *visit); /* nothing more will be said of it */
};

struct mpi_leftovers {
    uint64_t unmatched; /* sends and receives, between ranks that both have a trace */
    bool was_cut_short; /* too many were in flight, so that later ones were not matched */
};

struct mpi_matcher *mpi_matcher_new(const struct trace_walk *walk, const struct mpi_listener *listener);
void mpi_matcher_hear(struct mpi_matcher *matcher, const struct trace_source *source);

/* Frees the matcher, after telling the listener the rest. */
struct mpi_leftovers mpi_matcher_finish(struct mpi_matcher *matcher);

#endif
