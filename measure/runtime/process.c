#include "measure/runtime/process.h"

#include "measure/format/naming/experiment.h"
#include "measure/platform/forks.h"
#include "measure/platform/loaded.h"
#include "measure/platform/signals.h"
#include "measure/runtime/clock.h"
#include "measure/runtime/confinement.h"
#include "measure/runtime/facts.h"
#include "measure/runtime/launch_end.h"
#include "measure/runtime/modules.h"
#include "measure/runtime/regions.h"
#include "measure/runtime/saving.h"
#include "pomp/facts.h"
#include "pomp/message.h"
#include "pomp/settings.h"
#include "pomp/text.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* A static program's own clock may stand still, so the readings are counted too. */
enum { SHORTEST_CALIBRATION_NS = 20000, MOST_CALIBRATION_READINGS = 20000 };

bool process_is_paused, process_was_paused;

static const struct process_hooks *client;
static uint32_t generation; /* of the process that the store belongs to; 0 before process_prepare */
static pid_t first_pid;     /* of the process that loaded us */
static pid_t own_pid;       /* which a child of vfork, running in our memory, does not have */
static struct clock_pair start;
static uint64_t start_realtime, set_up_ns;
static bool has_failed, has_begun_exit;

static void note_start(void)
{
    own_pid = getpid();
    has_begun_exit = false;
    set_up_ns = 0;
    start_realtime = clock_nanoseconds(CLOCK_REALTIME);
    start = clock_read_pair();
    __atomic_store_n(&generation, fork_generation(), __ATOMIC_RELEASE);
}

static bool is_new_child(void)
{
    uint32_t known = __atomic_load_n(&generation, __ATOMIC_ACQUIRE);
    return known && known != fork_generation();
}

/* The child makes a file of its own if it meets an event. */
void process_notice_fork(void)
{
    if (!is_new_child()) {
        return;
    }
    struct guard guard = guard_enter();
    if (is_new_child()) {
        /* After _Fork, a thread that the child has started may be here before the one that has a parent's location. */
        store_abandon(location_is_for_initial_thread() ? NULL : NO_LOCATION, sizeof(struct location));
        regions_forget_store();
        locations_forget();
        client->forked();
        note_start();
    }
    guard.location = guard.location == BUSY_LOCATION ? BUSY_LOCATION : NO_LOCATION;
    guard_leave(guard);
}

/* A signal handler that forks may have interrupted an event, to which the child will return. In a handler, some signal
 * is blocked. */
static void prepare_fork(void)
{
    if (current_location != NO_LOCATION && signals_any_blocked()) {
        store_copy_for_child();
    }
}

/* A child that has a copy begins anew at its next event. */
static void after_fork_in_child(void)
{
    if (!store_use_copy()) {
        process_notice_fork();
    }
}

/* Nothing is locked before a fork, so the order of the program's own handlers cannot cause a deadlock. */
__attribute__((constructor(102))) static void register_fork_handler(void)
{
    pthread_atfork(prepare_fork, store_drop_copy, after_fork_in_child);
}

/* So that a rank is known even if it ends before MPI_Init does. */
static void add_job_facts(const struct job *job)
{
    char text[16];
    if (job->launcher) {
        text_format(text, sizeof text, "%u", job->rank);
        facts_add(FACT_RANK, text);
    }
    if (job->size) {
        text_format(text, sizeof text, "%u", job->size);
        facts_add(FACT_RANKS, text);
    }
}

static bool was_loaded_late(void)
{
    struct loaded_object own;
    return loaded_object_at(was_loaded_late, &own) && !loaded_object_is_permanent(&own);
}

/* A set-uid program would write with rights that its user does not have, so it is not measured. */
void process_prepare(const char *backend, const struct process_hooks *hooks)
{
    struct guard guard = guard_enter();
    has_failed |= getauxval(AT_SECURE) != 0;
    if (!generation && !has_failed) {
        client = hooks;
        clock_ignore_replacement();
        clock_is_system = !clock_counter_is_trusted();
        note_start();
        first_pid = own_pid;
        settings_warn_of_unknown();
        experiment_join(program_invocation_short_name, was_loaded_late());
        settings_freeze();
        facts_add(FACT_BACKEND, backend);
        add_job_facts(experiment_job());
        modules_prepare();
        launch_end_prepare();
    }
    guard_leave(guard);
}

bool process_is_original(void)
{
    return first_pid == getpid();
}

bool process_is_exiting(void)
{
    return __atomic_load_n(&has_begun_exit, __ATOMIC_RELAXED);
}

/* A child of vfork confines only itself. */
void process_confine(void)
{
    process_notice_fork();
    if (own_pid == getpid()) {
        confinement_set(true);
    }
}

void process_heartbeat(void)
{
    saving_checkpoint();
}

void process_note_set_up(uint64_t nanoseconds)
{
    set_up_ns += nanoseconds;
}

/* It would pass for the program's serial code. Enough time remains to compare the clocks. */
static void leave_out_set_up(struct clock_pair now)
{
    uint64_t elapsed_ns = now.nanoseconds - start.nanoseconds;
    if (set_up_ns + SHORTEST_CALIBRATION_NS < elapsed_ns) {
        start.ticks += (uint64_t)((double)(now.ticks - start.ticks) * (double)set_up_ns / (double)elapsed_ns);
        start.nanoseconds += set_up_ns;
        start_realtime += set_up_ns;
    }
}

bool process_start(void)
{
    if (store_header || has_failed) {
        return !has_failed;
    }
    confinement_set(false); /* files must be opened now in any case */
    struct clock_pair now = clock_read_pair();
    for (int i = 0;
         i < MOST_CALIBRATION_READINGS && now.nanoseconds - start.nanoseconds <= set_up_ns + SHORTEST_CALIBRATION_NS;
         i++) {
        now = clock_read_pair();
    }
    clock_calibrate(start, now);
    leave_out_set_up(now);
    struct profile_header header = {.version = FORMAT_VERSION,
                                    .run = experiment_run(),
                                    .pid = (uint32_t)own_pid,
                                    .parent_pid = (uint32_t)getppid(),
                                    .start_realtime_ns = start_realtime,
                                    .start_ticks = start.ticks,
                                    .start_monotonic_ns = start.nanoseconds,
                                    .later_ticks = now.ticks,
                                    .later_monotonic_ns = now.nanoseconds,
                                    .paused_since = process_is_paused ? start.ticks : 0,
                                    .clock_cost = (uint32_t)clock_spans.thousand_reads,
                                    .has_system_clock = clock_is_system};
    memcpy(header.magic, PROFILE_MAGIC, sizeof header.magic);
    has_failed = !store_open(&header);
    if (has_failed) {
        pomp_message("there is not enough memory to measure this process");
        return false;
    }
    saving_start(clock_nanoseconds(CLOCK_MONOTONIC) - now.nanoseconds);
    facts_start();
    return true;
}

/* One store writes both readings, so that a kill cannot part them. */
void process_compare_clocks(void)
{
    typedef uint64_t both __attribute__((vector_size(16), may_alias));
    _Static_assert(offsetof(struct profile_header, later_ticks) % sizeof(both) == 0, "the readings must be aligned");
    struct clock_pair now = clock_read_pair();
    *(volatile both *)&store_header->later_ticks = (both){now.ticks, now.nanoseconds};
}

void process_pause(uint64_t now)
{
    if (!process_is_paused) {
        store_header->paused_since = now;
        process_is_paused = process_was_paused = true;
    }
}

uint64_t process_resume(uint64_t now)
{
    uint64_t pause = process_is_paused ? now - store_header->paused_since : 0;
    store_header->paused_ticks += pause;
    store_header->paused_since = 0;
    store_header->state = PROCESS_OPEN;
    process_is_paused = false;
    return pause;
}

static void finish(bool is_exiting)
{
    store_header->end_ticks = clock_ticks();
    process_compare_clocks();
    facts_find_runtimes();
    store_header->state = PROCESS_FINISHED;
    saving_finish(is_exiting);
}

void process_finish(void)
{
    finish(false);
}

/* After the program's own exit handlers and destructors, which may hold regions. A child of vfork that calls exit
 * shares our memory but is another process. */
__attribute__((destructor(101))) static void finish_at_exit(void)
{
    process_notice_fork();
    if (own_pid != getpid()) {
        return;
    }
    struct guard guard = guard_enter();
    if (store_header) {
        client->exiting(guard.location);
        __atomic_store_n(&has_begun_exit, true, __ATOMIC_RELAXED);
        finish(true);
    } else {
        launch_end_without_events();
    }
    guard_leave(guard);
    modules_finish();
}

void process_snapshot(const char *name)
{
    process_compare_clocks();
    saving_snapshot(name);
}
