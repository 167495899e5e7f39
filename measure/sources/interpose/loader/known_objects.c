#include "measure/sources/interpose/loader/known_objects.h"

#include "measure/sources/interpose/loader/thunks.h"

#include <stddef.h>

enum { MOST_OBJECTS = 1 << 14, BUCKET_BITS = 9 };

static struct known_object *buckets[1 << BUCKET_BITS], entries[MOST_OBJECTS], *first_free;
static size_t used_count;

static struct known_object **bucket_of(const void *handle)
{
    return &buckets[hash_pair(0, (uintptr_t)handle) >> (64 - BUCKET_BITS)];
}

/* The link that leads to the key's entry, or else the last of the handle's bucket. */
static struct known_object **link_to(const void *handle, uint64_t key)
{
    struct known_object **link = bucket_of(handle);
    while (*link && (*link)->key != key) {
        link = &(*link)->next;
    }
    return link;
}

struct known_object *known_object_find(const struct loaded_object *object)
{
    return *link_to(object->map, object_key(object));
}

bool known_objects_have_handle(const void *handle)
{
    const struct known_object *known = *bucket_of(handle);
    while (known && known->handle != handle) {
        known = known->next;
    }
    return known != NULL;
}

struct known_object *known_object_add(const struct loaded_object *object)
{
    struct known_object *fresh = first_free;
    if (fresh) {
        first_free = fresh->next;
    } else if (used_count < MOST_OBJECTS) {
        fresh = &entries[used_count++];
    } else {
        return NULL;
    }
    fresh->handle = object->map;
    fresh->has_started = false;
    __atomic_store_n(&fresh->next, *bucket_of(object->map), __ATOMIC_RELEASE);
    __atomic_store_n(bucket_of(object->map), fresh, __ATOMIC_RELEASE);
    __atomic_store_n(&fresh->key, object_key(object), __ATOMIC_RELEASE);
    return fresh;
}

void known_object_remove(struct known_object *known)
{
    struct known_object **link = link_to(known->handle, known->key);
    __atomic_store_n(&known->key, 0, __ATOMIC_RELEASE);
    __atomic_store_n(link, known->next, __ATOMIC_RELEASE);
    __atomic_store_n(&known->next, first_free, __ATOMIC_RELEASE);
    __atomic_store_n(&first_free, known, __ATOMIC_RELEASE);
}

struct known_object *known_object_after(struct known_object *previous)
{
    struct known_object *known = previous ? previous + 1 : entries;
    while (known < entries + used_count && !known->key) {
        known++;
    }
    return known < entries + used_count ? known : NULL;
}
