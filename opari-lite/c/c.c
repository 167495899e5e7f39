#include "opari-lite/c/c.h"

#include "opari-lite/c/declarations.h"
#include "opari-lite/c/device.h"
#include "opari-lite/c/emitters.h"
#include "opari-lite/c/loops.h"
#include "opari-lite/c/plain_bodies.h"
#include "opari-lite/c/raw_strings.h"
#include "opari-lite/c/taskloops.h"

static bool is_executable(const struct c_site *site)
{
    return !site->directive->is_end && directive_association(site->directive) != ASSOCIATION_DECLARATIVE;
}

static void silence_obstacles(struct unit *unit, GPtrArray *sites)
{
    for (guint i = 0; i < sites->len; i++) {
        struct c_site *site = sites->pdata[i];
        if (!site->silent && (site->routine || construct_table[site->directive->leaves[0]].kind != KIND_UNKNOWN)) {
            site->silent = unit_leaves_alone(unit, site->start);
        }
    }
}

static void complete_tree(struct unit *unit, GPtrArray *sites)
{
    for (guint i = 0; i < sites->len; i++) {
        const struct c_site *site = sites->pdata[i];
        if (site->node) {
            site->node->silent = site->silent || site->fault;
            loops_read(unit, site);
        }
    }
}

static void name_functions(struct functions *functions, GPtrArray *sites)
{
    for (guint i = 0; i < sites->len; i++) {
        struct c_site *site = sites->pdata[i];
        site->function = site->silent ? NULL : functions_name_at(functions, site->start);
    }
}

static void mark_users_of_handles(GPtrArray *sites)
{
    for (guint i = sites->len; i-- > 0;) {
        const struct c_site *site = sites->pdata[i];
        if (site->parent && (site->uses_handles || !site->silent)) {
            site->parent->uses_handles = true;
        }
    }
}

/* The compilers turn `atomic` and `flush` into instructions. */
static bool may_lack_runtime(GPtrArray *sites)
{
    for (guint i = 0; i < sites->len; i++) {
        const struct c_site *site = sites->pdata[i];
        enum pomp_kind kind = site->routine ? KIND_LOCK : construct_table[site->directive->leaves[0]].kind;
        if (kind != KIND_ATOMIC && kind != KIND_FLUSH && kind != KIND_USER && kind != KIND_UNKNOWN) {
            return false;
        }
    }
    return true;
}

static bool raises_events(const struct writer *writer)
{
    return memchr(writer->used, true, sizeof writer->used) != NULL;
}

enum instrument_result c_instrument(struct unit *unit)
{
    repair_raw_string_lines(unit);
    g_autoptr(GPtrArray) sites = sites_new();
    g_autoptr(Tree) tree = tree_new();
    if (!sites_scan(unit, sites, tree)) {
        return INSTRUMENT_REFUSED;
    }
    struct functions functions = {.unit = unit};
    silence_device_code(&functions, sites);
    silence_obstacles(unit, sites);
    complete_tree(unit, sites);
    find_long_taskloops(&functions, sites);
    find_plain_bodies(&functions, sites);
    name_functions(&functions, sites);
    tie_unfollowable_tasks(unit, sites);
    mark_users_of_handles(sites);
    struct user_regions *user_regions = pair_user_regions(unit, sites);

    struct writer writer;
    writer_init(&writer, unit);
    writer.may_lack_runtime = may_lack_runtime(sites);
    bool has_controls = false;
    for (guint i = 0; i < sites->len; i++) {
        struct c_site *site = sites->pdata[i];
        if (site->routine && !site->silent) {
            emit_routine_call(&writer, site);
        } else if (site_is_control(site)) {
            has_controls = true;
            emit_control(&writer, site, user_regions);
        } else if (site->directive && is_executable(site)) {
            emit_construct(&writer, site);
        }
    }
    bool changed = has_controls || raises_events(&writer);
    if (changed) {
        declarations_write(&writer);
    }
    writer_clear(&writer);
    user_regions_free(user_regions);
    functions_clear(&functions);
    return changed ? INSTRUMENT_CHANGED : INSTRUMENT_UNCHANGED;
}
