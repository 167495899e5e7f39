/* The file and the build of a loaded object. */
#include "measure/platform/file_stamp.h"
#include "measure/platform/files.h"
#include "measure/platform/hash.h"
#include "measure/platform/loaded.h"
#include "measure/platform/memory.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LINE_SIZE = 2 * PATH_MAX };

static const char hexadecimal_digits[] = "0123456789abcdef";
static struct loaded_module *modules;

void loaded_read_build_note(const unsigned char *notes, size_t size, size_t unit, char build[BUILD_ID_SIZE])
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t content = round_up(at + sizeof *note + note->n_namesz, unit);
        at = round_up(content + note->n_descsz, unit);
        if (at <= size && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 && memcmp(note + 1, "GNU", 4) == 0) {
            for (size_t i = 0; i < note->n_descsz && i < BUILD_ID_SIZE / 2; i++) {
                build[2 * i] = hexadecimal_digits[notes[content + i] >> 4];
                build[2 * i + 1] = hexadecimal_digits[notes[content + i] & 15];
            }
        }
    }
}

static void read_build(const struct loaded_object *object, char build[BUILD_ID_SIZE])
{
    for (size_t i = 0; i < object->segment_count; i++) {
        const ElfW(Phdr) *segment = &object->segments[i];
        if (segment->p_type == PT_NOTE) {
            loaded_read_build_note((const void *)(object->bias + segment->p_vaddr), segment->p_filesz,
                                   segment->p_align == 8 ? 8 : 4, build);
        }
    }
}

static uint64_t identity_of(const struct loaded_object *object, const char build[BUILD_ID_SIZE])
{
    uint64_t layout = hash_bytes(object->segments, object->segment_count * sizeof *object->segments) + object->bias;
    return hash_pair(hash_pair(layout, hash_bytes(object->name, strlen(object->name))),
                     hash_bytes(build, BUILD_ID_SIZE));
}

/* The kernel writes a newline in a path as these four characters. */
static void restore_newlines(char *path)
{
    for (char *escape = path; (escape = strstr(escape, "\\012"));) {
        *escape++ = '\n';
        memmove(escape, escape + 3, strlen(escape + 3) + 1);
    }
}

/* Returns the end of the digits. */
static char *put_hexadecimal(char *text, uintptr_t number)
{
    char *last = number > 15 ? put_hexadecimal(text, number >> 4) : text;
    *last = hexadecimal_digits[number & 15];
    return last + 1;
}

/* Works where the first segment is a mapping of its own, as it usually is. */
static char *path_of_first_segment(const struct loaded_object *object, char buffer[LINE_SIZE])
{
    const ElfW(Phdr) *segment = object->segments, *end = segment + object->segment_count;
    while (segment < end && segment->p_type != PT_LOAD) {
        segment++;
    }
    if (segment == end) {
        return NULL;
    }
    size_t page = (size_t)getpagesize(), start = object->bias + segment->p_vaddr;
    char link[64] = "/proc/self/map_files/";
    char *separator = put_hexadecimal(link + strlen(link), start / page * page);
    *separator = '-';
    *put_hexadecimal(separator + 1, round_up(start + segment->p_filesz, page)) = '\0';
    ssize_t length = readlink(link, buffer, LINE_SIZE - 1);
    buffer[length > 0 ? length : 0] = '\0';
    return buffer[0] == '/' ? buffer : NULL;
}

/* The list of all mappings takes milliseconds to read in a process that has thousands. */
static char *listed_path(uintptr_t address, char buffer[LINE_SIZE])
{
    struct file_lines maps = file_open_lines("/proc/self/maps", '\n', buffer, LINE_SIZE);
    char *path = NULL;
    for (char *line; !path && (line = file_next_line(&maps));) {
        char *rest = NULL;
        uintptr_t start = strtoul(line, &rest, 16), end = strtoul(rest + 1, NULL, 16);
        path = start <= address && address < end ? strchr(line, '/') : NULL;
    }
    file_close(maps.file);
    return path;
}

/* The kernel's name for a file is right even after chdir, which the loader's is not. It is left in `buffer`. */
static char *mapped_path(const struct loaded_object *object, char buffer[LINE_SIZE])
{
    char *path = path_of_first_segment(object, buffer);
    return path ? path : listed_path((uintptr_t)loaded_segment(object, PT_LOAD), buffer);
}

bool loaded_clean_mapped_path(char *path)
{
    static const char mark[] = " (deleted)";
    restore_newlines(path);
    size_t length = strlen(path), mark_length = sizeof mark - 1;
    bool is_marked = length > mark_length && strcmp(path + length - mark_length, mark) == 0;
    if (is_marked) {
        path[length - mark_length] = '\0';
    }
    return is_marked;
}

/* For a process without /proc. */
static const char *loaders_path(const struct loaded_object *object, char buffer[LINE_SIZE])
{
    const char *name = object->name[0] ? object->name : (const char *)getauxval(AT_EXECFN);
    bool is_relative = name[0] != '/' && (strchr(name, '/') || !object->name[0]);
    if (!is_relative || strlen(name) >= PATH_MAX || !getcwd(buffer, PATH_MAX)) {
        return name;
    }
    char *end = buffer + strlen(buffer);
    *end = '/';
    memcpy(end + 1, name, strlen(name) + 1);
    return buffer;
}

/* Reuses a forgotten twin, so that loading and unloading in a loop takes no more memory. */
static const struct loaded_module *publish(const struct loaded_module *model, const char *path)
{
    struct loaded_module *fresh = NULL, *first = __atomic_load_n(&modules, __ATOMIC_ACQUIRE);
    do {
        for (struct loaded_module *known = first; known; known = known->next) {
            if (known->identity == model->identity && strcmp(known->path, path) == 0 &&
                strcmp(known->build, model->build) == 0) {
                known->object = model->object;
                __atomic_store_n(&known->forgotten, false, __ATOMIC_RELEASE);
                return known;
            }
        }
        fresh = fresh ? fresh : memory_take(sizeof *fresh + strlen(path) + 1);
        if (!fresh) {
            return NULL;
        }
        *fresh = *model;
        memcpy(fresh->path, path, strlen(path) + 1);
        fresh->next = first;
    } while (!__atomic_compare_exchange_n(&modules, &first, fresh, false, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE));
    return fresh;
}

/* The buffer is mapped, because the thread's stack may be small. */
static const struct loaded_module *add_module(struct loaded_module *model)
{
    char *buffer = mmap(NULL, LINE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer == MAP_FAILED) {
        return NULL;
    }
    char *mapped = mapped_path(&model->object, buffer);
    bool is_deleted = mapped && loaded_clean_mapped_path(mapped);
    const char *path = mapped ? mapped : loaders_path(&model->object, buffer);
    if (!model->build[0]) {
        const char *still_there = model->object.name[0] ? NULL : "/proc/self/exe";
        file_stamp_of_path(is_deleted ? still_there : path, model->build);
    }
    const struct loaded_module *module = publish(model, path);
    munmap(buffer, LINE_SIZE);
    return module;
}

const struct loaded_module *loaded_module_at(const void *address)
{
    struct loaded_module model = {0};
    if (!loaded_object_at(address, &model.object)) {
        return NULL;
    }
    read_build(&model.object, model.build);
    model.identity = identity_of(&model.object, model.build);
    for (struct loaded_module *known = __atomic_load_n(&modules, __ATOMIC_ACQUIRE); known; known = known->next) {
        if (known->identity == model.identity && known->object.map == model.object.map &&
            known->object.name == model.object.name && !__atomic_load_n(&known->forgotten, __ATOMIC_ACQUIRE)) {
            return known;
        }
    }
    int saved_errno = errno;
    const struct loaded_module *module = add_module(&model);
    errno = saved_errno;
    return module;
}

void loaded_modules_forget(void)
{
    for (struct loaded_module *known = __atomic_load_n(&modules, __ATOMIC_ACQUIRE); known; known = known->next) {
        __atomic_store_n(&known->forgotten, true, __ATOMIC_RELAXED);
    }
}
