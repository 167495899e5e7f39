/* The sites of OpenMP constructs: where a call into the runtime really came from, and whether to raise events for
 * it. Thread-safe. */
#ifndef MEASURE_SOURCES_OPENMP_CONSTRUCTS_H
#define MEASURE_SOURCES_OPENMP_CONSTRUCTS_H

#include "measure/sources/sites/sites.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#pragma GCC visibility push(hidden)

enum site_flag {
    SITE_HEARD = 1,        /* the back end listens, and no other source raises these events */
    SITE_INSTRUMENTED = 2, /* the function around it raises its own events */
    SITE_OMPT_RUNTIME = 4, /* `real` is in a runtime that reports through OMPT */
    SITE_DIRECT = 8,       /* the instruction here calls the runtime by name */
    SITE_MOVED = 16,       /* a tail call was made, from the address in `data` */
    SITE_BLIND = 32,       /* a tail call was made, from an unknown place */
    SITE_IN_RUNTIME = 64,  /* the address is in a runtime's own code */
    SITE_IN_WRAPPER = 128, /* the address is in this library */
    SITE_FIRST_PRIVATE_FLAG = 256,
};

struct construct_type {
    struct site_type site; /* its `prepare` is, or calls, construct_prepare */
    const char *entries;   /* how the names start of the functions that such a site calls, with blanks between;
                              NULL when the site is an outlined body */
};

#define CONSTRUCT_TYPE(entry_names, ...)                                                                               \
    {                                                                                                                  \
        {.prepare = construct_prepare, __VA_ARGS__}, entry_names                                                       \
    }

extern const struct construct_type caller_type;

void construct_prepare(struct site *site);

/* Whether the back end hears any event of this kind of construct. */
bool construct_is_monitored(enum pomp_kind kind);

__attribute__((cold, returns_nonnull)) struct site *construct_create(const void *address,
                                                                     const struct construct_type *type);
__attribute__((returns_nonnull)) struct site *construct_trace_back(struct site *site, const void *body);

static inline struct site *construct_at(const void *address, const struct construct_type *type)
{
    struct site *site = site_known(address, &type->site);
    return LIKELY(site) ? site : construct_create(address, type);
}

/* As construct_at, for an address that a tail call may have falsified. `body` stands in where nothing better is found.
 */
static inline struct site *construct_called_from(const void *address, const struct construct_type *type,
                                                 const void *body)
{
    struct site *site = construct_at(address, type);
    return UNLIKELY(site->flags & (SITE_MOVED | SITE_BLIND)) ? construct_trace_back(site, body) : site;
}

static inline bool is_heard(const struct site *site)
{
    return LIKELY(site->flags & SITE_HEARD);
}

/* Instrumented code may have its events around a call alone, and none in the outlined body that it passes. */
static inline bool caller_is_instrumented(const void *caller)
{
    uint32_t both = SITE_DIRECT | SITE_INSTRUMENTED;
    return UNLIKELY((construct_at(caller, &caller_type)->flags & both) == both);
}

/* Ends the process with a message, as both runtimes do when a small allocation fails. */
__attribute__((cold, noreturn)) void construct_out_of_memory(void);

#pragma GCC visibility pop

#endif
