/* Loops, sections, single and barriers. OMPT ends a construct before its barrier and does not say whether one will
 * come, so the frame stays open until the next callback shows it. A site that had none is closed at once from then on.
 */
#include "measure/sources/ompt/callbacks.h"
#include "measure/sources/openmp/code.h"
#include "measure/sources/openmp/sequel.h"

enum { LEARNED_NOWAIT = 1, SITE_NOWAIT = SITE_FIRST_PRIVATE_FLAG };

#define LOOPS "__kmpc_for_static_init __kmpc_dispatch_ __kmpc_dist_ GOMP_loop GOMP_parallel GOMP_sections"
#define LOOP_TYPE(schedule)                                                                                            \
    {                                                                                                                  \
        {.kind = KIND_LOOP, .fields = {{"schedule", schedule}}, .prepare = prepare_loop}, LOOPS                        \
    }
#define SINGLE_TYPE(nowait)                                                                                            \
    {                                                                                                                  \
        {.kind = KIND_SINGLE, .fields = {{"hasNowait", nowait}}, .prepare = prepare_single},                           \
            "__kmpc_single GOMP_single"                                                                                \
    }

/* A reduction or a copyprivate clause brings a second barrier directly after the first, in which nobody waits. */
static __thread struct {
    bool is_expected;
    const void *code;
} echo;

/* A function that calls no barrier spares us the learning. */
static void prepare_loop(struct site *site)
{
    construct_prepare(site);
    struct imports barriers;
    bool may_wait = imports_collect(&barriers, site->address, import_starts_with, BARRIER_ENTRIES " GOMP_") &&
                    code_function_uses(&barriers, site->address);
    site->learned = (site->flags & SITE_DIRECT) && !may_wait ? LEARNED_NOWAIT : 0;
}

static void prepare_single(struct site *site)
{
    construct_prepare(site);
    if ((site->flags & SITE_DIRECT) &&
        single_layout_after((const unsigned char *)site->address + 1).sequel != SEQUEL_BARRIER) {
        site->flags |= SITE_NOWAIT;
        site->learned = LEARNED_NOWAIT;
    }
}

void close_without_barrier(void)
{
    struct frame *frame = this_thread.top;
    if (frame->site->real) {
        return; /* libgomp's, which is running this runtime's code */
    }
    if (frame->value == WORK_DONE && !frame->in_barrier) {
        __atomic_store_n(&frame->site->learned, LEARNED_NOWAIT, __ATOMIC_RELAXED);
    }
    frames_close_top();
}

ALWAYS_INLINE void end_work(enum frame_role role)
{
    struct frame *frame = frame_find(role);
    if (UNLIKELY(!frame)) {
        return;
    }
    frame_end_body(frame, role);
    frame->value = WORK_DONE;
    if (UNLIKELY(!this_thread.body)) {
        echo.is_expected = true; /* outside all regions nobody waits, and the next callback may be far off */
        frame_close(frame, role);
    } else if (__atomic_load_n(&frame->site->learned, __ATOMIC_RELAXED) == LEARNED_NOWAIT) {
        frame_close(frame, role);
    }
}

ALWAYS_INLINE void start_work(void)
{
    close_worksharing();
    echo.is_expected = false;
}

/* OMPT counts iterations from 0, whatever the loop's bounds. */
CASE void begin_loop(enum ompt_work work, uint64_t count, const void *code)
{
    static const struct construct_type types[] = {LOOP_TYPE("static"), LOOP_TYPE("dynamic"), LOOP_TYPE("guided"),
                                                  LOOP_TYPE(NULL)};
    start_work();
    struct site *site = site_of(code, &types[(work == OMPT_LOOP ? OMPT_LOOP_OTHER : work) - OMPT_LOOP_STATIC]);
    struct frame *frame = frame_push(FRAME_LOOP, site);
    frame->value = WORK_RUNNING;
    if (LIKELY(frame->heard)) {
        POMP_Loop_enter(&site->handle, this_thread.number, 0, 0, (int64_t)(count - 1), 1, site->ctc);
    }
}

CASE void end_loop(void)
{
    end_work(FRAME_LOOP);
}

static void prepare_sections(struct site *site)
{
    prepare_loop(site);
    static bool told;
    if (is_heard(site) && !__atomic_exchange_n(&told, true, __ATOMIC_RELAXED)) {
        POMP_Process_fact("limit", "This OpenMP runtime shows dpomp a 'sections' construct as a whole, but not each "
                                   "section. A build with pomp-cc measures them.");
    }
}

CASE void on_sections(enum ompt_endpoint endpoint, const void *code)
{
    static const struct construct_type type = {{.kind = KIND_SECTIONS, .prepare = prepare_sections}, LOOPS};
    if (endpoint != OMPT_BEGIN) {
        end_work(FRAME_SECTIONS);
        return;
    }
    start_work();
    frame_open(FRAME_SECTIONS, site_of(code, &type), POMP_Sections_enter)->value = WORK_RUNNING;
}

CASE void end_single(void)
{
    end_work(FRAME_SINGLE);
}

CASE void begin_single(bool is_chosen, const void *code)
{
    static const struct construct_type type = SINGLE_TYPE(NULL), nowait_type = SINGLE_TYPE("1");
    start_work();
    struct site *site = site_of(code, &type);
    site = site->flags & SITE_NOWAIT ? construct_at(site->first_address, &nowait_type) : site;
    struct frame *frame = frame_open(FRAME_SINGLE, site, POMP_Single_enter);
    frame->value = WORK_RUNNING;
    if (is_chosen) {
        frame_begin_body(frame, POMP_Single_begin);
    }
}

void on_work(enum ompt_work work, enum ompt_endpoint endpoint, ompt_data *parallel, ompt_data *task, uint64_t count,
             const void *code)
{
    bool is_loop = work == OMPT_LOOP || (work >= OMPT_LOOP_STATIC && work <= OMPT_LOOP_OTHER);
    bool is_single = work == OMPT_SINGLE_EXECUTOR || work == OMPT_SINGLE_OTHER;
    if (is_loop && endpoint == OMPT_BEGIN) {
        begin_loop(work, count, code);
    } else if (is_loop) {
        end_loop();
    } else if (is_single && endpoint == OMPT_BEGIN) {
        begin_single(work == OMPT_SINGLE_EXECUTOR, code);
    } else if (is_single) {
        end_single();
    } else if (work == OMPT_SECTIONS) {
        on_sections(endpoint, code);
    } else if (work == OMPT_TASKLOOP) {
        on_taskloop(endpoint, code);
    }
}

void on_dispatch(ompt_data *parallel, ompt_data *task, int kind, ompt_data instance)
{
    struct frame *frame = kind == OMPT_DISPATCH_LOOP_CHUNK ? frame_find(FRAME_LOOP) : NULL;
    const struct ompt_chunk *chunk = instance.ptr;
    if (frame && frame->value == WORK_RUNNING && chunk->iterations) {
        frame_end_body(frame, FRAME_LOOP);
        frame_begin_chunk(frame, (int64_t)chunk->start, (int64_t)(chunk->start + chunk->iterations - 1));
    }
}

/* Before LLVM 19 all implicit barriers are of one kind; the last has the region's address, or on a worker none. */
ALWAYS_INLINE bool ends_region(enum ompt_sync kind, const void *code)
{
    if (LIKELY(kind != OMPT_BARRIER_IMPLICIT)) {
        return kind == OMPT_BARRIER_PARALLEL;
    }
    const struct frame *member = frame_find(FRAME_MEMBER);
    return member && (code == member->key || (!code && this_thread.number));
}

CASE void arrive_at_join(void)
{
    close_worksharing();
    struct frame *member = frame_find(FRAME_MEMBER);
    if (LIKELY(member)) {
        frame_end_body(member, FRAME_MEMBER);
    }
}

CASE void arrive(enum ompt_sync kind, const void *code)
{
    static const struct construct_type type = CONSTRUCT_TYPE(
        "__kmpc_barrier __kmpc_cancel __kmpc_reduce __kmpc_end_reduce __kmpc_copyprivate GOMP_", .kind = KIND_BARRIER);
    close_failed_test();
    struct frame *top = this_thread.top;
    bool is_workshare = kind == OMPT_BARRIER_WORKSHARE || kind == OMPT_BARRIER_IMPLICIT;
    if (kind != OMPT_BARRIER_EXPLICIT && role_is_worksharing(top->role) && !top->site->real) {
        echo.is_expected = !is_workshare;
        echo.code = code;
        frame_arrive(top, top->role);
        return;
    }
    bool is_echo = echo.is_expected && (is_workshare || code == echo.code);
    start_work();
    frame_open(FRAME_BARRIER, is_echo ? NULL : site_of(code, &type), POMP_Barrier_enter);
}

/* The end of a region's last barrier finds neither frame. */
CASE void depart(void)
{
    struct frame *frame = this_thread.top;
    while (UNLIKELY(frame->role == FRAME_TASK)) {
        frame = frame->below; /* the last piece of an untied task may have no callback at its end */
    }
    if (frame->role == FRAME_BARRIER) {
        frame_close(frame, FRAME_BARRIER);
    } else if (role_is_worksharing(frame->role) && frame->in_barrier) {
        frame_close(frame, frame->role);
    }
}

void on_sync_region(enum ompt_sync kind, enum ompt_endpoint endpoint, ompt_data *parallel, ompt_data *task,
                    const void *code)
{
    if (kind == OMPT_TASKWAIT || kind == OMPT_TASKGROUP) {
        on_task_sync(kind, endpoint, task, code);
    } else if (kind > OMPT_BARRIER_PARALLEL) {
        return;
    } else if (endpoint != OMPT_BEGIN) {
        depart();
    } else if (ends_region(kind, code)) {
        arrive_at_join();
    } else {
        arrive(kind, code);
    }
}
