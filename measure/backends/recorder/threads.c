#include "measure/backends/recorder/threads.h"

#include "measure/backends/recorder/calibration.h"
#include "measure/backends/recorder/costs.h"
#include "measure/backends/recorder/pool.h"
#include "measure/backends/recorder/service.h"
#include "measure/backends/recorder/trace_log.h"
#include "measure/backends/recorder/unwinding.h"
#include "measure/runtime/facts.h"
#include "pomp/events.h"
#include "pomp/libc_hooks.h"
#include "pomp/limits.h"

#include <pthread.h>

bool threads_hear_task_pieces;

static pthread_key_t thread_end;
static bool has_thread_end, is_prepared_to_trace;

void threads_flush(struct location *own)
{
    CALL_SERVICES(flush, (location_is_real(own) ? recorder_of(own) : NULL));
}

static void end_process(struct location *own)
{
    threads_flush(own);
    CALL_SERVICES(end_process, ());
    if (!clock_is_system && !POMP_Is_confined() && !clock_counter_is_trusted()) {
        facts_add(LIMIT_CLOCK_WENT_WRONG, "");
    }
}

static void forget_parent(void)
{
    pool_forget();
    CALL_SERVICES(forked, ());
}

static void end_at_exit(void *unused)
{
    (void)unused;
    process_notice_fork();
    threads_end();
}

void threads_prepare(bool tracing)
{
    static const struct process_hooks hooks = {.forked = forget_parent, .exiting = end_process};
    static bool is_prepared;
    process_notice_fork();
    struct guard guard = guard_enter();
    if (!is_prepared) {
        is_prepared = true;
        is_prepared_to_trace = tracing;
        process_prepare(tracing ? "trace" : "profile", &hooks);
        /* Made early, because glibc calls calloc to set any key but the first 32. */
        has_thread_end = pthread_key_create(&thread_end, end_at_exit) == 0;
        CALL_SERVICES(prepare, ());
    }
    guard_leave(guard);
}

/* libomp ends its workers after our exit. To note that would add the time that our saving took to the run. */
void threads_end(void)
{
    struct recorder *recorder = current_recorder();
    if (!recorder_is_real(recorder) || process_is_exiting()) {
        return;
    }
    timing_advance(recorder);
    unwind_above(recorder, recorder->location.stack);
    struct guard guard = guard_enter();
    CALL_SERVICES(end_thread, (recorder));
    pool_return(recorder);
    guard.location = NO_LOCATION;
    guard_leave(guard);
}

static bool start_process(bool tracing)
{
    if (store_header) {
        return true;
    }
    threads_prepare(tracing);
    if (!process_start()) {
        return false;
    }
    if (clock_is_system) {
        facts_add(LIMIT_SYSTEM_CLOCK, "");
    }
    timing_read_settings();
    CALL_SERVICES(start_process, ());
    if (tracing) {
        trace_log_start_process();
    }
    costs_store(tracing);
    calibrate_events(tracing);
    process_compare_clocks();
    return true;
}

static struct recorder *start_thread(bool tracing, const struct node *team, int32_t member)
{
    struct recorder *recorder = start_process(tracing) ? pool_take(team, member) : NULL;
    if (!recorder) {
        return NULL;
    }
    if (tracing && !trace_log_start_thread(recorder)) {
        pool_return(recorder);
        return NULL;
    }
    if (has_thread_end) {
        pthread_setspecific(thread_end, recorder);
    }
    CALL_SERVICES(start_thread, (recorder));
    return recorder;
}

struct recorder *threads_start_member(bool tracing, const struct node *team, int32_t member)
{
    if (current_location == NO_LOCATION) {
        /* Asked first, because the dispatcher's lock comes before ours. */
        bool hears_task_pieces = POMP_Is_monitored(POMP_EVENT_Task_resume);
        struct guard guard = guard_enter();
        if (!store_header) {
            threads_hear_task_pieces = hears_task_pieces;
        }
        struct recorder *recorder = start_thread(tracing, team, member);
        guard.location = recorder ? &recorder->location : guard.location;
        guard_leave(guard);
    }
    if (!location_is_real(current_location)) {
        store_count_dropped();
        return NULL;
    }
    return current_recorder();
}

struct recorder *threads_start(bool tracing)
{
    return threads_start_member(tracing, NULL, 0);
}

/* A forked child is left alone, since it most often confines itself on its way to exec. */
void threads_start_early(void)
{
    if (!store_header && process_is_original()) {
        threads_start(is_prepared_to_trace);
    }
}
