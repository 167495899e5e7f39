/* This process's profile file, mapped piece by piece. When the file cannot be had, memory stands in for it, with
 * one warning. Every function needs the process lock. */
#ifndef MEASURE_RUNTIME_STORE_H
#define MEASURE_RUNTIME_STORE_H

#include "measure/format/layout.h"

#include <stdbool.h>
#include <stddef.h>

/* The free rest of a page. Threads have their own, so that no two write to one cache line. */
struct store_cursor {
    char *next, *end;
    uint32_t next_id;
};

/* NULL until the store is open. */
extern struct profile_header *store_header;

/* Creates the file, beginning with this header. Fails only when there is no memory. */
bool store_open(const struct profile_header *header);

/* The file's path without its suffix; empty when there is no file. */
const char *store_stem(void);

/* A zeroed record with its id set, or NULL. A NULL cursor is the process's own. Publish it before taking another. */
void *store_take(struct store_cursor *cursor, size_t size);
void store_publish(struct record *record, enum record_type type, size_t size);

/* Writes out what is in memory only. */
void store_finish(void);

/* Copies the store into a new file, with this header. Sets errno. */
bool store_copy(const char *path, const struct profile_header *header);

/* In a forked child: lets go of the parent's file. Old pointers stay harmless. */
void store_abandon(void);

/* Says, once in a process, that something could not be written. */
void store_warn(const char *path, const char *consequence);

#endif
