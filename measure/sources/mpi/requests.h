/* What is known of each open request. A record belongs to the thread that holds its request, as MPI demands. */
#ifndef MEASURE_SOURCES_MPI_REQUESTS_H
#define MEASURE_SOURCES_MPI_REQUESTS_H

#include "measure/sources/mpi/call.h"

struct pending {
    POMP_Transfer start;           /* what starting it raises; POMP_TRANSFER_POST for a receive */
    const struct members *members; /* of a receive whose status tells the sender; otherwise `start` does */
    bool is_active, is_persistent;
};

/* Notes the request that the call has made, and unless it is persistent raises its start. */
void request_begin(const struct mpi_call *call, const POMP_Transfer *start, const struct members *members);

/* Raises the receive that a status describes. */
static inline void raise_arrival(const struct mpi_call *call, int direction, struct addressing addressing,
                                 struct arrival arrival, uint32_t request)
{
    call_raise(call, &(POMP_Transfer){.direction = direction,
                                      .peer = world_rank(addressing, arrival.source),
                                      .tag = arrival.tag,
                                      .communicator = addressing.number,
                                      .request = request,
                                      .bytes = arrival.bytes});
}

#endif
