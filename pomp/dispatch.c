/* The exported POMP functions: each is one jump through a table, which is filled from the chosen back end. */
#include "pomp/backend.h"
#include "pomp/levels.h"
#include "pomp/message.h"
#include "pomp/settings.h"
#include "pomp/user_library.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

static struct pomp_events chosen;
static struct pomp_events dispatch;
static const struct pomp_quick_calls *quick_calls;
static int keeps_totals_only;
static void choose_once(void);

/* An event may come before our constructor has run, so the table starts with functions that make the choice. */
#define POMP_EVENT(number, name, signature, ...)                                                                       \
    static void ignore_##name POMP_PARAMS_##signature                                                                  \
    {                                                                                                                  \
    }                                                                                                                  \
    static void first_##name POMP_PARAMS_##signature                                                                   \
    {                                                                                                                  \
        choose_once();                                                                                                 \
        if (dispatch.name != first_##name) {                                                                           \
            dispatch.name(POMP_ARGS_##signature);                                                                      \
        }                                                                                                              \
    }                                                                                                                  \
    void POMP_##name POMP_PARAMS_##signature                                                                           \
    {                                                                                                                  \
        __atomic_load_n(&dispatch.name, __ATOMIC_ACQUIRE)(POMP_ARGS_##signature);                                      \
    }
#include "pomp/events.def"
#undef POMP_EVENT

static struct pomp_events dispatch = {
#define POMP_EVENT(number, name, ...) first_##name,
#include "pomp/events.def"
#undef POMP_EVENT
};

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

/* Returns whether the back end is a user's library. */
static bool find_backend(void)
{
    struct word name = setting_get(SETTING_BACKEND);
    if (!name.length) {
        name = word_of(POMP_Default_backend ? POMP_Default_backend : pomp_backends[0]->name);
    }
    for (const struct pomp_backend *const *backend = pomp_backends; *backend; backend++) {
        if (word_is(name, (*backend)->name)) {
            (*backend)->select();
            chosen = (*backend)->events;
            quick_calls = (*backend)->quick_calls;
            keeps_totals_only = (*backend)->keeps_totals_only;
            return false;
        }
    }
    if (word_is(name, "null")) {
        return false;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)name.length, name.text);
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

static pthread_mutex_t choice_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static bool choice_begun;

static void choose(void)
{
    bool is_users = find_backend();
    struct pomp_levels levels = monitored_levels();
    struct pomp_events wanted = chosen;
    if (!levels.of[GROUP_LOOP] || !levels.of[GROUP_WORKSHARE]) {
        wanted.Implicit_barrier_enter = barrier_enter_if_known;
        wanted.Implicit_barrier_exit = barrier_exit_if_known;
    }
    if (is_users) {
        user_library_wrap_life_cycle(&wanted);
    }
#define POMP_EVENT(number, name, ...)                                                                                  \
    __atomic_store_n(&dispatch.name, chosen.name &&levels_allow(&levels, number) ? wanted.name : ignore_##name,        \
                     __ATOMIC_RELEASE);
#include "pomp/events.def"
#undef POMP_EVENT
    if (is_users) {
        POMP_Init();
    }
}

/* The lock is recursive because a user's library may raise events while it is being loaded. */
__attribute__((constructor)) static void choose_once(void)
{
    pthread_mutex_lock(&choice_lock);
    if (!choice_begun) {
        int saved_errno = errno;
        choice_begun = true;
        choose();
        errno = saved_errno;
    }
    pthread_mutex_unlock(&choice_lock);
}

int POMP_Is_monitored(enum pomp_event event)
{
    choose_once();
    switch (event) {
#define POMP_EVENT(number, name, ...)                                                                                  \
    case POMP_EVENT_##name:                                                                                            \
        return dispatch.name != ignore_##name;
#include "pomp/events.def"
#undef POMP_EVENT
    }
    return 0;
}

const struct pomp_quick_calls *POMP_Quick_calls(void)
{
    choose_once();
    return quick_calls;
}

int POMP_Keeps_totals_only(void)
{
    choose_once();
    return keeps_totals_only;
}
