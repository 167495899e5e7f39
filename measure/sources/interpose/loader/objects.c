#include "measure/sources/interpose/loader/objects.h"

#include "measure/platform/dynamic.h"
#include "measure/platform/lock.h"
#include "measure/sources/interpose/loader/deep_binding.h"
#include "measure/sources/interpose/loader/known_objects.h"
#include "measure/sources/interpose/loader/lazy.h"
#include "measure/sources/interpose/loader/notes.h"
#include "measure/sources/interpose/loader/thunks.h"
#include "measure/sources/sites/sites.h"

#include <errno.h>

enum { MOST_FAMILIES = 8 };

/* Guards the known objects and what follows. All families share it, because they lift the protection of the same pages.
 */
POMP_API __attribute__((weak)) struct lock POMP_Interposer_lock;

/* The first objects of the loader's list, which are all known. While they stay, only those after them need a look. */
static struct object_series {
    size_t count;
    uint64_t hash;
} settled;

/* The libraries of the other families, which are never unloaded. */
static __typeof__(objects_starting) *other_families[MOST_FAMILIES];
static size_t other_count;

POMP_API __attribute__((alias("objects_starting"))) void exported_starting(const void *address) __asm__(FAMILY_MARK);

static void forget(struct known_object *known, bool is_replaced)
{
    settled = (struct object_series){0};
    thunks_release(known->key, is_replaced);
    known_object_remove(known);
}

static bool mark_loaded(const struct loaded_object *object, void *unused)
{
    (void)unused;
    struct known_object *known = known_object_find(object);
    if (known) {
        known->is_loaded = true;
    }
    return false;
}

/* Returns whether there were any. */
static bool forget_unloaded(void)
{
    bool has_forgotten = false;
    for (struct known_object *known = NULL; (known = known_object_after(known));) {
        known->is_loaded = false;
    }
    loaded_objects_find(mark_loaded, NULL);
    for (struct known_object *known = NULL; (known = known_object_after(known));) {
        if (!known->is_loaded) {
            forget(known, false);
            has_forgotten = true;
        }
    }
    return has_forgotten;
}

/* The work on one object. */
struct diversion {
    const struct loaded_object *object;
    bool is_unprotected, has_failed;
};

/* `value` itself for a slot that is to stay as it is; NULL when the thunks have run out. */
static void *replacement(const struct loaded_object *user, const struct relocation *relocation, void *value)
{
    if (relocation->may_be_lazy && loaded_object_holds(user, value) &&
        !dynamic_symbol_at(user, relocation->name, value)) {
        return relocation_access(user, relocation->slot) == SLOT_WRITABLE ? lazy_thunk(user, relocation) : NULL;
    }
    struct definition definition;
    return definition_at(value, relocation->name, &definition) ? thunk_for(&definition) : value;
}

static bool make_writable(struct diversion *diversion, void *const *slot)
{
    enum slot_access access = relocation_access(diversion->object, slot);
    if (access == SLOT_PROTECTED && !diversion->is_unprotected) {
        diversion->is_unprotected = relocations_set_writable(diversion->object, true);
    }
    return access == SLOT_WRITABLE || (access == SLOT_PROTECTED && diversion->is_unprotected);
}

static bool divert_slot(const struct relocation *relocation, void *context)
{
    struct diversion *diversion = context;
    void *hook = missed_hook(diversion->object, relocation->name);
    if (!hook && !interposed_family.has_name(relocation->name)) {
        return false;
    }
    void *value = __atomic_load_n(relocation->slot, __ATOMIC_RELAXED);
    void *thunk = hook ? hook : replacement(diversion->object, relocation, value);
    if (thunk != value && thunk && make_writable(diversion, relocation->slot)) {
        __atomic_compare_exchange_n(relocation->slot, &value, thunk, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    } else {
        diversion->has_failed |= thunk != value;
    }
    return false;
}

static void note_other_family(const struct loaded_object *object)
{
    __typeof__(objects_starting) *starting = dynamic_address(object, FAMILY_MARK);
    if (starting && !loaded_object_holds(object, other_families) && other_count < MOST_FAMILIES) {
        other_families[other_count] = starting;
        __atomic_store_n(&other_count, other_count + 1, __ATOMIC_RELEASE);
    }
}

/* The context gets the name of an object whose slots could not all be diverted. */
static bool divert_if_new(const struct loaded_object *object, void *failed_name)
{
    if (known_object_find(object)) {
        return false;
    }
    struct diversion diversion = {object, .has_failed = !known_object_add(object)};
    if (!diversion.has_failed) {
        note_other_family(object);
        relocations_find(object, divert_slot, &diversion);
    }
    if (diversion.is_unprotected) {
        relocations_set_writable(object, false);
    }
    if (diversion.has_failed) {
        *(const char **)failed_name = object->name;
    }
    return false;
}

struct pass {
    struct object_series seen;
    const char **failed_name;
};

/* Once some are settled we are inside dlopen, where the list cannot change: the search need not confirm its end. */
static bool divert_if_unsettled(const struct loaded_object *object, void *context)
{
    struct pass *pass = context;
    if (pass->seen.count == settled.count && pass->seen.hash != settled.hash) {
        return true;
    }
    if (pass->seen.count >= settled.count) {
        divert_if_new(object, pass->failed_name);
    }
    pass->seen = (struct object_series){pass->seen.count + 1, hash_pair(pass->seen.hash, object_key(object))};
    return settled.count && !object->map->l_next;
}

/* Does nothing and returns false unless the list begins with the settled objects, and goes on. */
static bool settle_the_rest(const char **failed_name)
{
    struct pass pass = {.failed_name = failed_name};
    loaded_objects_find(divert_if_unsettled, &pass);
    bool has_grown = pass.seen.count > settled.count;
    settled = has_grown ? pass.seen : (struct object_series){0};
    return has_grown;
}

static void finish(const char *failed_name, int saved_errno)
{
    lock_release(&POMP_Interposer_lock);
    if (failed_name) {
        note_unmeasured(LIMIT_CALLS_NOT_DIVERTED, failed_name);
    }
    errno = saved_errno;
}

/* A family that dlopen has loaded does not see dlclose. It learns here that an object has gone, or been replaced. */
void objects_starting(const void *address)
{
    struct loaded_object object;
    if (!loaded_object_at(address, &object)) {
        return;
    }
    int saved_errno = errno;
    const char *failed_name = NULL;
    lock_take(&POMP_Interposer_lock);
    struct known_object *known = known_object_find(&object);
    bool is_replaced = known && known->has_started && !loaded_object_holds(&object, other_families) &&
                       !loaded_object_is_permanent(&object);
    if (is_replaced) {
        forget(known, true);
    }
    if (!known || is_replaced) {
        if (!settled.count || !settle_the_rest(&failed_name)) {
            if (forget_unloaded() || is_replaced) {
                sites_forget();
            }
            settle_the_rest(&failed_name);
        }
        known = known_object_find(&object);
    }
    if (known) {
        known->has_started = true;
    }
    finish(failed_name, saved_errno);
}

void objects_starting_in_all_families(const void *address)
{
    objects_starting(address);
    for (size_t i = 0; i < __atomic_load_n(&other_count, __ATOMIC_ACQUIRE); i++) {
        other_families[i](address);
    }
}

/* Other objects may be halfway through another thread's dlopen, but not those in this one's scope. The lock is only
 * tried, because a program's own mprotect may call dlsym. */
void objects_opened(const void *handle)
{
    if (!lock_try(&POMP_Interposer_lock)) {
        return;
    }
    struct loaded_object object;
    if (known_objects_have_handle(handle) && loaded_object_of_map(handle, &object) && known_object_find(&object)) {
        lock_release(&POMP_Interposer_lock);
        return;
    }
    int saved_errno = errno;
    const char *failed_name = NULL;
    if (loaded_object_of_handle(handle, &object) && !known_object_find(&object)) {
        settled = (struct object_series){0};
        forget_unloaded();
        loaded_scope_find(&object, divert_if_new, &failed_name);
    }
    finish(failed_name, saved_errno);
}

void objects_forget_unloaded(void)
{
    lock_take(&POMP_Interposer_lock);
    forget_unloaded();
    lock_release(&POMP_Interposer_lock);
}
