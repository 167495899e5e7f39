/* The POMP monitoring interface: one function POMP_<name> for each row of events.def.
 *
 * A handle starts at 0 and belongs to the back end, which fills it at POMP_Get_handle or at the first opening
 * event; several threads may do so at once. Pointers passed to an event are valid only during the call.
 * Every event may be raised from any thread. `thread` is the value of omp_get_thread_num(). */
#ifndef POMP_H
#define POMP_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void *POMP_handle_t;

/* Tokens that the back end hands out and gets back; the caller sets them to 0 first. A team passes from
 * POMP_Parallel_team, just after POMP_Parallel_enter, to each thread's POMP_Parallel_member, just before its
 * POMP_Parallel_begin. Both events are optional; they tell apart teams that run one region at the same time. */
typedef uint64_t POMP_team_t;
typedef uint64_t POMP_task_t;

/* One call of a BLAS or LAPACK routine. Sizes that the routine does not have are 0. */
typedef struct POMP_Blas_call {
    int64_t m, n, k;
    double flops;
    char options[8];       /* option letters in the order of the arguments, such as "NT"; padded with NUL */
    int32_t scalar_count;  /* of the rest of the scalar arguments, */
    const double *scalars; /* which are in the routine's order; the CTC key `scalars` names them */
} POMP_Blas_call;

enum {
    POMP_TRANSFER_SEND,    /* in the call that starts it */
    POMP_TRANSFER_RECEIVE, /* in the call that completes it */
    /* Collectives, in the call that starts them, by who needs whom. */
    POMP_TRANSFER_COLLECTIVE, /* each member needs all others */
    POMP_TRANSFER_BARRIER,
    POMP_TRANSFER_FROM_ROOT,
    POMP_TRANSFER_TO_ROOT,
    POMP_TRANSFER_PARTIAL, /* a member may need only some others */
    POMP_TRANSFER_ACCESS,  /* to a file or a window */
    /* These move nothing, and are left out for a back end that keeps only totals. */
    POMP_TRANSFER_POST,  /* a request to receive begins */
    POMP_TRANSFER_DONE,  /* a request ends, other than by receiving */
    POMP_TRANSFER_PROBE, /* a message was waited for, and is yet to be received */
};

/* Data moved by the open MPI call. */
typedef struct POMP_Transfer {
    int32_t direction;
    int32_t peer;          /* rank in MPI_COMM_WORLD; of a collective, its root; -1 for none */
    int32_t tag;           /* of a collective, the size of the communicator */
    uint32_t communicator; /* the same number on every member; 0 is MPI_COMM_WORLD */
    uint32_t request;      /* tells apart the process's open requests; 0 in a blocking call */
    uint32_t sequence;     /* of a collective: how many the communicator has had before */
    uint64_t bytes;
} POMP_Transfer;

/* clang-format off */
#define POMP_PARAMS_NONE       (void)
#define POMP_PARAMS_HANDLE     (POMP_handle_t *handle, const char *ctc)
#define POMP_PARAMS_NAME       (const char *name)
#define POMP_PARAMS_FACT       (const char *key, const char *value)
#define POMP_PARAMS_OPEN       (POMP_handle_t *handle, int32_t thread, const char *ctc)
#define POMP_PARAMS_LATER      (POMP_handle_t handle, int32_t thread)
/* -1 threads: no clause, or one whose value is not known here */
#define POMP_PARAMS_PARALLEL   (POMP_handle_t *handle, int32_t thread, int32_t num_threads, int32_t if_result, \
                                const char *ctc)
#define POMP_PARAMS_TEAM       (POMP_handle_t handle, int32_t thread, POMP_team_t *team)
#define POMP_PARAMS_MEMBER     (POMP_handle_t handle, int32_t thread, POMP_team_t team, int32_t team_size)
/* an increment of 0: the bounds are not known here */
#define POMP_PARAMS_LOOP       (POMP_handle_t *handle, int32_t thread, int64_t chunk, int64_t first, int64_t last, \
                                int64_t increment, const char *ctc)
#define POMP_PARAMS_CHUNK      (POMP_handle_t handle, int32_t thread, int64_t first, int64_t last)
#define POMP_PARAMS_ITERATION  (POMP_handle_t handle, int32_t thread, int64_t iteration)
#define POMP_PARAMS_CREATE     (POMP_handle_t *handle, int32_t thread, POMP_task_t *task, const char *ctc)
#define POMP_PARAMS_TASK       (POMP_handle_t handle, int32_t thread, POMP_task_t task)
#define POMP_PARAMS_LOCK_OPEN  (POMP_handle_t *handle, int32_t thread, const void *lock, const char *ctc)
#define POMP_PARAMS_LOCK_LATER (POMP_handle_t handle, int32_t thread, const void *lock)
#define POMP_PARAMS_LOCK_TEST  (POMP_handle_t *handle, int32_t thread, const void *lock, int32_t result, \
                                const char *ctc)
#define POMP_PARAMS_SETTER     (POMP_handle_t *handle, int32_t thread, int32_t value, const char *ctc)
#define POMP_PARAMS_BLAS       (POMP_handle_t *handle, int32_t thread, const POMP_Blas_call *call, const char *ctc)
#define POMP_PARAMS_TRANSFER   (POMP_handle_t handle, int32_t thread, const POMP_Transfer *transfer)
/* clang-format on */

#ifdef __GNUC__
#define POMP_API __attribute__((visibility("default")))
#else
#define POMP_API
#endif

#define POMP_EVENT(number, name, signature, event_class, kind, group, level, release)                                  \
    POMP_API void POMP_##name POMP_PARAMS_##signature;
#include "pomp/events.def"
#undef POMP_EVENT

#ifdef __cplusplus
}
#endif

#endif
