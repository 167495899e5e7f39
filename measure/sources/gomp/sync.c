/* Critical sections, ordered blocks, atomics that take a lock, and the lock routines of C and Fortran. */
#include "measure/sources/gomp/wrappers.h"
#include "measure/sources/openmp/locks.h"

#define WRAP_EXCLUSION(stem, params, args, Event, KIND)                                                                \
    POMP_API void stem##_start params                                                                                  \
    {                                                                                                                  \
        CALL_SITE(stem##_start, .kind = KIND_##KIND);                                                                  \
        if (is_passed_through(site)) {                                                                                 \
            REAL(stem##_start, site) args;                                                                             \
            return;                                                                                                    \
        }                                                                                                              \
        struct frame *frame = frame_open(FRAME_##KIND, site, POMP_##Event##_enter);                                    \
        REAL(stem##_start, site) args;                                                                                 \
        frame_begin_body(frame, POMP_##Event##_begin);                                                                 \
    }                                                                                                                  \
    POMP_API void stem##_end params                                                                                    \
    {                                                                                                                  \
        CONTINUATION(stem##_end, FRAME_##KIND);                                                                        \
        if (!frame) {                                                                                                  \
            REAL(stem##_end, site) args;                                                                               \
            return;                                                                                                    \
        }                                                                                                              \
        frame_end_body(frame, FRAME_##KIND);                                                                           \
        REAL(stem##_end, site) args;                                                                                   \
        frame_close(frame, FRAME_##KIND);                                                                              \
    }

WRAP_EXCLUSION(GOMP_critical, (void), (), Critical, CRITICAL)
WRAP_EXCLUSION(GOMP_critical_name, (void **lock), (lock), Critical, CRITICAL)
WRAP_EXCLUSION(GOMP_ordered, (void), (), Ordered, ORDERED)

POMP_API void GOMP_atomic_start(void)
{
    CALL_SITE(GOMP_atomic_start, .kind = KIND_ATOMIC);
    if (is_heard(site)) {
        POMP_Atomic_event(&site->handle, this_thread.number, site->ctc);
    }
    REAL(GOMP_atomic_start, site)();
}

#define WRAP_SET(function, c_name, call)                                                                               \
    POMP_API void function(void *lock)                                                                                 \
    {                                                                                                                  \
        CALL_SITE(function, .kind = KIND_LOCK, .name = c_name);                                                        \
        if (is_left_alone(site)) {                                                                                     \
            REAL(function, site)(lock);                                                                                \
            return;                                                                                                    \
        }                                                                                                              \
        lock_raise_request(site, call, lock);                                                                          \
        REAL(function, site)(lock);                                                                                    \
        lock_raise_answer(site, call, lock, 1);                                                                        \
    }

#define WRAP_TEST(function, c_name, call)                                                                              \
    POMP_API int function(void *lock)                                                                                  \
    {                                                                                                                  \
        CALL_SITE(function, .kind = KIND_LOCK, .name = c_name);                                                        \
        if (is_left_alone(site)) {                                                                                     \
            return REAL(function, site)(lock);                                                                         \
        }                                                                                                              \
        int result = REAL(function, site)(lock);                                                                       \
        lock_raise_answer(site, (call) | LOCK_TESTED, lock, result);                                                   \
        return result;                                                                                                 \
    }

#define WRAP_UNSET(function, c_name, call)                                                                             \
    POMP_API void function(void *lock)                                                                                 \
    {                                                                                                                  \
        CALL_SITE(function, .kind = KIND_LOCK, .name = c_name);                                                        \
        lock_raise_release(site, call, lock);                                                                          \
        REAL(function, site)(lock);                                                                                    \
    }

#define IN_BOTH_LANGUAGES(wrap, function, call) wrap(function, #function, call) wrap(function##_, #function, call)

IN_BOTH_LANGUAGES(WRAP_SET, omp_set_lock, 0)
IN_BOTH_LANGUAGES(WRAP_SET, omp_set_nest_lock, LOCK_NESTABLE)
IN_BOTH_LANGUAGES(WRAP_TEST, omp_test_lock, 0)
IN_BOTH_LANGUAGES(WRAP_TEST, omp_test_nest_lock, LOCK_NESTABLE)
IN_BOTH_LANGUAGES(WRAP_UNSET, omp_unset_lock, 0)
IN_BOTH_LANGUAGES(WRAP_UNSET, omp_unset_nest_lock, LOCK_NESTABLE)
