#include "measure/sources/mpi/library.h"

#include "measure/sources/sites/real.h"
#include "pomp/events.h"
#include "pomp/pomp.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>

struct mpi_library mpi;

enum { MPICH_WORLD = 0x44000000, MPICH_NO_COMMUNICATOR = 0x04000000 };
enum { OPEN_MPI_FORTRAN_WORLD = 0, OPEN_MPI_FORTRAN_NO_COMMUNICATOR = 2 };

const void *library_near(const void *caller)
{
    return real_function(caller, "PMPI_Comm_test_inter");
}

static bool find_queries(const void *inside)
{
    bool has_all = true;
#define FIND(name, parameters)                                                                                         \
    mpi.name = (int(*) parameters)real_function(inside, "PMPI_" #name);                                                \
    has_all &= mpi.name != NULL;
    MPI_QUERIES(FIND)
    return has_all;
}

/* Open MPI is asked for its handles, because a program may hold its own copy of the objects they point to. */
static bool find_family(const void *inside)
{
    if (real_function(inside, "MPIR_Dup_fn") || real_function(inside, "MPIR_Err_create_code")) {
        mpi.abi = (struct mpi_abi){false, sizeof((union mpi_status *)NULL)->mpich, 1, -1};
        mpi.world = MPICH_WORLD;
        mpi.no_communicator = MPICH_NO_COMMUNICATOR;
        return true;
    }
    mpi_handle (*from_fortran)(int) = (mpi_handle(*)(int))real_function(inside, "PMPI_Comm_f2c");
    if (!from_fortran || !real_function(inside, "ompi_mpi_comm_world")) {
        return false;
    }
    mpi.abi = (struct mpi_abi){true, sizeof((union mpi_status *)NULL)->open_mpi, 0, -2};
    mpi.world = from_fortran(OPEN_MPI_FORTRAN_WORLD);
    mpi.no_communicator = from_fortran(OPEN_MPI_FORTRAN_NO_COMMUNICATOR);
    return true;
}

static void tell_number(const char *key, int number)
{
    char text[16];
    snprintf(text, sizeof text, "%d", number);
    POMP_Process_fact(key, text);
}

static void start(const void *inside)
{
    int has_begun = 0, has_ended = 0;
    if (!find_queries(inside) || mpi.Initialized(&has_begun) || mpi.Finalized(&has_ended) || !has_begun || has_ended) {
        return;
    }
    if (!find_family(inside)) {
        POMP_Process_fact("limit", "This MPI library is like neither Open MPI nor MPICH: its calls are timed, but "
                                   "their messages are not seen.");
        return;
    }
    mpi.wants_requests = !POMP_Keeps_totals_only();
    mpi.Comm_rank(mpi.world, &mpi.rank);
    mpi.Comm_size(mpi.world, &mpi.size);
    tell_number("rank", mpi.rank);
    tell_number("ranks", mpi.size);
    __atomic_store_n(&mpi.is_ready, true, __ATOMIC_RELEASE);
}

void library_start(const void *inside)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int saved_errno = errno;
    pthread_mutex_lock(&lock);
    if (!mpi.is_ready) {
        start(inside);
    }
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
}
