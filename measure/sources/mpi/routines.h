/* The table of routines, and the names under which programs call them. No state. */
#ifndef MEASURE_SOURCES_MPI_ROUTINES_H
#define MEASURE_SOURCES_MPI_ROUTINES_H

#include <stdbool.h>

enum mpi_action {
    ACTION_TIME,
    ACTION_INIT,
    ACTION_FINALIZE,
    ACTION_SEND,
    ACTION_SEND_INIT,
    ACTION_RECEIVE,
    ACTION_RECV_INIT,
    ACTION_EXCHANGE,
    ACTION_PROBE,
    ACTION_START,
    ACTION_COMPLETE,
    ACTION_RELEASE,
    ACTION_ALL,
    ACTION_BARRIER,
    ACTION_FROM_ROOT,
    ACTION_TO_ROOT,
    ACTION_PARTIAL,
    ACTION_CREATE,
    ACTION_FREE,
    ACTION_ACCESS,
    ACTION_COUNT
};

struct mpi_routine {
    const char *name; /* "MPI_Send" */
    enum mpi_action action;
    const char *roles;
};

struct mpi_spelling {
    const struct mpi_routine *routine;
    bool is_c;
    bool has_large_counts;
};

/* Fortran's libraries reach C's by either prefix, and a program's own tool reaches it by PMPI. */
/* clang-format off */
#define MPI_SPELLINGS(each, Name, name) \
    each(MPI_##Name) each(MPI_##Name##_c) each(PMPI_##Name) each(PMPI_##Name##_c) \
    each(mpi_##name##_) each(mpi_##name##__) each(mpi_##name##_f08_) each(mpi_##name##_f08_large_) \
    each(mpi_##name##_f08ts_) each(mpi_##name##_f08ts_large_)
/* clang-format on */

bool mpi_spelling_parse(const char *symbol, struct mpi_spelling *spelling);

#endif
