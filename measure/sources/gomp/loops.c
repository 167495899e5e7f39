/* Loops whose iterations libgomp hands out. Unsigned bounds travel as long, which has the same bits. */
#include "measure/sources/gomp/wrappers.h"

/* The unsigned forms with bounds have a direction in front of them. */
#define PARAMS_CHUNKED(...) __VA_ARGS__ long start, long end, long step, long chunk, long *first, long *past
#define ARGS_CHUNKED(...) __VA_ARGS__ start, end, step, chunk, first, past
#define BOUNDS_CHUNKED start, end, step, chunk
#define PARAMS_RUNTIME(...) __VA_ARGS__ long start, long end, long step, long *first, long *past
#define ARGS_RUNTIME(...) __VA_ARGS__ start, end, step, first, past
#define BOUNDS_RUNTIME start, end, step, 0
#define PARAMS_GENERAL(...)                                                                                            \
    __VA_ARGS__ long start, long end, long step, long schedule, long chunk, long *first, long *past, void *reductions, \
        void *memory
#define ARGS_GENERAL(...) __VA_ARGS__ start, end, step, schedule, chunk, first, past, reductions, memory
#define BOUNDS_GENERAL start, end, step, chunk
#define PARAMS_DOACROSS_CHUNKED(...) unsigned depth, long *counts, long chunk, long *first, long *past
#define ARGS_DOACROSS_CHUNKED(...) depth, counts, chunk, first, past
#define BOUNDS_DOACROSS_CHUNKED 0, counts[0], 1, chunk
#define PARAMS_DOACROSS_RUNTIME(...) unsigned depth, long *counts, long *first, long *past
#define ARGS_DOACROSS_RUNTIME(...) depth, counts, first, past
#define BOUNDS_DOACROSS_RUNTIME 0, counts[0], 1, 0
#define PARAMS_DOACROSS_GENERAL(...)                                                                                   \
    unsigned depth, long *counts, long schedule, long chunk, long *first, long *past, void *reductions, void *memory
#define ARGS_DOACROSS_GENERAL(...) depth, counts, schedule, chunk, first, past, reductions, memory
#define BOUNDS_DOACROSS_GENERAL 0, counts[0], 1, chunk

/* The last value that the loop variable takes; the sums may wrap round. */
static int64_t last_before(long first, long past, long step)
{
    uint64_t span = step > 0 ? (uint64_t)past - (uint64_t)first : (uint64_t)first - (uint64_t)past;
    uint64_t stride = step > 0 ? (uint64_t)step : -(uint64_t)step;
    uint64_t steps = stride <= 1 || !span ? span - 1 : (span - 1) / stride;
    return (int64_t)((uint64_t)first + steps * (uint64_t)step);
}

struct frame *gomp_open_loop(struct site *site, struct loop_bounds bounds)
{
    close_open_single();
    struct frame *frame = frame_push(FRAME_LOOP, site);
    frame->value = (uint64_t)bounds.step;
    if (frame->heard) {
        POMP_Loop_enter(&site->handle, this_thread.number, bounds.chunk, bounds.start,
                        last_before(bounds.start, bounds.end, bounds.step), bounds.step, site->ctc);
    }
    return frame;
}

/* A loop that the compiler divides itself asks for no chunk. */
ALWAYS_INLINE bool take_chunk(struct frame *frame, bool is_given, const long *first, const long *past)
{
    if (is_given && first) {
        frame_begin_chunk(frame, *first, last_before(*first, *past, (long)frame->value));
    }
    return is_given;
}

#define WRAP_START(name, params, args, bounds, schedule_name)                                                          \
    POMP_API bool name(params)                                                                                         \
    {                                                                                                                  \
        CALL_SITE(name, .kind = KIND_LOOP, .fields = {{"schedule", schedule_name}});                                   \
        if (is_passed_through(site)) {                                                                                 \
            return REAL(name, site)(args);                                                                             \
        }                                                                                                              \
        struct frame *frame = gomp_open_loop(site, (struct loop_bounds){bounds});                                      \
        return take_chunk(frame, REAL(name, site)(args), first, past);                                                 \
    }

#define WRAP_NEXT(name)                                                                                                \
    POMP_API bool name(long *first, long *past)                                                                        \
    {                                                                                                                  \
        CONTINUATION(name, FRAME_LOOP);                                                                                \
        if (!frame || !frame->heard) {                                                                                 \
            return REAL(name, site)(first, past);                                                                      \
        }                                                                                                              \
        frame_end_body(frame, FRAME_LOOP);                                                                             \
        return take_chunk(frame, REAL(name, site)(first, past), first, past);                                          \
    }

#define GOMP_LOOP_START(name, signature, schedule_name)                                                                \
    WRAP_START(GOMP_loop_##name, PARAMS_##signature(), ARGS_##signature(), BOUNDS_##signature, schedule_name)          \
    WRAP_START(GOMP_loop_ull_##name, PARAMS_##signature(bool up, ), ARGS_##signature(up, ), BOUNDS_##signature,        \
               schedule_name)
#define GOMP_LOOP(name, signature, schedule_name)                                                                      \
    GOMP_LOOP_START(name##_start, signature, schedule_name)                                                            \
    WRAP_NEXT(GOMP_loop_##name##_next)                                                                                 \
    WRAP_NEXT(GOMP_loop_ull_##name##_next)
#define GOMP_PARALLEL_LOOP(...)
#define GOMP_OLD_PARALLEL_LOOP(...)
#include "measure/sources/gomp/loops.def"
