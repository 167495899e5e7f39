#include "measure/sources/mpi/records.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

void *records_add(struct records *records, uint64_t key, const void *content, size_t size)
{
    int saved_errno = errno;
    struct keyed *fresh = calloc(1, size), **bucket = records_bucket(records, key);
    errno = saved_errno;
    if (!fresh) {
        return NULL;
    }
    if (content) {
        memcpy(fresh, content, size);
    }
    *fresh = (struct keyed){key, __atomic_load_n(bucket, __ATOMIC_ACQUIRE),
                            __atomic_add_fetch(&records->count, 1, __ATOMIC_RELAXED)};
    do {
        struct keyed *known = records_find(records, key);
        if (known) {
            free(fresh);
            return known;
        }
    } while (!__atomic_compare_exchange_n(bucket, &fresh->next, fresh, false, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE));
    return fresh;
}
