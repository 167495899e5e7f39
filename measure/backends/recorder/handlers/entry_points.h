/* Makes a back end's entry points from the table of events. The including file defines BACKEND, its name, and TRACING.
 * With POMP_DIRECT they are the POMP functions themselves, for a static archive that needs no dispatcher. With
 * IS_DEFAULT they are too, which saves a jump, and they call the dispatcher if another back end listens. */
#include "measure/backends/recorder/handlers/blas_shapes.h"
#include "measure/backends/recorder/handlers/constructs.h"
#include "measure/backends/recorder/handlers/control.h"
#include "measure/backends/recorder/handlers/locks.h"
#include "measure/backends/recorder/handlers/quick_calls.h"
#include "measure/backends/recorder/handlers/shortcuts.h"
#include "measure/backends/recorder/handlers/tasks.h"
#include "measure/backends/recorder/handlers/teams.h"
#include "measure/backends/recorder/handlers/transfers.h"
#include "measure/platform/forks.h"
#include "pomp/dispatch.h"

#include <pthread.h>

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define TEXT_NOW(word) #word
#define TEXT(word) TEXT_NOW(word)
#define SECOND_NOW(first, second, ...) second
#define SECOND(...) SECOND_NOW(__VA_ARGS__)

/* Gives `none` for the signature NONE, whose probe shifts it into second place, and `some` for any other. */
#define PROBE_NONE(none) ~, none
#define IF_NO_ARGUMENTS(signature, none, some) SECOND(PROBE_##signature(none), some, )

#define FIRST_ARGUMENT(signature) IF_NO_ARGUMENTS(signature, NULL, SECOND(~, POMP_ARGS_##signature, ))
#define HANDLE(handler, kind, signature)                                                                               \
    handler IF_NO_ARGUMENTS(signature, (TRACING, kind), (TRACING, kind, POMP_ARGS_##signature))

/* GCC would make an entry point that equals another one a jump to that one. */
#if __has_attribute(no_icf)
#define OWN_CODE __attribute__((no_icf))
#else
#define OWN_CODE
#endif

#ifdef POMP_DIRECT

/* Like the dispatcher's table, this is zero in every child, whose threads still point into the parent's memory. */
static union {
    bool is_set;
    _Alignas(LARGEST_PAGE) char pages[LARGEST_PAGE];
} prepared;

#define ENTRY_POINT(name) POMP_##name
#define IS_OURS(name) __atomic_load_n(&prepared.is_set, __ATOMIC_ACQUIRE)
#define OTHERWISE(name) first_##name

#elif defined(IS_DEFAULT)

#define ENTRY_POINT(name) POMP_##name
#define IS_OURS(name) (__atomic_load_n(&pomp_table.events.name, __ATOMIC_ACQUIRE) == handle_##name)
#define OTHERWISE(name) pomp_dispatch_##name
#define IN_TABLE(name) handle_##name

#else

#define ENTRY_POINT(name) JOIN(BACKEND, _##name)
#define IS_OURS(name) true
#define OTHERWISE(name) first_##name
#define IN_TABLE(name) ENTRY_POINT(name)

#endif

static void prepare(void)
{
    threads_prepare(TRACING);
#ifdef POMP_DIRECT
    wipe_in_children(&prepared, sizeof prepared);
    __atomic_store_n(&prepared.is_set, true, __ATOMIC_RELEASE);
#endif
}

#define DEFINE_ENTRY_POINT(name, signature, event_class, kind)                                                         \
    OWN_CODE static __attribute__((noinline)) void handle_##name POMP_PARAMS_##signature                               \
    {                                                                                                                  \
        inline_##name(POMP_ARGS_##signature);                                                                          \
    }                                                                                                                  \
    static __attribute__((cold, noinline, unused)) void first_##name POMP_PARAMS_##signature                           \
    {                                                                                                                  \
        prepare();                                                                                                     \
        handle_##name(POMP_ARGS_##signature);                                                                          \
    }                                                                                                                  \
    OWN_CODE void ENTRY_POINT(name) POMP_PARAMS_##signature                                                            \
    {                                                                                                                  \
        if (unlikely(!IS_OURS(name))) {                                                                                \
            OTHERWISE(name)(POMP_ARGS_##signature);                                                                    \
        } else if (!has_shortcut(TRACING, kind, event_class)) {                                                        \
            inline_##name(POMP_ARGS_##signature);                                                                      \
        } else if (!take_shortcut(kind, event_class, FIRST_ARGUMENT(signature))) {                                     \
            handle_##name(POMP_ARGS_##signature);                                                                      \
        }                                                                                                              \
        assert_invariants(current_recorder());                                                                         \
    }

#define POMP_EVENT(number, name, signature, event_class, kind, ...)                                                    \
    INLINE void inline_##name POMP_PARAMS_##signature                                                                  \
    {                                                                                                                  \
        HANDLE(on_##event_class, KIND_##kind, signature);                                                              \
    }                                                                                                                  \
    DEFINE_ENTRY_POINT(name, signature, CLASS_##event_class, KIND_##kind)
#include "pomp/events.def"
#include "pomp/private_events.def"
#undef POMP_EVENT

#define POMP_JOINED(number, name, lower, signature, first, second)                                                     \
    INLINE void inline_##name POMP_PARAMS_##signature                                                                  \
    {                                                                                                                  \
        inline_##first(POMP_ARGS_##signature);                                                                         \
        inline_##second(handle, thread);                                                                               \
    }                                                                                                                  \
    DEFINE_ENTRY_POINT(name, signature, CLASS_joined, KIND_UNKNOWN)
#include "pomp/joined_events.def"
#undef POMP_JOINED

#ifdef POMP_DIRECT

/* Before Linux 4.14, the kernel does not do this. */
static void forget_preparation(void)
{
    prepared.is_set = false;
}

__attribute__((constructor(102))) static void start(void)
{
    pthread_atfork(NULL, NULL, forget_preparation);
    prepare();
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

const struct pomp_backend JOIN(BACKEND, _backend) = {.name = TEXT(BACKEND),
                                                     .select = prepare,
                                                     .keeps_totals_only = !TRACING,
                                                     .quick_calls = TRACING ? NULL : &profile_quick_calls,
                                                     .events = {
#define POMP_EVENT(number, name, ...) IN_TABLE(name),
#include "pomp/all_events.def"
#undef POMP_EVENT
                                                     }};

#endif
