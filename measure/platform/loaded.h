/* The executable and the libraries that are loaded. Thread-safe. Nothing here takes a lock or calls malloc or stdio,
 * so it works inside a constructor's team, inside the program's malloc, and after a fork at any instant. */
#ifndef MEASURE_PLATFORM_LOADED_H
#define MEASURE_PLATFORM_LOADED_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

enum { BUILD_ID_SIZE = 41 };

/* Points into the object, and is valid while that stays loaded. */
struct loaded_object {
    uintptr_t bias;   /* an address in memory, less the same address as the object's symbols count it */
    const char *name; /* as the loader knows it; "" for the executable */
    const ElfW(Phdr) * segments;
    size_t segment_count;
    const struct link_map *map; /* also its handle for dlsym */
};

/* An object and the file that it came from. Never freed. */
struct loaded_module {
    struct loaded_object object;
    struct loaded_module *next;
    uint64_t identity; /* tells it from another object that is loaded in its place */
    bool forgotten;
    char build[BUILD_ID_SIZE]; /* the start of the build id in hexadecimal, or else a file stamp */
    char path[];               /* absolute, without symbolic links */
};

/* Returns true to end a search. */
typedef bool loaded_visitor(const struct loaded_object *object, void *context);

/* Visits the objects in the order of loading, and returns whether the visitor ended the search. Another thread may be
 * unloading one: some are then visited twice, so read no more of an object than it takes to reject it. */
bool loaded_objects_find(loaded_visitor *visit, void *context);

/* The same for the objects in which the loader now looks for a symbol that `user` needs, in the loader's order. */
bool loaded_scope_find(const struct loaded_object *user, loaded_visitor *visit, void *context);

bool loaded_object_at(const void *address, struct loaded_object *object);
bool loaded_object_of_handle(const void *handle, struct loaded_object *object);
bool loaded_object_holds(const struct loaded_object *object, const void *address);

/* Without a search, so only for what is known to be a record of the loader's. */
bool loaded_object_of_map(const struct link_map *map, struct loaded_object *object);

/* Whether the program started with this object, so that it is never unloaded. */
bool loaded_object_is_permanent(const struct loaded_object *object);

/* Where the first segment of this type is in memory, or NULL. */
const void *loaded_segment(const struct loaded_object *object, uint32_t type);

/* NULL for an address outside all objects, such as that of generated code, and when out of memory. Keeps errno. */
const struct loaded_module *loaded_module_at(const void *address);

/* Makes loaded_module_at look at the files again. Only this tells apart two builds that have one name, one layout and
 * no build id. */
void loaded_modules_forget(void);

/* Takes the build id from a segment of notes with this alignment, if it has one. `build` starts as zeros. */
void loaded_read_build_note(const unsigned char *notes, size_t size, size_t unit, char build[BUILD_ID_SIZE]);

/* Turns a path in /proc/PID/maps into that of the file. Returns whether the file has been deleted. */
bool loaded_clean_mapped_path(char *path);

#endif
