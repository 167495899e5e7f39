/* The entry points that instrumented code calls: pomp_f_<event>. They differ from those of pomp.inc because added
 * code cannot name omp_get_thread_num or any intrinsic: the user's program may have declared that name in any way. */
#include "pomp/fortran/binding.h"

#include "measure/platform/dynamic.h"
#include "measure/platform/memory.h"
#include "pomp/tally.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>

/* Two saved integer(8) values, which start at 0. */
struct saved_site {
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
static bool keeps_totals_only;

struct search {
    const char *name;
    void *found;
};

static bool defines(const struct loaded_object *object, void *context)
{
    struct search *search = context;
    search->found = dynamic_address(object, search->name);
    return search->found != NULL;
}

/* A library that is opened after ours may bring its own OpenMP runtime, which our weak references do not see. */
static inquiry find_beside(const struct saved_site *site, const char *name, inquiry otherwise)
{
    enum { DEPTH = 3 };
    struct loaded_object module;
    struct search search = {.name = name};
    bool is_found = loaded_object_at(site, &module) && dynamic_find_needed(&module, DEPTH, defines, &search);
    return is_found ? (inquiry)search.found : otherwise;
}

static void find_inquiry(inquiry *slot, inquiry linked, const struct saved_site *site, const char *name)
{
    inquiry found = linked ? linked : find_beside(site, name, __atomic_load_n(slot, __ATOMIC_RELAXED));
    __atomic_store_n(slot, found, __ATOMIC_RELAXED);
}

__attribute__((cold, noinline)) static const char *prepare(struct saved_site *site, const char *ctc, size_t length)
{
    int saved_errno = errno;
    find_inquiry(&thread_number, omp_get_thread_num, site, "omp_get_thread_num");
    find_inquiry(&team_size, omp_get_num_threads, site, "omp_get_num_threads");
    __atomic_store_n(&keeps_totals_only, POMP_Keeps_totals_only(), __ATOMIC_RELAXED);
    char *mine = memory_copy_text(ctc, length), *first = NULL;
    if (!__atomic_compare_exchange_n(&site->ctc, &first, mine, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
        mine = first;
    }
    errno = saved_errno;
    return mine ? mine : "";
}

static inline const char *prepared(struct saved_site *site, const char *ctc, size_t length)
{
    const char *known = __atomic_load_n(&site->ctc, __ATOMIC_ACQUIRE);
    return known ? known : prepare(site, ctc, length);
}

#define ASK(inquiry) __atomic_load_n(&inquiry, __ATOMIC_RELAXED)()

/* The runtime is not asked for a number that nobody reads. Instrumented loops tell no bounds. */
static inline int thread_for(enum pomp_event event)
{
    bool is_read = event == POMP_EVENT_Parallel_member || event == POMP_EVENT_Parallel_begin ||
                   event == POMP_EVENT_Parallel_member_begin || !__atomic_load_n(&keeps_totals_only, __ATOMIC_RELAXED);
    return is_read ? ASK(thread_number) : 0;
}

#define PARAMETER_OPENED(name) , struct saved_site *name
#define PARAMETER_HANDLE(name) , const struct saved_site *name
#define PARAMETER_THREAD(name)
#define PARAMETER_TEAM_SIZE(name)

#define ARGUMENT_OPENED(site) , &site->handle
#define ARGUMENT_HANDLE(site) , __atomic_load_n(&site->handle, __ATOMIC_ACQUIRE)
#define ARGUMENT_THREAD(name) , thread_for(event)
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
#define PREPARE_SETTING(name)
#define PREPARE_INT64(name)
#define PREPARE_NEW_TOKEN(name)
#define PREPARE_TOKEN(name)
#define PREPARE_ANY(name)
#define PREPARE_STRING(name)

#define POMP_FORTRAN_EVENT(name, lower, signature)                                                                     \
    FORTRAN_ENTRY(void, pomp_f_##lower, FORTRAN_PARAMETERS(signature))                                                 \
    {                                                                                                                  \
        __attribute__((unused)) const enum pomp_event event = POMP_EVENT_##name;                                       \
        POMP_FORTRAN_##signature(PREPARE) FORTRAN_RAISE(name, signature);                                              \
    }
#include "pomp/fortran/names.def"

#define POMP_JOINED(number, name, lower, signature, ...) POMP_FORTRAN_EVENT(name, lower, signature)
#include "pomp/joined_events.def"

/* These return the token: if the address of a team's variable is taken, GCC keeps a barrier that it would drop. */

FORTRAN_ENTRY(uint64_t, pomp_f_team_token, (const struct saved_site *site))
{
    uint64_t token = 0;
    POMP_Parallel_team(__atomic_load_n(&site->handle, __ATOMIC_ACQUIRE), thread_for(POMP_EVENT_Parallel_team), &token);
    return token;
}

FORTRAN_ENTRY(uint64_t, pomp_f_task_token, (struct saved_site * site, const char *ctc, size_t length))
{
    uint64_t token = 0;
    ctc = prepared(site, ctc, length);
    POMP_Task_create(&site->handle, thread_for(POMP_EVENT_Task_create), &token, ctc);
    return token;
}

FORTRAN_ENTRY(int32_t, pomp_f_tally,
              (struct saved_site * site, const int32_t *event, const int32_t *tally, const char *ctc, size_t length))
{
    ctc = prepared(site, ctc, length);
    return POMP_Tally(&site->handle, thread_for(*event), *event, *tally, ctc);
}

/* A thread's way through a loop; all 0 before it. */
struct progress {
    int32_t in_chunk, in_iteration;
    int64_t iteration;
};

static void leave(POMP_handle_t handle, int thread, struct progress *progress, bool chunk_ends)
{
    if (progress->in_iteration) {
        POMP_Loop_iter_end(handle, thread);
    }
    if (progress->in_chunk && chunk_ends) {
        POMP_Loop_chunk_end(handle, thread);
        progress->in_chunk = false;
    }
}

/* An iteration is ended by the next one, since CYCLE and GO TO would skip a call at the end of the body. `distance`
 * is from the counter's first value. A chunk size of 0 is not known. */
FORTRAN_ENTRY(void, pomp_f_next_iteration,
              (const struct saved_site *site, struct progress *progress, const int64_t *distance, const int64_t *step,
               const int64_t *size, const int32_t *each))
{
    POMP_handle_t handle = __atomic_load_n(&site->handle, __ATOMIC_ACQUIRE);
    int thread = ASK(thread_number);
    int64_t iteration = *step ? *distance / *step : 0;
    leave(handle, thread, progress, iteration != progress->iteration + 1 || (*size > 0 && iteration % *size == 0));
    if (!progress->in_chunk) {
        POMP_Loop_chunk_begin(handle, thread, iteration, *size > 0 ? iteration + *size - 1 : -1);
    }
    if (*each) {
        POMP_Loop_iter_begin(handle, thread, iteration);
    }
    *progress = (struct progress){true, *each, iteration};
}

FORTRAN_ENTRY(void, pomp_f_last_iteration, (const struct saved_site *site, struct progress *progress))
{
    leave(__atomic_load_n(&site->handle, __ATOMIC_ACQUIRE), ASK(thread_number), progress, true);
}

/* Functions that stand around a call of an OpenMP function in an expression, and hand on its value. */

#define TESTED(lower, name)                                                                                            \
    FORTRAN_ENTRY(int32_t, pomp_f_tested_##lower,                                                                      \
                  (struct saved_site * site, const void *lock, const int32_t *value, const char *ctc, size_t length))  \
    {                                                                                                                  \
        ctc = prepared(site, ctc, length);                                                                             \
        POMP_##name(&site->handle, ASK(thread_number), lock, *value, ctc);                                             \
        return *value;                                                                                                 \
    }
TESTED(logical, Test_lock_event)
TESTED(integer, Test_nest_lock_event)

typedef void(*opening_event) POMP_PARAMS_OPEN;

static opening_event opening_event_of(int32_t number)
{
    switch (number) {
#define POMP_EVENT(event, name, ...)                                                                                   \
    case event:                                                                                                        \
        return _Generic(POMP_##name, opening_event : POMP_##name, default : NULL);
#include "pomp/events.def"
    default:
        return NULL;
    }
}

#define ASKED(lower, type)                                                                                             \
    FORTRAN_ENTRY(type, pomp_f_asked_##lower,                                                                          \
                  (struct saved_site * site, const int32_t *event, const type *value, const char *ctc, size_t length)) \
    {                                                                                                                  \
        ctc = prepared(site, ctc, length);                                                                             \
        opening_event_of (*event)(&site->handle, ASK(thread_number), ctc);                                             \
        return *value;                                                                                                 \
    }
ASKED(logical, int32_t)
ASKED(integer, int32_t)
ASKED(real, double)
