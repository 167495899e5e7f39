/* What every stub leads to: raises the events around the real routine. */
#include "measure/sources/blas/targets.h"
#include "measure/sources/sites/stubs.h"

/* No library starts threads for less, so smaller calls need not ask how many it has. */
#define THREADED_FLOPS 5e4

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

__asm__(ASM_FUNCTION("pomp_blas_entry", ASM_DISPATCH("blas_dispatch")) ".hidden pomp_blas_entry\n");

extern __attribute__((weak, visibility("default"))) int omp_get_thread_num(void);

/* The call that this thread is in. Exported, so that every copy of this code in a process sees the same one. */
POMP_API __attribute__((weak)) __thread struct {
    const struct call_frame *frame;
    POMP_handle_t handle;
} POMP_Blas_open;

/* The registers in which a function may return its result. */
struct result {
    uintptr_t word;
    double real;
};

/* Passing more arguments than a routine has does no harm, and takes along the hidden lengths of Fortran strings. */
#define TYPE(position) uintptr_t
#define WORD(position) frame->words[frame_slot(position)]
#define FLOAT(position) frame->floats[position].real
#define SIX(each, first)                                                                                               \
    each(first), each(first + 1), each(first + 2), each(first + 3), each(first + 4), each(first + 5)
#define USUAL(each) SIX(each, 0), SIX(each, 6), SIX(each, 12)
#define LONG(each) USUAL(each), SIX(each, 18), each(24), each(25)

typedef struct result (*usual_routine)(USUAL(TYPE), double, double);
typedef struct result (*long_routine)(LONG(TYPE), double, double, double);

static inline void forward(struct call_frame *frame, void *routine, bool is_long)
{
    struct result result = UNLIKELY(is_long) ? ((long_routine)routine)(LONG(WORD), FLOAT(0), FLOAT(1), FLOAT(2))
                                             : ((usual_routine)routine)(USUAL(WORD), FLOAT(0), FLOAT(1));
    frame->result = result.word;
    frame->floats[0].real = result.real;
}

static inline int thread_number(void)
{
    return omp_get_thread_num ? omp_get_thread_num() : 0;
}

static bool is_inside_open_call(const struct call_frame *frame)
{
    if (frame_is_inside(frame, POMP_Blas_open.frame)) {
        return true;
    }
    POMP_Blas_open.frame = NULL;
    POMP_Blas_exit(POMP_Blas_open.handle, thread_number());
    return false;
}

static inline bool is_routine(struct blas_target *target, const struct call_frame *frame)
{
    return __atomic_load_n(&target->is_routine, __ATOMIC_RELAXED) ||
           (__atomic_load_n(&target->trials_left, __ATOMIC_RELAXED) > 0 && target_prove(target, frame));
}

/* The site that raises the events, at the library's present number of threads. `place` raises none itself, so its
 * handle is free to remember the answer. */
__attribute__((noinline)) static struct site *region_for(struct site *place, struct blas_target *target)
{
    const struct blas_variant *variant = target_variant(target);
    struct site *site = variant ? site_at(place->first_address, &variant->type) : NULL;
    if (site != __atomic_load_n(&place->handle, __ATOMIC_RELAXED)) {
        __atomic_store_n(&place->handle, site, __ATOMIC_RELEASE);
    }
    return site;
}

/* Returns whether it made the call. */
static inline bool measure(struct call_frame *frame, struct site *place, struct blas_target *target)
{
    double scalars[SCALAR_LIMIT];
    POMP_Blas_call call;
    read_shape(&target->plan, frame, &call);
    call.scalars = scalars;
    call.scalar_count = 0;
    int thread = 0;
    if (UNLIKELY(!target->totals_only)) {
        read_scalars(&target->plan, frame, scalars);
        call.scalar_count = target->plan.scalar_count;
        thread = thread_number();
    }
    struct site *site = __atomic_load_n(&place->handle, __ATOMIC_ACQUIRE);
    if (UNLIKELY(!site || call.flops >= THREADED_FLOPS || call.flops == 0)) {
        site = region_for(place, target);
    }
    if (UNLIKELY(!site)) {
        return false;
    }
    POMP_Blas_enter(&site->handle, thread, &call, site->ctc);
    POMP_handle_t handle = __atomic_load_n(&site->handle, __ATOMIC_RELAXED);
    frame->result = frame_seal(frame);
    POMP_Blas_open.frame = frame;
    POMP_Blas_open.handle = handle;
    forward(frame, place->real, target->plan.is_long);
    POMP_Blas_open.frame = NULL;
    POMP_Blas_exit(handle, thread);
    return true;
}

__attribute__((used)) static void *blas_dispatch(struct call_frame *frame)
{
    const void *caller = frame_caller(frame);
    struct blas_stub *stub = __atomic_load_n(&frame->record->state, __ATOMIC_ACQUIRE);
    stub = UNLIKELY(!stub) ? stub_create(frame) : stub;
    struct site *place = stub ? site_at(caller, &stub->type) : NULL;
    if (UNLIKELY(!place || !place->real)) {
        return frame_unmeasured(frame);
    }
    struct blas_target *target = (struct blas_target *)place->data;
    if (UNLIKELY(!target || (POMP_Blas_open.frame && is_inside_open_call(frame)) || !is_routine(target, frame))) {
        return place->real;
    }
    return measure(frame, place, target) ? NULL : place->real;
}
