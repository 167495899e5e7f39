/* What an emitter needs to know of each event and OpenMP routine. The tables are constant. */
#ifndef OPARI_REWRITE_EVENTS_H
#define OPARI_REWRITE_EVENTS_H

#include "opari-lite/directive/directive.h"

/* As POMP_PARAMS_<name> in pomp.h. */
enum signature {
    SIGNATURE_NONE,
    SIGNATURE_HANDLE,
    SIGNATURE_NAME,
    SIGNATURE_FACT,
    SIGNATURE_OPEN,
    SIGNATURE_LATER,
    SIGNATURE_PARALLEL,
    SIGNATURE_TEAM,
    SIGNATURE_MEMBER,
    SIGNATURE_LOOP,
    SIGNATURE_CHUNK,
    SIGNATURE_ITERATION,
    SIGNATURE_CREATE,
    SIGNATURE_TASK,
    SIGNATURE_LOCK_OPEN,
    SIGNATURE_LOCK_LATER,
    SIGNATURE_LOCK_TEST,
    SIGNATURE_SETTER,
    SIGNATURE_BLAS,
    SIGNATURE_TRANSFER,
};

struct event_row {
    const char *name; /* after "POMP_"; NULL for an unused number */
    enum signature signature;
    enum pomp_kind kind;
};

enum { EVENT_NUMBERS = 256 };

/* Indexed by enum pomp_event. */
extern const struct event_row event_table[EVENT_NUMBERS];

/* The call that raises both events, or POMP_EVENT_None. */
enum pomp_event events_joined(enum pomp_event first, enum pomp_event second);

struct routine {
    const char *name;
    const char *result_type, *argument_type; /* in C; the second is NULL if it takes no argument */
    enum pomp_event before, after;
};

/* The routine of this name, in lower case, if its calls are instrumented at these levels; or NULL. */
const struct routine *routine_find(const char *name, size_t length, const struct pomp_levels *levels);

enum pomp_kind routine_kind(const struct routine *routine);

#endif
