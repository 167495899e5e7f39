/* Critical sections, ordered blocks, atomics that take a lock, and the lock routines. */
#include "measure/sources/ompt/callbacks.h"
#include "measure/sources/openmp/locks.h"

#define LOCK_TYPE(routine) CONSTRUCT_TYPE(routine, .kind = KIND_LOCK, .name = routine)

static const struct construct_type critical_type =
    CONSTRUCT_TYPE("__kmpc_critical GOMP_critical", .kind = KIND_CRITICAL);

/* When any thread leaves a critical section, libomp clears the address that it has noted for thread 0, which may be
 * entering one. That address is still on the stack, a few frames up. */
__attribute__((cold, noinline, no_sanitize_address)) static struct site *recover_critical(struct site *blind)
{
    enum { MOST_WORDS = 96 };
    const uintptr_t *stack = __builtin_frame_address(0);
    for (size_t i = 0; i < MOST_WORDS; i++) {
        struct site *site = stack[i] > 1 ? site_known((const void *)(stack[i] - 1), &critical_type.site) : NULL;
        if (site && (site->flags & SITE_DIRECT)) {
            return site;
        }
    }
    return construct_trace_back(blind, this_thread.body);
}

ALWAYS_INLINE unsigned lock_call_of(enum ompt_mutex kind)
{
    return (kind >= OMPT_NESTABLE_LOCK ? LOCK_NESTABLE : 0) |
           (kind == OMPT_TEST_LOCK || kind == OMPT_TEST_NESTABLE_LOCK ? LOCK_TESTED : 0);
}

ALWAYS_INLINE void request_lock(unsigned call, const void *lock, const void *code)
{
    static const struct construct_type types[] = {
        [0] = LOCK_TYPE("omp_set_lock"),
        [LOCK_NESTABLE] = LOCK_TYPE("omp_set_nest_lock"),
        [LOCK_TESTED] = LOCK_TYPE("omp_test_lock"),
        [LOCK_TESTED | LOCK_NESTABLE] = LOCK_TYPE("omp_test_nest_lock"),
    };
    struct site *site = site_of(code, &types[call]);
    if (is_heard(site)) {
        struct frame *frame = frame_push(FRAME_LOCK, site);
        frame->key = lock;
        frame->value = call;
        lock_raise_request(site, call, lock);
    }
}

ALWAYS_INLINE void get_lock(void)
{
    struct frame *frame = this_thread.top;
    if (LIKELY(frame->role == FRAME_LOCK)) {
        this_thread.top = frame->below;
        lock_frame_finish(frame, true);
    }
}

ALWAYS_INLINE void release_lock(unsigned call, uint64_t lock, const void *code)
{
    static const struct construct_type types[] = {LOCK_TYPE("omp_unset_lock"), LOCK_TYPE("omp_unset_nest_lock")};
    lock_raise_release(site_of(code, &types[call & LOCK_NESTABLE]), call, (const void *)(uintptr_t)lock);
}

void on_mutex_acquire(enum ompt_mutex kind, unsigned hint, unsigned implementation, uint64_t lock, const void *code)
{
    static const struct construct_type ordered = CONSTRUCT_TYPE("__kmpc_ordered GOMP_ordered", .kind = KIND_ORDERED);
    static const struct construct_type atomic = CONSTRUCT_TYPE("__kmpc_atomic GOMP_atomic", .kind = KIND_ATOMIC);
    close_failed_test();
    if (kind == OMPT_CRITICAL) {
        struct site *site = construct_at(call_before(code), &critical_type);
        frame_open(FRAME_CRITICAL, UNLIKELY(site->flags & SITE_BLIND) ? recover_critical(site) : site,
                   POMP_Critical_enter);
    } else if (kind == OMPT_LOCK) {
        request_lock(0, (const void *)(uintptr_t)lock, code);
    } else if (kind < OMPT_CRITICAL) {
        request_lock(lock_call_of(kind), (const void *)(uintptr_t)lock, code);
    } else if (kind == OMPT_ORDERED) {
        frame_open(FRAME_ORDERED, site_of(code, &ordered), POMP_Ordered_enter);
    } else if (kind == OMPT_ATOMIC) {
        struct site *site = site_of(code, &atomic);
        if (is_heard(site)) {
            POMP_Atomic_event(&site->handle, this_thread.number, site->ctc);
        }
    }
}

void on_mutex_acquired(enum ompt_mutex kind, uint64_t lock, const void *code)
{
    struct frame *top = this_thread.top;
    if (kind == OMPT_CRITICAL && top->role == FRAME_CRITICAL) {
        frame_begin_body(top, POMP_Critical_begin);
    } else if (kind < OMPT_CRITICAL) {
        get_lock();
    } else if (kind == OMPT_ORDERED && top->role == FRAME_ORDERED) {
        frame_begin_body(top, POMP_Ordered_begin);
    }
}

void on_mutex_released(enum ompt_mutex kind, uint64_t lock, const void *code)
{
    if (kind == OMPT_CRITICAL) {
        frame_close_innermost(FRAME_CRITICAL);
    } else if (kind < OMPT_CRITICAL) {
        close_failed_test();
        release_lock(lock_call_of(kind), lock, code);
    } else if (kind == OMPT_ORDERED) {
        frame_close_innermost(FRAME_ORDERED);
    }
}

/* In place of the two above when the owner of a nestable lock sets it again, or unsets it and still holds it. */
void on_nest_lock(enum ompt_endpoint endpoint, uint64_t lock, const void *code)
{
    if (endpoint == OMPT_BEGIN) {
        get_lock();
    } else {
        release_lock(LOCK_NESTABLE, lock, code);
    }
}
