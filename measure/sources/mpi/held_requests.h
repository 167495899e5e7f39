/* The records of requests, and how a call keeps them while it may complete their requests. The handle of a completed
 * request may be another thread's before the call returns. So the call holds the request: it copies the record and
 * clears it, and puts it back if the request is still open.
 *
 * MPI_Waitany and its like leave most of a long array open. Such a call defers the holding: it copies only the handles,
 * and afterwards holds the requests that it has completed. One call at a time may do so, and any other thread that
 * needs a record meanwhile first holds that call's requests for it. Thread-safe. */
#ifndef MEASURE_SOURCES_MPI_HELD_REQUESTS_H
#define MEASURE_SOURCES_MPI_HELD_REQUESTS_H

#include "measure/sources/mpi/requests.h"

struct request {
    struct keyed keyed;
    struct pending pending;
};

struct held {
    struct request *record; /* NULL for a request that is unknown or not active */
    struct pending pending;
};

/* The places in a call's array of the requests that it has completed. They may be MPI_UNDEFINED. */
struct reported {
    const int *indices; /* NULL for the first `count` */
    int count;
};

struct deferral {
    int count;
    void *handles;              /* as they were before the call */
    union mpi_status *statuses; /* room for as many */
    struct held held[];         /* not valid before deferral_hold */
};

extern __attribute__((visibility("hidden"))) struct records request_records;
extern __attribute__((visibility("hidden"))) struct deferral *open_deferral;

/* NULL when the call must hold its requests now. Otherwise it is for deferral_hold, and then for scratch_release. */
struct deferral *deferral_begin(const void *handles, int count);

/* Holds at least the reported requests; for NULL, all. Returns whether all are held. */
bool deferral_hold(struct deferral *deferral, const struct reported *reported);

void deferral_interrupt(void);

/* Comes between getting a handle and using its record. */
static inline void requests_end_deferral(void)
{
    if (__builtin_expect(__atomic_load_n(&open_deferral, __ATOMIC_ACQUIRE) != NULL, 0)) {
        deferral_interrupt();
    }
}

/* For a handle that the library has just given out. NULL when out of memory. */
static inline struct request *request_record(mpi_handle handle)
{
    requests_end_deferral();
    return records_get(&request_records, handle, sizeof(struct request));
}

/* Holds an active request, or with `to_start` a persistent one. Returns whether it is one. */
static inline bool request_hold(mpi_handle handle, bool to_start, struct held *held)
{
    struct request *record = records_find(&request_records, handle);
    held->record = record && (to_start ? record->pending.is_persistent : record->pending.is_active) ? record : NULL;
    if (held->record) {
        held->pending = record->pending;
        record->pending.is_active = false;
        record->pending.is_persistent &= !to_start;
    }
    return held->record != NULL;
}

static inline int reported_index(struct reported reported, int position)
{
    return reported.indices ? reported.indices[position] : position;
}

#endif
