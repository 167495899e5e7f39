#include "measure/platform/loaded.h"

#include "measure/platform/link_maps.h"

#include <stddef.h>
#include <sys/auxv.h>

bool loaded_object_holds(const struct loaded_object *object, const void *address)
{
    for (size_t i = 0; i < object->segment_count; i++) {
        const ElfW(Phdr) *segment = &object->segments[i];
        if (segment->p_type == PT_LOAD && (uintptr_t)address - object->bias - segment->p_vaddr < segment->p_memsz) {
            return true;
        }
    }
    return false;
}

const void *loaded_segment(const struct loaded_object *object, uint32_t type)
{
    for (size_t i = 0; i < object->segment_count; i++) {
        if (object->segments[i].p_type == type) {
            return (const void *)(object->bias + object->segments[i].p_vaddr);
        }
    }
    return NULL;
}

/* From the kernel, which describes a static program too. */
static struct loaded_object executable(void)
{
    const struct link_map *map = link_map_of_executable();
    return (struct loaded_object){map ? map->l_addr : 0, "", (const void *)getauxval(AT_PHDR), getauxval(AT_PHNUM),
                                  map};
}

static bool describe(const struct link_map_copy *copy, struct loaded_object *object)
{
    if (copy->map == link_map_of_executable()) {
        *object = executable();
        return true;
    }
    *object = (struct loaded_object){copy->bias, copy->name, copy->segments, copy->segment_count, copy->map};
    return copy->segment_count && link_map_is_mapped(copy);
}

struct object_search {
    loaded_visitor *visit;
    void *context;
};

static bool visit_object(const struct link_map_copy *copy, void *context)
{
    const struct object_search *search = context;
    struct loaded_object object;
    return describe(copy, &object) && search->visit(&object, search->context);
}

bool loaded_objects_find(loaded_visitor *visit, void *context)
{
    struct object_search search = {visit, context};
    return link_map_of_executable() ? link_maps_find(visit_object, &search)
                                    : visit_object(&(struct link_map_copy){0}, &search);
}

/* dlopen may replace a list by a longer one and free it. An entry counts only if its list outlived the reading. */
static const struct link_map *scope_entry(const struct link_map *user, size_t list_index, unsigned index, bool *is_end)
{
    for (;;) {
        const struct search_list *const *lists = link_map_search_lists(user);
        const struct search_list *list = lists ? __atomic_load_n(&lists[list_index], __ATOMIC_ACQUIRE) : NULL;
        if (lists != link_map_search_lists(user)) {
            continue;
        }
        *is_end = !list;
        if (!list || index >= __atomic_load_n(&list->count, __ATOMIC_ACQUIRE)) {
            return NULL;
        }
        const struct link_map *const *maps = __atomic_load_n(&list->maps, __ATOMIC_ACQUIRE);
        const struct link_map *map = __atomic_load_n(&maps[index], __ATOMIC_ACQUIRE);
        if (maps == __atomic_load_n(&list->maps, __ATOMIC_ACQUIRE)) {
            return map;
        }
    }
}

bool loaded_scope_find(const struct loaded_object *user, loaded_visitor *visit, void *context)
{
    struct object_search search = {visit, context};
    bool is_end = false;
    for (size_t list = 0; !is_end; list++) {
        const struct link_map *map = NULL;
        for (unsigned index = 0; (map = scope_entry(user->map, list, index, &is_end)); index++) {
            struct link_map_copy copy = link_map_read(map);
            if (visit_object(&copy, &search)) {
                return true;
            }
        }
    }
    return false;
}

/* Objects do not overlap, so an address is in one of the two whose dynamic sections are nearest to it. Looking at no
 * other keeps clear of an object that another thread is unloading. */
struct neighbours {
    uintptr_t address;
    struct link_map_copy copies[2]; /* above and below */
    uintptr_t distances[2];
};

static bool note_neighbour(const struct link_map_copy *copy, void *context)
{
    struct neighbours *near = context;
    uintptr_t dynamic = (uintptr_t)copy->dynamic;
    bool is_below = dynamic <= near->address;
    uintptr_t distance = is_below ? near->address - dynamic : dynamic - near->address;
    /* The bias is at most the start of an object, unless that lies below the address it was linked for. */
    bool starts_above = copy->bias > near->address && copy->bias <= dynamic;
    if (!starts_above && distance < near->distances[is_below]) {
        near->copies[is_below] = *copy;
        near->distances[is_below] = distance;
        /* Code nearly always lies between the bias and the dynamic section, which ends the search early. */
        struct loaded_object object;
        return !is_below && copy->bias && describe(copy, &object) &&
               loaded_object_holds(&object, (const void *)near->address);
    }
    return false;
}

bool loaded_object_at(const void *address, struct loaded_object *object)
{
    *object = executable();
    if (loaded_object_holds(object, address)) {
        return true;
    }
    struct neighbours near = {(uintptr_t)address, .distances = {UINTPTR_MAX, UINTPTR_MAX}};
    link_maps_find(note_neighbour, &near);
    for (size_t i = 0; i < 2; i++) {
        if (near.copies[i].map && describe(&near.copies[i], object) && loaded_object_holds(object, address)) {
            return true;
        }
    }
    return false;
}

bool loaded_object_is_permanent(const struct loaded_object *object)
{
    return link_map_is_permanent(object->map);
}

bool loaded_object_of_map(const struct link_map *map, struct loaded_object *object)
{
    struct link_map_copy copy = link_map_read(map);
    return describe(&copy, object);
}

static bool take_if_same_map(const struct link_map_copy *copy, void *context)
{
    struct loaded_object *object = context;
    return copy->map == object->map && describe(copy, object);
}

bool loaded_object_of_handle(const void *handle, struct loaded_object *object)
{
    object->map = handle;
    return link_maps_find(take_if_same_map, object);
}
