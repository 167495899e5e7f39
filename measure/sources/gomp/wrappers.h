/* What the wrappers of libgomp's entry points share. Each finds the real function through a site, and so for the
 * calling object: a process may hold several copies of libgomp. */
#ifndef MEASURE_SOURCES_GOMP_WRAPPERS_H
#define MEASURE_SOURCES_GOMP_WRAPPERS_H

#include "measure/sources/openmp/frames.h"

typedef void outlined_body(void *data);

/* The real function with the type of the wrapper NAME. */
#define REAL(name, site) ((__typeof__(name) *)(site)->real)

/* Declares `site`: that of the call of the wrapper NAME, or of the outlined body that it was given. */
#define CALL_SITE(name, ...)                                                                                           \
    static const struct construct_type type = CONSTRUCT_TYPE(#name, .symbol = #name, __VA_ARGS__);                     \
    struct site *site = construct_called_from(SITE_CALLER(), &type, this_thread.body)
#define BODY_SITE(name, body, ...)                                                                                     \
    static const struct construct_type type = CONSTRUCT_TYPE(NULL, .symbol = #name, __VA_ARGS__);                      \
    struct site *site = construct_at((const void *)(body), &type)

/* Declares `frame`, the open construct of a role that the wrapper NAME continues, or NULL; and `site`, whose real
 * function is in the runtime that opened it. */
#define CONTINUATION(name, role)                                                                                       \
    static const struct construct_type type = CONSTRUCT_TYPE(NULL, .symbol = #name);                                   \
    struct frame *frame = own_frame(role);                                                                             \
    struct site *site = construct_at(LIKELY(frame) ? frame->site->first_address : SITE_CALLER(), &type)

/* libomp has these entry points too, and then its OMPT callbacks raise the events. They may take us for the caller. */
ALWAYS_INLINE bool is_passed_through(const struct site *site)
{
    if (UNLIKELY(site->flags & SITE_OMPT_RUNTIME)) {
        this_thread.passed = site->first_address;
        return true;
    }
    return false;
}

/* Whether a wrapper has nothing to do but call the real function. */
ALWAYS_INLINE bool is_left_alone(const struct site *site)
{
    if (is_heard(site)) {
        return false;
    }
    is_passed_through(site);
    return true;
}

ALWAYS_INLINE struct frame *own_frame(enum frame_role role)
{
    struct frame *frame = frame_find(role);
    return frame && frame->site && frame->site->real ? frame : NULL;
}

/* A `single` has no call at its end, but is over when a construct comes that cannot be inside it. */
ALWAYS_INLINE void close_open_single(void)
{
    if (UNLIKELY(this_thread.top->role == FRAME_SINGLE)) {
        frames_close_top();
    }
}

struct loop_bounds {
    long start, end, step, chunk; /* `end` is past the last iteration; a step of 0: not known */
};

#pragma GCC visibility push(hidden)
struct frame *gomp_open_loop(struct site *site, struct loop_bounds bounds);
#pragma GCC visibility pop

#endif
