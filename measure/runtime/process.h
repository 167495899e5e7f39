/* The life cycle of a measured process. Thread-safe. */
#ifndef MEASURE_RUNTIME_PROCESS_H
#define MEASURE_RUNTIME_PROCESS_H

#include "measure/runtime/guard.h"

/* No visit is opened while this is set. */
extern HIDDEN bool process_is_paused;
extern bool process_was_paused;

/* How the runtime calls its client. Both run under the process lock. */
struct process_hooks {
    void (*forked)(void);                  /* in the child, after the parent's store has been abandoned */
    void (*exiting)(struct location *own); /* before the run is marked as ended; `own` need not be real */
};

/* Notes the start time and joins the run; writes nothing. Later calls do nothing. */
void process_prepare(const char *backend, const struct process_hooks *hooks);

/* Begins the measurement anew if this is a child that has not done so yet. A fork handler calls it, but _Fork and clone
 * run no handlers, and the program's own may come before ours. */
void process_notice_fork(void);

/* False in a forked child, and before process_prepare. */
bool process_is_original(void);

/* True from the start of the last save, after which only other libraries' destructors run. */
bool process_is_exiting(void);

/* The program is about to enter a seccomp filter; see confinement.h. */
void process_confine(void);

/* To be called now and then, for a process that has no keeper to save it. Safe in a signal handler; keeps errno. */
void process_heartbeat(void);

/* The rest needs the process lock. */

/* Time that went to preparing the measurement. Before the first event, it is left out of the run. */
void process_note_set_up(uint64_t nanoseconds);

/* Opens the store, at the first event. */
bool process_start(void);

/* Improves the stored length of a tick. */
void process_compare_clocks(void);

/* Stops or restarts the run's clock. Restarting returns the length of the pause. */
void process_pause(uint64_t now);
uint64_t process_resume(uint64_t now);

/* Marks the run as ended normally. Events may still follow. */
void process_finish(void);

void process_snapshot(const char *name);

#endif
