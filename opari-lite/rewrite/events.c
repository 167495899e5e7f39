#include "opari-lite/rewrite/events.h"

#include <string.h>

const struct event_row event_table[EVENT_NUMBERS] = {
#define POMP_EVENT(number, name, signature, event_class, kind, ...)                                                    \
    [number] = {#name, SIGNATURE_##signature, KIND_##kind},
#include "pomp/all_events.def"
#undef POMP_EVENT
};

enum pomp_event events_joined(enum pomp_event first, enum pomp_event second)
{
#define POMP_JOINED(number, name, lower, signature, one, other)                                                        \
    if (first == POMP_EVENT_##one && second == POMP_EVENT_##other) {                                                   \
        return POMP_EVENT_##name;                                                                                      \
    }
#include "pomp/joined_events.def"
#undef POMP_JOINED
    return POMP_EVENT_None;
}

static const struct routine routines[] = {
#define ROUTINE(name, result, argument, before, after)                                                                 \
    {name, result, argument, POMP_EVENT_##before, POMP_EVENT_##after},
#include "opari-lite/rewrite/routines.def"
#undef ROUTINE
};

static enum pomp_event first_event(const struct routine *routine)
{
    return routine->before ? routine->before : routine->after;
}

const struct routine *routine_find(const char *name, size_t length, const struct pomp_levels *levels)
{
    for (const struct routine *routine = routines; routine < routines + G_N_ELEMENTS(routines); routine++) {
        if (strlen(routine->name) == length && memcmp(routine->name, name, length) == 0) {
            return levels_allow(levels, first_event(routine)) ? routine : NULL;
        }
    }
    return NULL;
}

enum pomp_kind routine_kind(const struct routine *routine)
{
    return event_table[first_event(routine)].kind;
}
