/* Chooses the back end, and fills the table of events from it. */
#include "pomp/dispatch.h"

#include "pomp/levels.h"
#include "pomp/message.h"
#include "pomp/settings.h"
#include "pomp/text.h"
#include "pomp/user_library.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { WIPE_ON_FORK = 18 /* MADV_WIPEONFORK, which old headers lack */ };

union pomp_table pomp_table;

static const struct pomp_backend *built_in; /* NULL for the null back end and a user's library */
static bool keeps_totals_only;
static struct pomp_events chosen, wanted;
static bool fill_table(void);

#define POMP_EVENT(number, name, signature, ...)                                                                       \
    static void ignore_##name POMP_PARAMS_##signature                                                                  \
    {                                                                                                                  \
    }                                                                                                                  \
    void pomp_first_##name POMP_PARAMS_##signature                                                                     \
    {                                                                                                                  \
        if (fill_table()) {                                                                                            \
            wanted.name(POMP_ARGS_##signature);                                                                        \
        }                                                                                                              \
    }
#include "pomp/all_events.def"
#undef POMP_EVENT

#define POMP_JOINED(number, name, lower, signature, first, second)                                                     \
    static void in_turn_##name POMP_PARAMS_##signature                                                                 \
    {                                                                                                                  \
        wanted.first(POMP_ARGS_##signature);                                                                           \
        wanted.second(handle, thread);                                                                                 \
    }
#include "pomp/joined_events.def"
#undef POMP_JOINED

/* A construct whose group is switched off never gets a handle, and its barrier goes with it. */
static void barrier_enter_if_known(POMP_handle_t handle, int32_t thread)
{
    if (handle) {
        chosen.Implicit_barrier_enter(handle, thread);
    }
}

static void barrier_exit_if_known(POMP_handle_t handle, int32_t thread)
{
    if (handle) {
        chosen.Implicit_barrier_exit(handle, thread);
    }
}

enum stage { UNDECIDED, LOADING, CHOSEN };

static uint32_t stage;
static pid_t choosing_process;
static pthread_t choosing_thread;

/* Returns whether the back end is a user's library. A set-uid program gets none, and so writes nothing. */
static bool find_backend(void)
{
    struct word name = setting_get(SETTING_BACKEND);
    if (!name.length) {
        name = word_of(POMP_Default_backend ? POMP_Default_backend : pomp_backends[0]->name);
    }
    if (word_is(name, "null") || getauxval(AT_SECURE)) {
        return false;
    }
    for (const struct pomp_backend *const *backend = pomp_backends; *backend; backend++) {
        if (word_is(name, (*backend)->name)) {
            built_in = *backend;
            chosen = built_in->events;
            return false;
        }
    }
    static char path[PATH_MAX];
    text_format(path, sizeof path, "%.*s", (int)name.length, name.text);
    __atomic_store_n(&stage, LOADING, __ATOMIC_RELAXED);
    return user_library_load(path, &chosen);
}

static struct pomp_levels monitored_levels(void)
{
    struct pomp_levels levels = levels_highest();
    char error[256];
    if (!levels_parse(&levels, setting_get(SETTING_LEVELS).text, error, sizeof error)) {
        pomp_message("POMP_LEVELS is ignored: %s", error);
    }
    return levels;
}

static void choose(void)
{
    bool is_users = find_backend();
    struct pomp_levels levels = monitored_levels();
    keeps_totals_only = built_in ? built_in->keeps_totals_only : !is_users;
    wanted = chosen;
    if (!levels.of[GROUP_LOOP] || !levels.of[GROUP_WORKSHARE]) {
        wanted.Implicit_barrier_enter = barrier_enter_if_known;
        wanted.Implicit_barrier_exit = barrier_exit_if_known;
    }
    if (is_users) {
        user_library_wrap_life_cycle(&wanted);
    }
#define POMP_EVENT(number, name, ...)                                                                                  \
    wanted.name = chosen.name && levels_allow(&levels, number) ? wanted.name : ignore_##name;
#include "pomp/events.def"
#undef POMP_EVENT
#define POMP_EVENT(number, name, ...) wanted.name = chosen.name ? chosen.name : ignore_##name;
#include "pomp/private_events.def"
#undef POMP_EVENT
#define POMP_JOINED(number, name, lower, signature, first, second)                                                     \
    if (wanted.first == ignore_##first && wanted.second == ignore_##second) {                                          \
        wanted.name = ignore_##name;                                                                                   \
    } else if (!chosen.name || wanted.first != chosen.first || wanted.second != chosen.second) {                       \
        wanted.name = in_turn_##name;                                                                                  \
    }
#include "pomp/joined_events.def"
#undef POMP_JOINED
    madvise(&pomp_table, sizeof pomp_table, WIPE_ON_FORK);
    __atomic_store_n(&stage, CHOSEN, __ATOMIC_RELEASE);
    if (is_users) {
        POMP_Init();
    }
}

/* There is no lock, which a fork could leave held. Nobody waits for a user's library, since that may raise events, or
 * run a team, while it is being loaded; those events are dropped. */
static bool should_wait(void)
{
    pid_t process = __atomic_load_n(&choosing_process, __ATOMIC_ACQUIRE);
    return __atomic_load_n(&stage, __ATOMIC_RELAXED) < LOADING && process == getpid() &&
           !pthread_equal(__atomic_load_n(&choosing_thread, __ATOMIC_RELAXED), pthread_self());
}

/* Returns whether the choice has been made. */
static bool choose_once(void)
{
    if (__atomic_load_n(&stage, __ATOMIC_ACQUIRE) == CHOSEN) {
        return true;
    }
    int saved_errno = errno;
    pid_t nobody = 0;
    if (__atomic_compare_exchange_n(&choosing_process, &nobody, getpid(), false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED)) {
        __atomic_store_n(&choosing_thread, pthread_self(), __ATOMIC_RELAXED);
        choose();
    }
    while (should_wait()) {
        sched_yield();
    }
    errno = saved_errno;
    return __atomic_load_n(&stage, __ATOMIC_ACQUIRE) == CHOSEN;
}

static bool fill_table(void)
{
    if (!choose_once()) {
        return false;
    }
    if (built_in) {
        built_in->select();
    }
#define POMP_EVENT(number, name, ...) __atomic_store_n(&pomp_table.events.name, wanted.name, __ATOMIC_RELEASE);
#include "pomp/all_events.def"
#undef POMP_EVENT
    return true;
}

void pomp_start(void)
{
    if (__atomic_load_n(&stage, __ATOMIC_ACQUIRE) == UNDECIDED) {
        fill_table();
    }
}

/* Before Linux 4.14, the kernel does not do this. */
static void empty_table(void)
{
    pomp_table.events = (struct pomp_events){0};
}

__attribute__((constructor)) static void start(void)
{
    pthread_atfork(NULL, NULL, empty_table);
    fill_table();
}

int POMP_Is_monitored(enum pomp_event event)
{
    choose_once();
    switch (event) {
#define POMP_EVENT(number, name, ...)                                                                                  \
    case POMP_EVENT_##name:                                                                                            \
        return wanted.name != ignore_##name;
#include "pomp/all_events.def"
#undef POMP_EVENT
    }
    return 0;
}

const struct pomp_quick_calls *POMP_Quick_calls(void)
{
    return choose_once() && built_in ? built_in->quick_calls : NULL;
}

int POMP_Keeps_totals_only(void)
{
    return choose_once() && keeps_totals_only;
}
