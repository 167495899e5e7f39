/* Makes a back end's entry points from the table of events. The including file defines BACKEND, its name, and TRACING.
 * With POMP_DIRECT they are the POMP functions themselves, for a static archive that needs no dispatcher. */
#include "measure/backends/blas_shapes.h"
#include "measure/backends/constructs.h"
#include "measure/backends/control.h"
#include "measure/backends/locks.h"
#include "measure/backends/quick_calls.h"
#include "measure/backends/shortcuts.h"
#include "measure/backends/tasks.h"
#include "measure/backends/teams.h"
#include "measure/backends/transfers.h"
#include "pomp/backend.h"

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define TEXT_NOW(word) #word
#define TEXT(word) TEXT_NOW(word)
#define FIRST_NOW(first, ...) first
#define FIRST(...) FIRST_NOW(__VA_ARGS__ __VA_OPT__(, ) NULL, )
#define HANDLE_NOW(handler, kind, ...) handler(TRACING, kind __VA_OPT__(, ) __VA_ARGS__)
#define HANDLE(...) HANDLE_NOW(__VA_ARGS__)

#ifdef POMP_DIRECT
#define ENTRY_POINT(name) void POMP_##name
#else
#define ENTRY_POINT(name) static void JOIN(BACKEND, _##name)
#endif

#define POMP_EVENT(number, name, signature, event_class, kind, ...)                                                    \
    static __attribute__((noinline)) void handle_##name POMP_PARAMS_##signature                                        \
    {                                                                                                                  \
        HANDLE(on_##event_class, KIND_##kind, POMP_ARGS_##signature);                                                  \
    }                                                                                                                  \
    ENTRY_POINT(name) POMP_PARAMS_##signature                                                                          \
    {                                                                                                                  \
        if (!has_shortcut(TRACING, KIND_##kind, CLASS_##event_class)) {                                                \
            HANDLE(on_##event_class, KIND_##kind, POMP_ARGS_##signature);                                              \
        } else if (!take_shortcut(KIND_##kind, CLASS_##event_class, FIRST(POMP_ARGS_##signature))) {                   \
            handle_##name(POMP_ARGS_##signature);                                                                      \
        }                                                                                                              \
    }
#include "pomp/events.def"
#undef POMP_EVENT

#ifdef POMP_DIRECT

__attribute__((constructor(102))) static void prepare(void)
{
    threads_prepare(TRACING);
}

int POMP_Is_monitored(enum pomp_event event)
{
    return 1;
}

int POMP_Keeps_totals_only(void)
{
    return !TRACING;
}

#else

static void prepare(void)
{
    threads_prepare(TRACING);
}

const struct pomp_backend JOIN(BACKEND, _backend) = {.name = TEXT(BACKEND),
                                                     .select = prepare,
                                                     .keeps_totals_only = !TRACING,
                                                     .quick_calls = TRACING ? NULL : &profile_quick_calls,
                                                     .events = {
#define POMP_EVENT(number, name, ...) JOIN(BACKEND, _##name),
#include "pomp/events.def"
#undef POMP_EVENT
                                                     }};

#endif
