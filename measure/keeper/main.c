/* pomp-keeper: saves the measurement of one process, so that the process never waits for the experiment's disk and its
 * data outlives it. It starts with all signals blocked, and ends soon after that process. See format/keeper.h. */
#include "measure/format/names_helper.h"
#include "measure/format/profile_memory.h"
#include "measure/keeper/saving.h"
#include "measure/keeper/watch.h"
#include "measure/platform/futex.h"
#include "measure/platform/spawn.h"
#include "measure/platform/ticks.h"
#include "pomp/message.h"
#include "pomp/text.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

/* Checkpoints keep a slow disk busy for at most one part in REST_FOR_EACH_WRITE. The profile of thousands of threads
 * takes long to copy, and that gets at most one part in REST_FOR_EACH_COPY of a CPU. */
enum { REST_FOR_EACH_WRITE = 4, REST_FOR_EACH_COPY = 50, WATCHER_STACK_SIZE = 256 * 1024 };

static struct keeper_control *control;
static pid_t measured;
static int executable;
static bool lock_was_released, sees_process;

/* Any other file in their place would get our messages. */
static void fill_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO && fcntl(stream, F_GETFD) < 0; stream++) {
        open("/dev/null", O_RDWR);
    }
}

static bool attach(void)
{
    const char *stem = getenv(KEEPER_STEM_VARIABLE);
    size_t size = KEEPER_QUEUE_OFFSET + KEEPER_QUEUE_LENGTH * sizeof(struct trace_chunk);
    struct profile_header header;
    if (!stem || !profile_memory_header(KEEPER_PROFILE_FILE, &header)) {
        return false;
    }
    measured = (pid_t)header.pid;
    clock_is_system = header.has_system_clock;
    control = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, KEEPER_CONTROL_FILE, 0);
    return control != MAP_FAILED && control->protocol == KEEPER_PROTOCOL && saving_start(stem, control);
}

/* In a PID namespace that has not mounted its own /proc, our numbers name other processes there. */
static bool proc_uses_our_numbers(void)
{
    char own[16] = "";
    return readlink("/proc/self", own, sizeof own - 1) > 0 && strtol(own, NULL, 10) == getpid();
}

/* Held from the start, since the program may be rebuilt while it runs. */
static int open_executable(void)
{
    char path[32];
    text_format(path, sizeof path, "/proc/%d/exe", measured);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static void *watch_lock(void *unused)
{
    while (flock(KEEPER_PROFILE_FILE, LOCK_SH) != 0 && errno == EINTR) {
    }
    __atomic_store_n(&lock_was_released, true, __ATOMIC_SEQ_CST);
    __atomic_add_fetch(&control->calls, 1, __ATOMIC_SEQ_CST);
    futex_wake(&control->calls, 1);
    return unused;
}

static bool start_thread(void *(*body)(void *))
{
    pthread_t watcher;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WATCHER_STACK_SIZE);
    bool has_started = pthread_create(&watcher, &attributes, body, control) == 0;
    pthread_attr_destroy(&attributes);
    return has_started;
}

/* The word is a robust futex, so the kernel tells the process if we are killed. */
static bool report_ready(void)
{
    static struct robust_list_head head;
    static struct robust_list entry = {&head.list};
    head = (struct robust_list_head){{&entry}, (long)((uintptr_t)&control->keeper - (uintptr_t)&entry), NULL};
    if (syscall(SYS_set_robust_list, &head, sizeof head) != 0) {
        return false;
    }
    __atomic_store_n(&control->keeper, (uint32_t)getpid(), __ATOMIC_SEQ_CST);
    return true;
}

/* A child that was forked while the lock was being taken holds it too, so the process itself is asked as well. */
static bool process_has_gone(void)
{
    return __atomic_load_n(&lock_was_released, __ATOMIC_SEQ_CST) || (kill(measured, 0) != 0 && errno == ESRCH);
}

static bool process_is_exiting(void)
{
    return __atomic_load_n(&control->is_exiting, __ATOMIC_SEQ_CST);
}

static void answer(uint32_t request)
{
    save_trace();
    save_profile(SAVE_ASKED);
    if (process_is_exiting()) {
        saving_leave_folder();
        file_close(executable);
        executable = -1;
    }
    __atomic_store_n(&control->saves_done, request, __ATOMIC_SEQ_CST);
    __atomic_add_fetch(&control->progress, 1, __ATOMIC_SEQ_CST);
    futex_wake(&control->progress, INT_MAX);
}

/* Returns when the next one is due. */
static uint64_t save_checkpoint(uint64_t start_ns)
{
    uint64_t before_ns = clock_nanoseconds(CLOCK_MONOTONIC), cpu_ns = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    save_profile(SAVE_CHECKPOINT);
    uint64_t now_ns = clock_nanoseconds(CLOCK_MONOTONIC);
    uint64_t copying_ns = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
    uint64_t rest_ns = MAX(REST_FOR_EACH_WRITE * (now_ns - before_ns), REST_FOR_EACH_COPY * copying_ns);
    uint64_t gap_ns = checkpoint_gap_ns(now_ns - start_ns, control->job_size);
    return now_ns + MAX(gap_ns, rest_ns);
}

static bool process_is_stopped(void)
{
    char path[32], status[128];
    text_format(path, sizeof path, "/proc/%d/stat", measured);
    file_read_text(path, status, sizeof status);
    const char *name_end = strrchr(status, ')');
    return name_end && name_end[1] && name_end[2] == 'T';
}

/* A scheduler stops either the process alone, or the whole job with its keeper, which then wakes far too late. */
static void wait_and_watch(uint32_t calls, uint64_t timeout_ns)
{
    const uint64_t longest_delay_ns = 1000000000;
    uint64_t before_ns = clock_nanoseconds(CLOCK_MONOTONIC);
    futex_wait(&control->calls, calls, timeout_ns);
    uint64_t waited_ns = clock_nanoseconds(CLOCK_MONOTONIC) - before_ns;
    if (waited_ns > timeout_ns + longest_delay_ns ||
        (waited_ns >= timeout_ns && sees_process && process_is_stopped())) {
        __atomic_add_fetch(&control->suspended_ns, waited_ns, __ATOMIC_RELAXED);
    }
}

/* Returns whether the process exited in order, with its profile saved. */
static bool serve(void)
{
    uint64_t start_ns = clock_nanoseconds(CLOCK_MONOTONIC), due_ns = start_ns + checkpoint_gap_ns(0, control->job_size);
    for (;;) {
        uint32_t calls = __atomic_load_n(&control->calls, __ATOMIC_SEQ_CST);
        bool has_gone = process_has_gone();
        uint32_t request = __atomic_load_n(&control->saves_asked, __ATOMIC_SEQ_CST);
        uint64_t now_ns = clock_nanoseconds(CLOCK_MONOTONIC);
        if (request != control->saves_done) {
            answer(request);
        } else if (has_gone) {
            return process_is_exiting();
        } else if (process_is_exiting()) {
            futex_wait(&control->calls, calls, checkpoint_gap_ns(now_ns - start_ns, 0));
        } else if (now_ns >= due_ns) {
            due_ns = save_checkpoint(start_ns);
        } else {
            save_trace();
            wait_and_watch(calls, due_ns - now_ns);
        }
    }
}

/* The process had no chance to save the names and lines of its addresses. */
static void save_names(const char *own_path)
{
    char path[PATH_MAX];
    text_format(path, sizeof path, "%.*s" NAMES_HELPER, (int)(basename(own_path) - own_path), own_path);
    if (executable >= 0) {
        dup2(executable, FIRST_SPARE_FILE);
    }
    execl(path, path, saving_stem(), NULL);
}

int main(int argc, char **argv)
{
    fill_standard_streams();
    if (argc != 1 || !attach()) {
        pomp_message(KEEPER_PROGRAM " is started by measured programs; to measure one, use dpomp or pomp-cc");
        return EXIT_FAILURE;
    }
    spawn_unbind(); /* or the thread that started us would alone pay for our work */
    sees_process = proc_uses_our_numbers();
    bool has_watch = sees_process && watch_prepare();
    executable = sees_process ? open_executable() : -1;
    if (!start_thread(watch_lock) || !report_ready()) {
        return EXIT_FAILURE;
    }
    if (has_watch && start_thread(watch_run)) {
        saving_include_watch();
    }
    if (serve()) {
        save_late_changes();
    } else {
        save_after_end();
        close(KEEPER_PROFILE_FILE);
        close(KEEPER_CONTROL_FILE);
        save_names(argv[0]);
    }
    return EXIT_SUCCESS;
}
