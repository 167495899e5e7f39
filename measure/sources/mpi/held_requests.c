#include "measure/sources/mpi/held_requests.h"

#include "measure/platform/lock.h"
#include "measure/sources/mpi/scratch.h"

#include <string.h>

/* Threads that keep interrupting each other would queue at the lock. */
enum { CALLS_AFTER_INTERRUPTION = 256 };

struct records request_records;
struct deferral *open_deferral;

static struct lock lock; /* for ending the open deferral */
static __thread unsigned calls_without_deferral;

/* In scratch memory, which stays valid for other threads if an error handler leaves the call by a jump. */
static struct deferral *create(const void *handles, size_t count)
{
    size_t handle_size = mpi.abi.has_pointer_handles ? sizeof(uintptr_t) : sizeof(uint32_t);
    struct deferral *deferral =
        scratch_take(sizeof *deferral + count * (sizeof(struct held) + sizeof(union mpi_status) + handle_size));
    if (deferral) {
        deferral->count = (int)count;
        deferral->statuses = (void *)(deferral->held + count);
        deferral->handles = memcpy(deferral->statuses + count, handles, count * handle_size);
    }
    return deferral;
}

struct deferral *deferral_begin(const void *handles, int count)
{
    if (calls_without_deferral) {
        calls_without_deferral--;
        return NULL;
    }
    struct deferral *deferral = create(handles, (size_t)count), *none = NULL;
    if (deferral &&
        !__atomic_compare_exchange_n(&open_deferral, &none, deferral, false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED)) {
        scratch_release(deferral);
        return NULL;
    }
    return deferral;
}

static void hold_and_close(struct deferral *deferral, const struct reported *reported)
{
    struct reported wanted = reported ? *reported : (struct reported){.count = deferral->count};
    for (int i = 0; i < wanted.count; i++) {
        int index = reported_index(wanted, i);
        if (index >= 0 && index < deferral->count) {
            request_hold(handle_at(deferral->handles, (size_t)index), false, &deferral->held[index]);
        }
    }
    __atomic_store_n(&open_deferral, NULL, __ATOMIC_RELEASE);
}

bool deferral_hold(struct deferral *deferral, const struct reported *reported)
{
    lock_take(&lock);
    bool was_interrupted = __atomic_load_n(&open_deferral, __ATOMIC_RELAXED) != deferral;
    if (was_interrupted) {
        calls_without_deferral = CALLS_AFTER_INTERRUPTION;
    } else {
        hold_and_close(deferral, reported);
    }
    lock_release(&lock);
    return was_interrupted || !reported;
}

void deferral_interrupt(void)
{
    lock_take(&lock);
    struct deferral *deferral = __atomic_load_n(&open_deferral, __ATOMIC_ACQUIRE);
    if (deferral) {
        hold_and_close(deferral, NULL);
    }
    lock_release(&lock);
}
