/* The loaded objects whose slots have been diverted. One thread at a time. The table is valid
 * after each single store, so a child may be forked at any instant. */
#ifndef MEASURE_SOURCES_INTERPOSE_LOADER_KNOWN_OBJECTS_H
#define MEASURE_SOURCES_INTERPOSE_LOADER_KNOWN_OBJECTS_H

#include "measure/platform/loaded.h"

struct known_object {
    uint64_t key; /* 0 while the entry is free */
    const void *handle;
    struct known_object *next; /* of the same bucket, or the next free entry */
    bool has_started, is_loaded;
};

struct known_object *known_object_find(const struct loaded_object *object);

/* Whether a known object has this handle, or had it. Any pointer may be asked about. */
bool known_objects_have_handle(const void *handle);

/* NULL when the table is full. */
struct known_object *known_object_add(const struct loaded_object *object);

void known_object_remove(struct known_object *known);

/* The first after NULL, and NULL after the last. `previous` may have been removed. */
struct known_object *known_object_after(struct known_object *previous);

#endif
