/* The sampling of one thread: its timer, its signal stack, and the handler that adds a sample to its table. Only that
 * thread uses a sampler, unless other_threads.h says otherwise; a later thread may take it over. */
#ifndef MEASURE_BACKENDS_SERVICES_SAMPLING_SAMPLER_H
#define MEASURE_BACKENDS_SERVICES_SAMPLING_SAMPLER_H

#include "measure/backends/recorder/recorder.h"
#include "measure/backends/services/sampling/cpu_timer.h"
#include "measure/backends/services/sampling/sample_records.h"
#include "measure/backends/services/sampling/snapshots.h"

#include <signal.h>

/* A little under a tick at 250 Hz, since the timer fires only at a tick. That makes about 4 ms between samples. */
enum { SAMPLER_TIMER_NS = 3500000, SAMPLER_PERIOD_NS = 4000000 };

/* For brief_threads.h. */
struct brief_threads {
    uint64_t start_ns;    /* on the CPU clock of the present thread */
    uint64_t left_out_ns; /* since the last thread that was sampled */
    uint32_t in_a_row;
    uint32_t misses; /* long threads that were left out */
    bool is_left_out;
};

struct sampler {
    pid_t *thread; /* its id, or 0 between threads */
    int timer, signal;
    bool is_initial;
    bool is_running;            /* the handler arms the timer again */
    volatile bool is_in_use;    /* somebody is using the table, so the handler leaves it alone */
    const char *volatile limit; /* what it left out, until an event has stored that */
    struct recorder *recorder;  /* NULL before the first event */
    void **slot;
    stack_t stack;

    struct thread_usage usage;          /* at the last sample */
    uint64_t unsampled_ns;              /* what earlier threads used after their last sample */
    uint64_t preempted_ns, preemptions; /* in the intervals between samples in which it never slept */
    struct brief_threads brief;

    struct sample_records records;
    bool has_told_of_full_table;
    uint16_t first_serial; /* the entries with samples since the last parallel region */
    struct unwinder unwinder;
    struct sample_table table;
    struct snapshots snapshots;
};

/* Once, before the rest. */
void samplers_prepare(enum cpu_clock clock);

/* Needs the process lock. NULL when there is no memory. */
struct sampler *sampler_create(void);

/* Both on the thread itself. */
void sampler_start(struct sampler *sampler);
void sampler_stop(struct sampler *sampler);

/* Around a change of the thread's signal stack. Async-signal-safe. */
void sampler_suspend(struct sampler *sampler);
void sampler_resume(struct sampler *sampler);

/* The calling thread's, or NULL. Async-signal-safe. */
struct sampler *sampler_of_thread(void);

/* Adds a sample to the node that the thread is in. A NULL stack adds only time. Async-signal-safe. */
void sampler_add(struct sampler *sampler, const struct call_stack *stack, enum sample_kind kind, uint64_t nanoseconds);

/* Keeps the registers of a sample that was just added. Async-signal-safe. */
void sampler_add_snapshot(struct sampler *sampler, const struct call_stack *stack,
                          const struct register_snapshot *snapshot);

/* Stores the table's new entries, or asks the next event to. Async-signal-safe. */
void sampler_store(struct sampler *sampler);

/* For a thread that is not the sampler's own. The first never waits. */
bool sampler_try_table(struct sampler *sampler);
void sampler_release_table(struct sampler *sampler);

/* Samplers without a recorder ask the first one that is given here for attention. Needs the process lock. */
void samplers_offer_helper(struct recorder *recorder);

/* Whether the timer should have fired long ago. */
bool sampler_is_overdue(const struct sampler *sampler);

/* Ends sampling on all threads for good, after which samplers make no system call. Returns whether any was stopped. */
bool samplers_end(void);
bool samplers_have_ended(void);

/* In a forked child, which has no timers. */
void samplers_forget(void);

#endif
