/* The dispatcher. The default back end defines the exported POMP functions, so that its own events take no further
 * jump. It calls pomp_dispatch_NAME for any event whose entry in the table is not its own handler. */
#ifndef POMP_DISPATCH_H
#define POMP_DISPATCH_H

#include "pomp/backend.h"

#pragma GCC visibility push(hidden)

enum { LARGEST_PAGE = 64 * 1024 };

/* The table is empty before the first event, which may come before our constructor has run. The kernel empties it again
 * in every child, also one of _Fork or clone, so that the back end can let go of the parent's memory in time. */
extern union pomp_table {
    struct pomp_events events;
    _Alignas(LARGEST_PAGE) char pages[LARGEST_PAGE];
} pomp_table;

#define POMP_EVENT(number, name, signature, ...)                                                                       \
    __attribute__((cold)) void pomp_first_##name POMP_PARAMS_##signature;                                              \
    static inline __attribute__((always_inline)) void pomp_dispatch_##name POMP_PARAMS_##signature                     \
    {                                                                                                                  \
        __typeof__(POMP_##name) *handler = __atomic_load_n(&pomp_table.events.name, __ATOMIC_ACQUIRE);                 \
        (handler ? handler : pomp_first_##name)(POMP_ARGS_##signature);                                                \
    }
#include "pomp/all_events.def"
#undef POMP_EVENT

#pragma GCC visibility pop

#endif
