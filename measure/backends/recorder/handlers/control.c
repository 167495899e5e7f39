#include "measure/backends/recorder/handlers/control.h"

#include "measure/backends/recorder/handlers/handler.h"
#include "measure/runtime/facts.h"
#include "pomp/facts.h"

#include <stdlib.h>
#include <string.h>

static bool is_finalized;

void on_off(bool tracing, enum pomp_kind kind)
{
    struct recorder *recorder = threads_start(tracing);
    if (recorder && !process_is_paused) {
        timing_advance(recorder);
        struct guard guard = guard_enter();
        process_pause(last_read(recorder));
        guard_leave(guard);
    }
}

/* The pause is left out of the calling thread's time, as it is of the run's. */
void on_on(bool tracing, enum pomp_kind kind)
{
    struct recorder *recorder = process_is_paused && !is_finalized ? threads_start(tracing) : NULL;
    if (recorder) {
        struct guard guard = guard_enter();
        uint64_t now = clock_ticks();
        struct location_record *stored = &recorder->location.stored;
        uint64_t serial_since = stored->serial_since + process_resume(now);
        stored->serial_since = serial_since < now ? serial_since : now;
        stored->last_ticks = recorder->timing.start = now;
        guard_leave(guard);
    }
}

void on_init(bool tracing, enum pomp_kind kind)
{
    threads_prepare(tracing);
    if (is_finalized) {
        is_finalized = false;
        on_on(tracing, kind);
    }
}

void on_finalize(bool tracing, enum pomp_kind kind)
{
    if (store_header) {
        on_off(tracing, kind);
        is_finalized = true;
        struct guard guard = guard_enter();
        process_finish();
        guard_leave(guard);
    }
}

void on_get_handle(bool tracing, enum pomp_kind kind, POMP_handle_t *handle, const char *ctc)
{
    paths_fill_handle(handle, ctc);
}

void on_snapshot(bool tracing, enum pomp_kind kind, const char *name)
{
    if (threads_start(tracing)) {
        struct guard guard = guard_enter();
        threads_flush(guard.location);
        process_snapshot(name);
        guard_leave(guard);
    }
}

void on_fact(bool tracing, enum pomp_kind kind, const char *key, const char *value)
{
    if (key && value) {
        struct guard guard = guard_enter();
        if (strcmp(key, FACT_SET_UP) == 0) {
            process_note_set_up(strtoull(value, NULL, 10));
        } else {
            facts_add(key, value);
        }
        guard_leave(guard);
    }
}

/* The initial thread's time is the run's, so it is never idle. */
void on_thread_idle(bool tracing, enum pomp_kind kind)
{
    if (location_is_real(current_location) && !current_location->stack->node->stored.initial) {
        threads_end();
    }
}

void on_dropped(bool tracing, enum pomp_kind kind)
{
    store_count_dropped();
}
