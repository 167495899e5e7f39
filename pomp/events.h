/* What code generated from events.def needs beyond pomp.h: argument lists, and a table of all events. */
#ifndef POMP_EVENTS_H
#define POMP_EVENTS_H

#include "pomp/pomp.h"

#include <stdbool.h>

/* clang-format off */
#define POMP_ARGS_NONE
#define POMP_ARGS_HANDLE     handle, ctc
#define POMP_ARGS_NAME       name
#define POMP_ARGS_FACT       key, value
#define POMP_ARGS_OPEN       handle, thread, ctc
#define POMP_ARGS_LATER      handle, thread
#define POMP_ARGS_PARALLEL   handle, thread, num_threads, if_result, ctc
#define POMP_ARGS_TEAM       handle, thread, team
#define POMP_ARGS_MEMBER     handle, thread, team, team_size
#define POMP_ARGS_LOOP       handle, thread, chunk, first, last, increment, ctc
#define POMP_ARGS_CHUNK      handle, thread, first, last
#define POMP_ARGS_ITERATION  handle, thread, iteration
#define POMP_ARGS_CREATE     handle, thread, task, ctc
#define POMP_ARGS_TASK       handle, thread, task
#define POMP_ARGS_LOCK_OPEN  handle, thread, lock, ctc
#define POMP_ARGS_LOCK_LATER handle, thread, lock
#define POMP_ARGS_LOCK_TEST  handle, thread, lock, result, ctc
#define POMP_ARGS_SETTER     handle, thread, value, ctc
#define POMP_ARGS_BLAS       handle, thread, call, ctc
#define POMP_ARGS_TRANSFER   handle, thread, transfer
/* clang-format on */

#define POMP_JOINED(number, name, lower, signature, ...) POMP_API void POMP_##name POMP_PARAMS_##signature;
#include "pomp/joined_events.def"
#undef POMP_JOINED

#define POMP_EVENT(number, name, signature, ...) POMP_API void POMP_##name POMP_PARAMS_##signature;
#include "pomp/private_events.def"
#undef POMP_EVENT

struct pomp_events {
#define POMP_EVENT(number, name, signature, ...) void(*name) POMP_PARAMS_##signature;
#include "pomp/all_events.def"
#undef POMP_EVENT
};

enum pomp_event {
#define POMP_EVENT(number, name, ...) POMP_EVENT_##name = number,
#include "pomp/all_events.def"
#undef POMP_EVENT
};

/* Whether the chosen back end hears this event, so that a source of events can leave the others unhooked. */
POMP_API int POMP_Is_monitored(enum pomp_event event);

/* Whether a source may leave out a BLAS call's further scalars, and the `thread` of any event but Parallel_member,
 * Parallel_begin and a Loop_enter with bounds. It may also leave out the events that only a trace has a use for. */
POMP_API int POMP_Keeps_totals_only(void);

/* Function events for trampolines, on x86-64. The first three take a handle in rdi, change no register but rax and rdi,
 * and may decline, after which the ordinary event must be raised. A back end that offers them makes no use of an
 * event's `thread`. */
struct pomp_quick_calls {
    /* Return in al whether they have dealt with the event. */
    void (*enter)(void), (*exit)(void);
    /* Both events at once, before a call in which no other event comes. Returns 0, or the address of a word. If that
     * has changed when the call ends, it may have been long: then `reopen` it and, if that is true, raise its exit. */
    void (*visit)(void);
    bool (*reopen)(POMP_handle_t handle);
};

/* NULL unless the chosen back end has them. */
POMP_API const struct pomp_quick_calls *POMP_Quick_calls(void);

#endif
