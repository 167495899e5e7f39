/* Sections, single, barriers, and the ends of loops. */
#include "measure/sources/gomp/wrappers.h"
#include "measure/sources/openmp/sequel.h"

enum { SEQUEL_UNIT = SITE_FIRST_PRIVATE_FLAG };

/* KEEP is what stores the result of a cancellable form, and GIVE what returns it. */
#define WRAP_END(name, role, has_barrier, type_of_result, keep, give)                                                  \
    POMP_API type_of_result name(void)                                                                                 \
    {                                                                                                                  \
        CONTINUATION(name, role);                                                                                      \
        if (!frame) {                                                                                                  \
            return REAL(name, site)();                                                                                 \
        }                                                                                                              \
        if (has_barrier) {                                                                                             \
            frame_arrive(frame, role);                                                                                 \
        }                                                                                                              \
        keep REAL(name, site)();                                                                                       \
        frame_close(frame, role);                                                                                      \
        give;                                                                                                          \
    }

#define WRAP_ENDS(name, role)                                                                                          \
    WRAP_END(name, role, true, void, , )                                                                               \
    WRAP_END(name##_nowait, role, false, void, , )                                                                     \
    WRAP_END(name##_cancel, role, true, bool, bool is_cancelled =, return is_cancelled)

WRAP_ENDS(GOMP_loop_end, FRAME_LOOP)
WRAP_ENDS(GOMP_sections_end, FRAME_SECTIONS)

/* libgomp gives a section's number but not its place, so all of them share the address of their construct. */
static unsigned take_section(struct frame *frame, unsigned section)
{
    static const struct construct_type type = CONSTRUCT_TYPE(NULL, .kind = KIND_SECTION);
    if (section && !(frame->site->flags & SITE_INSTRUMENTED)) {
        frame_open(FRAME_SECTION, construct_at(frame->site->first_address, &type), POMP_Section_begin);
    }
    return section;
}

#define WRAP_SECTIONS_START(name, params, args)                                                                        \
    POMP_API unsigned name params                                                                                      \
    {                                                                                                                  \
        CALL_SITE(name, .kind = KIND_SECTIONS);                                                                        \
        if (is_passed_through(site)) {                                                                                 \
            return REAL(name, site) args;                                                                              \
        }                                                                                                              \
        close_open_single();                                                                                           \
        struct frame *frame = frame_open(FRAME_SECTIONS, site, POMP_Sections_enter);                                   \
        return take_section(frame, REAL(name, site) args);                                                             \
    }

WRAP_SECTIONS_START(GOMP_sections_start, (unsigned count), (count))
WRAP_SECTIONS_START(GOMP_sections2_start, (unsigned count, void *reductions, void *memory), (count, reductions, memory))

POMP_API unsigned GOMP_sections_next(void)
{
    CONTINUATION(GOMP_sections_next, FRAME_SECTIONS);
    if (!frame) {
        return REAL(GOMP_sections_next, site)();
    }
    frames_close_above(frame);
    return take_section(frame, REAL(GOMP_sections_next, site)());
}

/* The call has no line of its own in GCC's debug information, so the construct is named by its body. */
static void prepare_single(struct site *site)
{
    construct_prepare(site);
    struct single_layout layout = single_layout_after((const unsigned char *)site->address + 1);
    site->flags |= layout.sequel * SEQUEL_UNIT;
    site->data = layout.body ? layout.body : site->address;
    static bool told;
    if (is_heard(site) && layout.sequel == SEQUEL_OTHER && !__atomic_exchange_n(&told, true, __ATOMIC_RELAXED)) {
        POMP_Process_fact("limit", "libgomp does not show where a 'single nowait' ends: dpomp counts it, and its time "
                                   "is part of the construct around it. A build with pomp-cc measures that.");
    }
}

#define SINGLE_TYPE(nowait)                                                                                            \
    CONSTRUCT_TYPE(NULL, .kind = KIND_SINGLE, .fields = {{"hasNowait", nowait}}, .symbol = "GOMP_single_start")

/* The frame of a single has its sequel as its `value`. */
POMP_API bool GOMP_single_start(void)
{
    static const struct construct_type call_type = {
        {.kind = KIND_SINGLE, .symbol = "GOMP_single_start", .prepare = prepare_single}, "GOMP_single_start"};
    static const struct construct_type types[] = {SINGLE_TYPE(NULL), SINGLE_TYPE("1")};
    const struct site *call = construct_at(SITE_CALLER(), &call_type);
    if (!is_passed_through(call)) {
        close_open_single();
    }
    if (!is_heard(call)) {
        return REAL(GOMP_single_start, call)();
    }
    enum sequel sequel = call->flags / SEQUEL_UNIT;
    struct frame *frame =
        frame_open(FRAME_SINGLE, construct_at(call->data, &types[sequel != SEQUEL_BARRIER]), POMP_Single_enter);
    frame->value = sequel;
    bool is_chosen = REAL(GOMP_single_start, call)();
    if (is_chosen) {
        frame_begin_body(frame, POMP_Single_begin);
    }
    if (sequel == SEQUEL_OTHER || (sequel == SEQUEL_RETURN && (!is_chosen || !this_thread.body))) {
        frame_close(frame, FRAME_SINGLE);
    }
    return is_chosen;
}

/* The other threads wait inside this call, and only its result tells which they are. A barrier always follows. */
POMP_API void *GOMP_single_copy_start(void)
{
    CALL_SITE(GOMP_single_copy_start, .kind = KIND_SINGLE, .fields = {{"hiddenBarrier", "1"}});
    if (is_left_alone(site)) {
        return REAL(GOMP_single_copy_start, site)();
    }
    close_open_single();
    struct frame *frame = frame_open(FRAME_SINGLE, site, POMP_Single_enter);
    frame->value = SEQUEL_BARRIER;
    void *copied = REAL(GOMP_single_copy_start, site)();
    if (!copied) {
        frame_begin_body(frame, POMP_Single_begin);
    }
    return copied;
}

/* The barrier is that of an open `single`, or a construct of its own. */
ALWAYS_INLINE struct frame *arrive(struct site *site)
{
    struct frame *top = this_thread.top;
    if (top->role == FRAME_SINGLE && top->value == SEQUEL_BARRIER) {
        frame_arrive(top, FRAME_SINGLE);
        return top;
    }
    close_open_single();
    return frame_open(FRAME_BARRIER, site, POMP_Barrier_enter);
}

ALWAYS_INLINE void depart(struct frame *frame)
{
    if (frame->role == FRAME_SINGLE) {
        frame_close(frame, FRAME_SINGLE);
    } else {
        frame_close(frame, FRAME_BARRIER);
    }
}

#define WRAP_BARRIER(name, type_of_result, keep, give)                                                                 \
    POMP_API type_of_result name(void)                                                                                 \
    {                                                                                                                  \
        CALL_SITE(name, .kind = KIND_BARRIER);                                                                         \
        if (is_passed_through(site)) {                                                                                 \
            return REAL(name, site)();                                                                                 \
        }                                                                                                              \
        struct frame *frame = arrive(site);                                                                            \
        keep REAL(name, site)();                                                                                       \
        depart(frame);                                                                                                 \
        give;                                                                                                          \
    }

WRAP_BARRIER(GOMP_barrier, void, , )
WRAP_BARRIER(GOMP_barrier_cancel, bool, bool is_cancelled =, return is_cancelled)
