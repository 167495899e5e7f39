#include "measure/sources/functions/guest/calls.h"

#include "measure/platform/forks.h"
#include "measure/platform/true_return.h"
#include "measure/sources/functions/guest/frames.h"
#include "pomp/events.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CHECK_OFFSET(type, member, offset) _Static_assert(offsetof(struct type, member) == offset, "see calls.h")
CHECK_OFFSET(call_frame, return_address, FRAME_RETURN_ADDRESS);
CHECK_OFFSET(call_frame, rbx, FRAME_RBX);
CHECK_OFFSET(call_frame, body, FRAME_BODY);
CHECK_OFFSET(call_frame, slot, FRAME_SLOT);
CHECK_OFFSET(call_frame, probe, FRAME_PROBE);
CHECK_OFFSET(call_frame, caller, FRAME_CALLER);
CHECK_OFFSET(call_frame, next, FRAME_NEXT);
CHECK_OFFSET(call_frame, relay, FRAME_RELAY);
CHECK_OFFSET(call_frame, is_tail_call, FRAME_IS_TAIL_CALL);
CHECK_OFFSET(probe, body, PROBE_BODY);
CHECK_OFFSET(probe, handle, PROBE_HANDLE);
CHECK_OFFSET(pomp_quick_calls, enter, QUICK_ENTER);
CHECK_OFFSET(pomp_quick_calls, exit, QUICK_EXIT);
CHECK_OFFSET(pomp_quick_calls, visit, QUICK_VISIT);
_Static_assert(sizeof(struct probe) <= PLAN_PROBE_SIZE, "the planner lays out the probes");

enum { LONGEST_TAIL_CHAIN = 16 };

#pragma weak POMP_Quick_calls
extern int omp_get_thread_num(void) __attribute__((weak));

/* Both have the slot 0, which fails the test of the fast path. The second is the top while an event is being raised. */
static struct call_frame unstarted;
struct call_frame calls_busy;
_Thread_local struct call_frame *calls_top = &unstarted;

/* The trampolines' copy of the quick calls. It is empty in a new child, whose first event must reach the dispatcher. */
union {
    struct pomp_quick_calls calls;
    _Alignas(PLAN_PAGE) char page[PLAN_PAGE];
} calls_quick;
static const struct pomp_quick_calls *quick_calls;

static pthread_key_t thread_end_key;
static bool has_thread_end_key, asks_for_thread;

/* A signal handler on this thread may look at the top at any instruction. */
static void set_top(struct call_frame *frame)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    calls_top = frame;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static int32_t thread_number(void)
{
    return omp_get_thread_num && asks_for_thread ? omp_get_thread_num() : 0;
}

/* libomp cannot be asked once it has shut down. */
__attribute__((destructor)) static void note_exit(void)
{
    asks_for_thread = false;
}

static void open_frame(struct call_frame *frame, struct probe *probe, const uintptr_t *slot)
{
    frame->body = probe->body;
    frame->slot = (uintptr_t)slot;
    frame->probe = probe;
    frame->thread = thread_number();
    POMP_Function_enter(&probe->handle, frame->thread, probe->ctc);
    if (quick_calls && !calls_quick.calls.enter) {
        calls_quick.calls = *quick_calls;
    }
}

static struct call_frame *close_frame(const struct call_frame *frame)
{
    POMP_Function_exit(__atomic_load_n(&frame->probe->handle, __ATOMIC_RELAXED), frame->thread);
    return frame->caller;
}

/* Closes a frame and those that it was tail-called by. Returns the frame below them. */
static struct call_frame *close_chain(const struct call_frame *frame)
{
    while (frame->is_tail_call) {
        frame = close_frame(frame);
    }
    return close_frame(frame);
}

/* Closes a call that was left by longjmp, an exception or a switch of stacks. */
static struct call_frame *abandon(struct call_frame *frame)
{
    struct call_frame *below = close_chain(frame);
    frames_abandon(frame);
    return below;
}

static struct call_frame *abandon_down_to(struct call_frame *frame, uintptr_t slot)
{
    while (frame->slot <= slot) {
        frame = abandon(frame);
    }
    return frame;
}

static void end_thread(void *root)
{
    struct call_frame *frame = calls_top;
    set_top(&calls_busy);
    if (frame != &calls_busy) {
        abandon_down_to(frame, UINTPTR_MAX - 1);
        frames_release_root(root);
        set_top(&unstarted);
    }
}

static struct call_frame *start_thread(void)
{
    struct call_frame *root = frames_acquire_root();
    if (root && has_thread_end_key) {
        pthread_setspecific(thread_end_key, root);
    }
    return root;
}

void calls_start(void)
{
    has_thread_end_key = pthread_key_create(&thread_end_key, end_thread) == 0;
    quick_calls = POMP_Quick_calls ? POMP_Quick_calls() : NULL;
    asks_for_thread = !quick_calls;
    wipe_in_children(&calls_quick, sizeof calls_quick);
}

/* A handler on a stack of its own may be above the calls that it has interrupted. The kernel is asked, because
 * the sampler's sigaltstack is slow and hides the sampler's stack, on which such a handler may run too. */
static bool is_interrupted(const struct call_frame *frame)
{
    stack_t stack;
    return syscall(SYS_sigaltstack, NULL, &stack) == 0 && stack.ss_flags & SS_ONSTACK &&
           frame->slot - (uintptr_t)stack.ss_sp >= stack.ss_size;
}

static bool is_trampoline(uintptr_t address)
{
    return address - (uintptr_t)trampolines_start < (uintptr_t)(trampolines_end - trampolines_start);
}

const void *pomp_functions_true_return(const void *address)
{
    const struct call_frame *frame = calls_top;
    return is_trampoline((uintptr_t)address) && frame->caller ? (const void *)frame->return_address : address;
}

/* A tail call shows as a call, but a cycle of them must not pile up frames. Returns the frame to be its caller. */
static struct call_frame *shorten_chain(struct call_frame *last, const struct probe *probe)
{
    const struct call_frame *cut = last;
    for (int length = 1; cut->probe != probe && cut->is_tail_call && length < LONGEST_TAIL_CHAIN; length++) {
        cut = cut->caller;
    }
    if (cut->probe != probe && !cut->is_tail_call) {
        return last;
    }
    while (last != cut) {
        last = close_frame(last);
    }
    return close_frame(cut);
}

static void fire_once(struct probe *probe)
{
    if (__atomic_exchange_n(&probe->trampoline, trampoline_bypass, __ATOMIC_RELAXED) != trampoline_bypass) {
        POMP_Function_event(&probe->handle, thread_number(), probe->ctc);
    }
}

/* Returns the new top. The trampoline of the first function in a chain of tail calls stays in charge of the return. */
static struct call_frame *enter(struct probe *probe, const uintptr_t *slot, struct call_frame *caller,
                                struct continuation *next)
{
    const struct call_frame *jumper = is_trampoline(*slot) ? (const struct call_frame *)next->rbx : NULL;
    uintptr_t return_address = jumper ? jumper->return_address : *slot, rbx = jumper ? jumper->rbx : next->rbx;
    bool is_chained = caller == jumper;
    if (!is_chained && caller->slot <= (uintptr_t)slot && !is_interrupted(caller)) {
        caller = abandon_down_to(caller, (uintptr_t)slot);
    }
    if (probe->action == ACTION_ONCE) {
        fire_once(probe);
    }
    if (probe->action != ACTION_MEASURE || !frames_extend(caller)) {
        return caller;
    }
    caller = is_chained ? shorten_chain(caller, probe) : caller;
    struct call_frame *frame = caller->next;
    frame->return_address = return_address;
    frame->rbx = rbx;
    frame->is_tail_call = is_chained && caller->slot == (uintptr_t)slot;
    open_frame(frame, probe, slot);
    *next = (struct continuation){(uintptr_t)frame, jumper ? probe->body : 0};
    return frame;
}

struct continuation calls_enter(struct probe *probe, const uintptr_t *slot, uintptr_t rbx)
{
    struct continuation next = {rbx, probe->body};
    struct call_frame *caller = calls_top;
    if (caller == &calls_busy) {
        return next;
    }
    set_top(&calls_busy);
    int saved_errno = errno;
    caller = caller == &unstarted ? start_thread() : caller;
    caller = caller ? enter(probe, slot, caller, &next) : &unstarted;
    errno = saved_errno;
    set_top(caller);
    return next;
}

/* A frame that is not open here was abandoned, and has had its exit. */
void calls_return(struct call_frame *frame)
{
    struct call_frame *open = calls_top;
    set_top(&calls_busy);
    int saved_errno = errno;
    const struct call_frame *found = open;
    while (found && found != frame) {
        found = found->caller;
    }
    while (found && open != frame) {
        open = abandon(open);
    }
    open = found ? close_chain(frame) : open;
    errno = saved_errno;
    set_top(open);
}

void calls_return_late(const struct probe *probe)
{
    struct call_frame *open = calls_top;
    set_top(&calls_busy);
    if (open != &calls_busy && calls_quick.calls.reopen && calls_quick.calls.reopen(probe->handle)) {
        POMP_Function_exit(probe->handle, 0);
    }
    set_top(open);
}
