#include "measure/sources/openmp/call_sites.h"

#include "measure/platform/dynamic.h"
#include "measure/sources/openmp/constructs.h"
#include "measure/sources/openmp/limits.h"
#include "measure/sources/openmp/sealed.h"
#include "measure/sources/openmp/whole_teams.h"
#include "pomp/events.h"
#include "pomp/levels.h"

#include <string.h>
#include <strings.h>

static const struct event {
    char name[24];
    unsigned char number, kind, group;
} events[] = {
#define POMP_EVENT(number, name, signature, event_class, kind, group, ...) {#name, number, KIND_##kind, GROUP_##group},
#include "pomp/events.def"
#undef POMP_EVENT
};

enum { EVENT_COUNT = sizeof events / sizeof *events };

static bool belongs_to(const struct event *event, enum pomp_kind kind)
{
    switch (event->number) {
    case POMP_EVENT_Implicit_barrier_enter:
    case POMP_EVENT_Implicit_barrier_exit:
        return kind_is_worksharing(kind);
    case POMP_EVENT_Wait_begin:
    case POMP_EVENT_Wait_end:
        return false;
    default:
        return event->kind == kind;
    }
}

bool kind_is_monitored(enum pomp_kind kind)
{
    for (const struct event *event = events; event < events + EVENT_COUNT; event++) {
        if (belongs_to(event, kind) && POMP_Is_monitored(event->number)) {
            return true;
        }
    }
    return false;
}

/* Any POMP or POMP2 function in C or Fortran spelling, but for those that plain OpenMP code may call too. */
static bool is_construct_event(const char *name, const char *unused)
{
    (void)unused;
    name += import_starts_with(name, SEALED_PREFIX) ? strlen(SEALED_PREFIX) : 0;
    if (strncasecmp(name, "POMP_", 5) != 0 && strncasecmp(name, "POMP2_", 6) != 0) {
        return false;
    }
    name = strchr(name, '_') + 1;
    for (const struct event *event = events; event < events + EVENT_COUNT; event++) {
        size_t length = strlen(event->name);
        if (strncasecmp(name, event->name, length) == 0 && !name[length + strspn(name + length, "_")]) {
            return event->group != GROUP_CONTROL && event->group != GROUP_USER;
        }
    }
    return true;
}

static bool is_instrumented(const void *address)
{
    struct imports imports;
    return imports_collect(&imports, address, is_construct_event, NULL) && imports_used_by_function(&imports, address);
}

bool object_is_libomp(const struct loaded_object *object)
{
    return dynamic_symbol(object, "__kmpc_barrier") != NULL;
}

static uint32_t examine_call(struct site *site, const char *entries)
{
    struct imports imports;
    bool is_imported = imports_collect(&imports, site->address, import_starts_with, entries);
    if (imports_called_before(&imports, (const unsigned char *)site->address + 1)) {
        return SITE_DIRECT;
    }
    const void *function = function_entered_from(&imports.object, site->address);
    if (function && imports_collect(&imports, function, import_starts_with, entries)) {
        site->data = imports_tail_call(&imports, function);
    }
    if (site->data) {
        return SITE_TAIL_CALLED;
    }
    return !is_imported ? SITE_CALLER_UNKNOWN : instructions_are_understood ? 0 : SITE_DIRECT;
}

void call_site_prepare(struct site *site)
{
    const struct call_type *type = (const struct call_type *)site->type;
    site->flags = type->entries ? examine_call(site, type->entries) : 0;
    site->flags |= type->is_of_libgomp ? SITE_OF_LIBGOMP : 0;
    site->flags |= site->module && object_is_libomp(&site->module->object) ? SITE_IN_RUNTIME : 0;
    /* libomp has regions and a master block of its own. Other addresses in it stand for the program's calls. */
    if ((site->flags & SITE_IN_RUNTIME) && (!type->entries || type->site.kind == KIND_MASTER)) {
        return;
    }
    if (is_instrumented(site->address) || whole_team_covers(type->site.kind)) {
        site->flags |= SITE_INSTRUMENTED;
    } else if (kind_is_monitored(type->site.kind) && (library_is_preloaded() || thread_is_in_sealed_code())) {
        site->flags |= SITE_HEARD;
        limits_announce(site);
    }
}

struct site *call_site_create(const void *address, const struct call_type *type)
{
    static const struct call_type no_type;
    static struct site no_site = {.type = &no_type.site};
    struct site *site = address ? site_create(address, &type->site) : NULL;
    if (!site) {
        POMP_Dropped_event();
    }
    return site ? site : &no_site;
}

struct site *call_site_trace_back(struct site *site, const void *body)
{
    const struct call_type *type = (const struct call_type *)site->type;
    if ((site->flags & SITE_CALLER_UNKNOWN) && body) {
        site = call_site_at(body, type);
    }
    return site->flags & SITE_TAIL_CALLED ? call_site_at(site->data, type) : site;
}

/* Without an address, one in our own code stands in, and its site has an unknown caller. */
struct site *call_site_find_before(const void *return_address, const struct call_type *type)
{
    return call_site_at(
        return_address ? (const char *)true_return_address(return_address) - 1 : (const void *)call_site_create, type);
}

struct site *call_site_find_true(const void *return_address, const struct call_type *type)
{
    return call_site_trace_back(call_site_before(return_address, type), this_thread.body);
}
