/* The MPI library of this process, known without its header. Handles are passed as words. Thread-safe. */
#ifndef MEASURE_SOURCES_MPI_LIBRARY_H
#define MEASURE_SOURCES_MPI_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uintptr_t mpi_handle;

/* What differs between the two families of libraries. */
struct mpi_abi {
    bool has_pointer_handles; /* otherwise they are ints */
    unsigned status_size;
    uintptr_t ignored_status;
    int no_process; /* MPI_PROC_NULL */
};

/* What the source asks of the library: none of these talks to another rank, and none is in routines.def. */
/* clang-format off */
#define MPI_QUERIES(each) \
    each(Initialized, (int *)) \
    each(Finalized, (int *)) \
    each(Comm_rank, (mpi_handle, int *)) \
    each(Comm_size, (mpi_handle, int *)) \
    each(Comm_test_inter, (mpi_handle, int *)) \
    each(Comm_group, (mpi_handle, mpi_handle *)) \
    each(Comm_remote_group, (mpi_handle, mpi_handle *)) \
    each(Group_size, (mpi_handle, int *)) \
    each(Group_translate_ranks, (mpi_handle, int, const int *, mpi_handle, int *)) \
    each(Group_free, (mpi_handle *)) \
    each(Type_size_x, (mpi_handle, long long *))
/* clang-format on */

extern __attribute__((visibility("hidden"))) struct mpi_library {
    bool is_ready;       /* from MPI_Init to MPI_Finalize; only then is the rest valid */
    bool wants_requests; /* the back end keeps more than totals */
    struct mpi_abi abi;
    mpi_handle world, no_communicator;
    int rank, size;
#define MEMBER(name, parameters) int(*name) parameters;
    MPI_QUERIES(MEMBER)
#undef MEMBER
} mpi;

/* An address in the MPI library that this code would use; NULL when there is none, or only a stub library. */
const void *library_near(const void *caller);

/* Gets ready, if MPI is initialised and of a known family, and tells the back end the rank. */
void library_start(const void *inside);

static inline bool library_is_ready(void)
{
    return __atomic_load_n(&mpi.is_ready, __ATOMIC_ACQUIRE);
}

static inline mpi_handle handle_of_word(uintptr_t word)
{
    return mpi.abi.has_pointer_handles ? word : (uint32_t)word;
}

static inline mpi_handle handle_at(const void *handles, size_t index)
{
    return mpi.abi.has_pointer_handles ? ((const uintptr_t *)handles)[index] : ((const uint32_t *)handles)[index];
}

/* Only for arguments that the library has accepted. */
static inline uint64_t library_bytes(int64_t count, mpi_handle datatype)
{
    long long size = 0;
    return count > 0 && mpi.Type_size_x(datatype, &size) == 0 && size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

union mpi_status {
    struct {
        int source, tag, error, is_cancelled;
        size_t bytes;
    } open_mpi;
    struct {
        uint32_t bytes_low, bytes_high_and_cancelled;
        int source, tag, error;
    } mpich;
};

struct arrival {
    int source, tag; /* the source is negative when nothing arrived */
    uint64_t bytes;
};

/* MPICH's statuses are aligned as ints. */
static inline struct arrival arrival_at(const void *statuses, size_t index)
{
    const char *address = (const char *)statuses + index * mpi.abi.status_size;
    union mpi_status status;
    if (mpi.abi.has_pointer_handles) {
        __builtin_memcpy(&status, address, sizeof status.open_mpi);
        return (struct arrival){status.open_mpi.is_cancelled ? -1 : status.open_mpi.source, status.open_mpi.tag,
                                status.open_mpi.bytes};
    }
    __builtin_memcpy(&status, address, sizeof status.mpich);
    uint64_t high = status.mpich.bytes_high_and_cancelled;
    return (struct arrival){high & 1 ? -1 : status.mpich.source, status.mpich.tag,
                            high >> 1 << 32 | status.mpich.bytes_low};
}

#endif
