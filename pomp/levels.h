/* Which events are instrumented or monitored: a level for each group. Nothing here keeps state. */
#ifndef POMP_LEVELS_H
#define POMP_LEVELS_H

#include "pomp/events.h"

#include <stdbool.h>
#include <stddef.h>

enum pomp_group {
#define POMP_GROUP(constant, ...) GROUP_##constant,
#include "pomp/levels.def"
#undef POMP_GROUP
    GROUP_COUNT
};

struct pomp_levels {
    unsigned char of[GROUP_COUNT];
};

/* What is instrumented unless the user says otherwise. */
struct pomp_levels levels_default(void);

/* What is monitored unless the user says otherwise: all that was instrumented. */
struct pomp_levels levels_highest(void);

/* Applies a list such as "sync=none, loop=chunks". On a fault, changes nothing and explains in `error`. */
bool levels_parse(struct pomp_levels *levels, const char *text, char *error, size_t error_size);

bool levels_allow(const struct pomp_levels *levels, enum pomp_event event);

#endif
