#include "measure/sources/openmp/frames.h"

#include "measure/sources/openmp/locks.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum { CACHE_LINE = 64 };

/* Stands in for the bottom frame of each thread that has none yet; never written. */
static struct frame no_frames = {.role = FRAME_BOTTOM};

__thread struct omp_thread this_thread = {.top = &no_frames};

static pthread_key_t bottom_key;
static bool has_key;

static void free_frames(void *bottom)
{
    this_thread = (struct omp_thread){.top = &no_frames};
    for (struct frame *frame = bottom, *above; frame; frame = above) {
        above = frame->above;
        free(frame);
    }
}

static void create_key(void)
{
    has_key = pthread_key_create(&bottom_key, free_frames) == 0;
}

/* A frame has a cache line to itself, because workers read that of their team's fork. */
static struct frame *new_frame(struct frame *below)
{
    _Static_assert(sizeof(struct frame) <= CACHE_LINE, "a frame fits a cache line");
    struct frame *frame = aligned_alloc(CACHE_LINE, CACHE_LINE);
    if (!frame) {
        construct_out_of_memory();
    }
    *frame = (struct frame){.below = below, .role = FRAME_BOTTOM};
    return frame;
}

struct frame *frames_grow(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    if (this_thread.top == &no_frames) {
        this_thread.top = new_frame(NULL);
        pthread_once(&once, create_key);
        if (has_key) {
            pthread_setspecific(bottom_key, this_thread.top);
        }
    }
    this_thread.top->above = new_frame(this_thread.top);
    errno = saved_errno;
    return this_thread.top->above;
}

void frames_close_top(void)
{
    struct frame *frame = this_thread.top;
    if (frame->role == FRAME_LOCK && frame->heard) {
        lock_frame_finish(frame, false);
    }
    frame_close(frame, frame->role);
}
