/* The entry points that instrumented code calls: pomp_f_<event>. They differ from those of pomp.inc because added
 * code cannot name omp_get_thread_num or any intrinsic: the user's program may have declared that name in any way. */
#include "pomp/fortran/binding.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Two saved integer(8) values, which start at 0. */
struct site {
    POMP_handle_t handle;
    char *ctc; /* made at the first event and never freed */
};

typedef int (*inquiry)(void);

extern POMP_API __attribute__((weak)) int omp_get_thread_num(void);
extern POMP_API __attribute__((weak)) int omp_get_num_threads(void);

static int only_thread(void)
{
    return 0;
}

static int team_of_one(void)
{
    return 1;
}

static inquiry thread_number = only_thread, team_size = team_of_one;

/* A library that is opened after ours may bring its own OpenMP runtime, which our weak references do not see. */
static inquiry find_beside(const struct site *site, const char *name, inquiry otherwise)
{
    void *found = NULL;
#ifdef POMP_STATIC
    (void)site, (void)name;
#else
    Dl_info module;
    void *library = dladdr(site, &module) ? dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (library) {
        found = dlsym(library, name);
        dlclose(library);
    }
#endif
    return found ? (inquiry)found : otherwise;
}

static void find_inquiry(inquiry *slot, inquiry linked, const struct site *site, const char *name)
{
    inquiry found = linked ? linked : find_beside(site, name, __atomic_load_n(slot, __ATOMIC_RELAXED));
    __atomic_store_n(slot, found, __ATOMIC_RELAXED);
}

__attribute__((cold, noinline)) static const char *prepare(struct site *site, const char *ctc, size_t length)
{
    int saved_errno = errno;
    find_inquiry(&thread_number, omp_get_thread_num, site, "omp_get_thread_num");
    find_inquiry(&team_size, omp_get_num_threads, site, "omp_get_num_threads");
    char *mine = strndup(ctc, length), *first = NULL;
    if (!__atomic_compare_exchange_n(&site->ctc, &first, mine, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
        free(mine);
        mine = first;
    }
    errno = saved_errno;
    return mine ? mine : "";
}

static inline const char *prepared(struct site *site, const char *ctc, size_t length)
{
    const char *known = __atomic_load_n(&site->ctc, __ATOMIC_ACQUIRE);
    return known ? known : prepare(site, ctc, length);
}

#define ASK(inquiry) __atomic_load_n(&inquiry, __ATOMIC_RELAXED)()

#define PARAMETER_OPENED(name) , struct site *name
#define PARAMETER_HANDLE(name) , const struct site *name
#define PARAMETER_THREAD(name)
#define PARAMETER_TEAM_SIZE(name)

#define ARGUMENT_OPENED(site) , &site->handle
#define ARGUMENT_HANDLE(site) , __atomic_load_n(&site->handle, __ATOMIC_ACQUIRE)
#define ARGUMENT_THREAD(name) , ASK(thread_number)
#define ARGUMENT_TEAM_SIZE(name) , ASK(team_size)
#define ARGUMENT_NEW_TOKEN(name) , (*name = 0, name)
#define ARGUMENT_CTC(name) , name

/* A site is prepared before any argument is worked out. */
#define PREPARE(name, type) PREPARE_##type(name)
#define PREPARE_CTC(name) name = prepared(handle, name, name##_length);
#define PREPARE_OPENED(name)
#define PREPARE_HANDLE(name)
#define PREPARE_THREAD(name)
#define PREPARE_TEAM_SIZE(name)
#define PREPARE_INT32(name)
#define PREPARE_INT64(name)
#define PREPARE_NEW_TOKEN(name)
#define PREPARE_TOKEN(name)
#define PREPARE_ANY(name)
#define PREPARE_STRING(name)

#define POMP_FORTRAN_EVENT(name, lower, signature)                                                                     \
    FORTRAN_ENTRY(void, pomp_f_##lower, FORTRAN_PARAMETERS(signature))                                                 \
    {                                                                                                                  \
        POMP_FORTRAN_##signature(PREPARE) FORTRAN_RAISE(name, signature);                                              \
    }
#include "pomp/fortran/names.def"
