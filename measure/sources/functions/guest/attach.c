/* Decides which modules are patched, and when. Only constructors get here, and the loader runs them one at a time. */
#include "measure/sources/functions/guest/attach.h"

#include "measure/platform/ticks.h"
#include "measure/platform/user_modules.h"
#include "measure/sources/functions/guest/calls.h"
#include "measure/sources/functions/guest/patch.h"
#include "pomp/events.h"
#include "pomp/facts.h"
#include "pomp/settings.h"
#include "pomp/text.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/auxv.h>

enum { MOST_MODULES = 1024 };

/* The user's modules that were loaded when dpomp's list was applied. They stay loaded. */
static struct {
    const void *addresses[MOST_MODULES];
    size_t count;
} listed;

static bool is_wanted;

static bool collect_module(const struct loaded_object *object, void *unused)
{
    (void)unused;
    if (!*object->name || is_user_library(object->name)) {
        listed.addresses[listed.count++] = loaded_segment(object, PT_LOAD);
    }
    return listed.count == MOST_MODULES;
}

/* A large binary takes seconds, which must not pass for serial code of the program. */
static void patch_module_at(const void *address, const char *list)
{
    const struct loaded_module *module = loaded_module_at(address);
    if (module) {
        uint64_t start_ns = clock_nanoseconds(CLOCK_MONOTONIC);
        patch_module(module, list);
        char length[24];
        text_format(length, sizeof length, "%" PRIu64, clock_nanoseconds(CLOCK_MONOTONIC) - start_ns);
        POMP_Process_fact(FACT_SET_UP, length);
    }
}

static void start(void)
{
    is_wanted = !getauxval(AT_SECURE) &&
                (POMP_Is_monitored(POMP_EVENT_Function_enter) || POMP_Is_monitored(POMP_EVENT_Function_exit) ||
                 POMP_Is_monitored(POMP_EVENT_Function_event));
    if (!is_wanted) {
        return;
    }
    calls_start();
    clock_ignore_replacement();
    struct word list = setting_get(SETTING_FUNCTIONS);
    if (list.length) {
        loaded_objects_find(collect_module, NULL);
    }
    for (size_t i = 0; i < listed.count; i++) {
        patch_module_at(listed.addresses[i], list.text);
    }
}

__attribute__((constructor)) static void start_once(void)
{
    static bool has_started;
    int saved_errno = errno;
    if (!has_started) {
        has_started = true;
        start();
    }
    errno = saved_errno;
}

static bool is_listed(const void *address)
{
    struct loaded_object object;
    bool is_found = false;
    for (size_t i = loaded_object_at(address, &object) ? listed.count : 0; i-- > 0;) {
        is_found |= loaded_object_holds(&object, listed.addresses[i]);
    }
    return is_found;
}

void pomp_functions_attach(const void *address)
{
    int saved_errno = errno;
    start_once();
    if (is_wanted && !is_listed(address)) {
        loaded_modules_forget();
        patch_module_at(address, "");
    }
    errno = saved_errno;
}
