/* The POMP2 lock functions, which take the place of OpenMP's. They have no handle, so a call is known by its address.
 * The real functions are looked up, because an unversioned reference would get libgomp's oldest ones. */
#include "measure/sources/pomp2/regions.h"
#include "measure/sources/sites/sites.h"
#include "pomp/fortran/binding.h"

#include <dlfcn.h>

/* GCC links with --as-needed, which drops libgomp from a program whose only use of it was for locks. */
static void *function_in_libgomp(const char *symbol)
{
    return dlsym(dlopen("libgomp.so.1", RTLD_LAZY), symbol);
}

static void ensure_real(struct site *site)
{
    site->real = site->real ? site->real : function_in_libgomp(site->type->symbol);
}

#define RAISE(event, ...) POMP_##event(&site->handle, this_thread(), lock, ##__VA_ARGS__, site->ctc)

/* Our own instrumentor leaves these calls alone by default, and the reports are to be the same. */
#define QUIET(event, result) real(lock)

#define UNSET(event, result)                                                                                           \
    if (site) {                                                                                                        \
        RAISE(event##_event);                                                                                          \
    }                                                                                                                  \
    real(lock)

#define SET(event, result)                                                                                             \
    if (site) {                                                                                                        \
        RAISE(event##_enter);                                                                                          \
    }                                                                                                                  \
    real(lock);                                                                                                        \
    if (site) {                                                                                                        \
        POMP_##event##_exit(site->handle, this_thread(), lock);                                                        \
    }

#define TEST(event, result)                                                                                            \
    result outcome = real(lock);                                                                                       \
    if (site) {                                                                                                        \
        RAISE(event##_event, outcome);                                                                                 \
    }                                                                                                                  \
    return outcome

#define BODY(event, lower, suffix, shape, result, region_kind)                                                         \
    {                                                                                                                  \
        static const struct site_type type = {.kind = KIND_##region_kind,                                              \
                                              .name = "omp_" #lower,                                                   \
                                              .symbol = "omp_" #lower suffix,                                          \
                                              .prepare = ensure_real};                                                 \
        struct site *site = site_at(SITE_CALLER(), &type);                                                             \
        result (*real)(void *) = site ? site->real : function_in_libgomp(type.symbol);                                 \
        shape(event, result);                                                                                          \
    }

#define LOCK_FORMS(name, lower, shape, result, kind)                                                                   \
    POMP_API result POMP2_##name(void *lock) BODY(name, lower, "", shape, result, kind)                                \
        FORTRAN_ENTRY(result, pomp2_##lower, (void *lock)) BODY(name, lower, "_", shape, result, kind)

/* clang-format off */
LOCK_FORMS(Init_lock,         init_lock,         QUIET, void, FUNCTION)
LOCK_FORMS(Destroy_lock,      destroy_lock,      QUIET, void, FUNCTION)
LOCK_FORMS(Set_lock,          set_lock,          SET,   void, LOCK)
LOCK_FORMS(Unset_lock,        unset_lock,        UNSET, void, LOCK)
LOCK_FORMS(Test_lock,         test_lock,         TEST,  int,  LOCK)
LOCK_FORMS(Init_nest_lock,    init_nest_lock,    QUIET, void, FUNCTION)
LOCK_FORMS(Destroy_nest_lock, destroy_nest_lock, QUIET, void, FUNCTION)
LOCK_FORMS(Set_nest_lock,     set_nest_lock,     SET,   void, LOCK)
LOCK_FORMS(Unset_nest_lock,   unset_nest_lock,   UNSET, void, LOCK)
LOCK_FORMS(Test_nest_lock,    test_nest_lock,    TEST,  int,  LOCK)
/* clang-format on */
