#include "measure/backends/services/sampling/sampler.h"

#include "arch_signal.h"
#include "measure/backends/recorder/service.h"
#include "measure/backends/services/sampling/signal_stack.h"
#include "measure/backends/services/sampling/timer_signal.h"
#include "measure/runtime/process.h"
#include "pomp/limits.h"

#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_SAMPLERS = 4096, OVERDUE_NS = 250 * 1000 * 1000, SHORTEST_ABSENCE_NS = 50 * 1000 };

/* A timer's signal carries the address of its slot, which tells our timers from any other. */
static void *slots[MOST_SAMPLERS];
/* Side by side, because a search through the samplers themselves would miss the cache at each. */
static pid_t thread_of_slot[MOST_SAMPLERS];
static uint32_t sampler_count;
static pid_t timer_owner; /* a child has none of its timers */
static struct recorder *helper;
static bool sees_kernel_time, have_ended;

void samplers_prepare(enum cpu_clock clock)
{
    sees_kernel_time = clock == CPU_CLOCK_ALL;
    unwind_modules_prepare();
}

static void ask_for_attention(const struct sampler *sampler)
{
    struct recorder *recorder = sampler->recorder ? sampler->recorder : __atomic_load_n(&helper, __ATOMIC_ACQUIRE);
    if (recorder) {
        service_ask(recorder, SERVICE_SAMPLING, true);
    }
}

void samplers_offer_helper(struct recorder *recorder)
{
    __atomic_store_n(&helper, helper ? helper : recorder, __ATOMIC_RELEASE);
}

bool sampler_try_table(struct sampler *sampler)
{
    return !__atomic_exchange_n(&sampler->is_in_use, true, __ATOMIC_ACQUIRE);
}

void sampler_release_table(struct sampler *sampler)
{
    __atomic_store_n(&sampler->is_in_use, false, __ATOMIC_RELEASE);
}

static void stand_down(struct sampler *sampler, const char *limit)
{
    sampler->is_running = false;
    sampler->limit = limit;
    ask_for_attention(sampler);
}

static const uint64_t *counter_of(const struct sampler *sampler)
{
    return sampler->recorder ? current_counter(sampler->recorder) : NULL;
}

void sampler_store(struct sampler *sampler)
{
    if (sampler->table.has_left_out && !sampler->has_told_of_full_table && !sampler->limit) {
        sampler->has_told_of_full_table = true;
        sampler->limit = LIMIT_SAMPLING_FULL;
        ask_for_attention(sampler);
    }
    if (!sample_records_add(&sampler->records, &sampler->table, &sampler->unwinder.modules)) {
        ask_for_attention(sampler);
    }
}

void sampler_add(struct sampler *sampler, const struct call_stack *stack, enum sample_kind kind, uint64_t nanoseconds)
{
    struct sample_table *table = &sampler->table;
    struct recorder *recorder = sampler->recorder;
    const uint64_t *counter = counter_of(sampler);
    bool is_serial = sampler->is_initial && !(recorder && recorder->team);
    uint16_t number = sample_table_entry(table, (union entry_key){.node = counter ? node_of(counter) : NULL,
                                                                  .serial_phase = is_serial ? SERIAL_LAST : SERIAL_NOT,
                                                                  .frame = stack ? sample_table_stack(table, stack) : 0,
                                                                  .kind = (uint8_t)kind,
                                                                  .is_sample = true});
    if (!number || !nanoseconds) {
        return;
    }
    struct sample_entry *entry = &table->entries[number];
    struct sample_sums *sums = sample_entry_sums(entry);
    if (is_serial && !entry->is_in_serial_list) {
        entry->is_in_serial_list = true;
        entry->next_serial = sampler->first_serial;
        sampler->first_serial = number;
    }
    sums->count += stack != NULL;
    sums->nanoseconds += nanoseconds;
    if (is_serial && recorder) {
        recorder->reports_end_of_serial = true;
    }
    sampler_store(sampler);
}

void sampler_add_snapshot(struct sampler *sampler, const struct call_stack *stack,
                          const struct register_snapshot *snapshot)
{
    const uint64_t *counter = counter_of(sampler);
    if (counter && !snapshots_add(&sampler->snapshots, &sampler->table, node_of(counter),
                                  sample_table_stack(&sampler->table, stack), snapshot)) {
        ask_for_attention(sampler);
    }
}

static enum sample_kind kind_of(const struct sampler *sampler, const ucontext_t *context, bool has_faulted)
{
    const uint64_t *counter = counter_of(sampler);
    if (counter && counter == &node_of(counter)->stored.wait) {
        return SAMPLE_WAITING;
    }
    if (sees_kernel_time && arch_follows_system_call(context)) {
        return SAMPLE_SYSTEM_CALL;
    }
    return sees_kernel_time && has_faulted && arch_may_follow_fault(context) ? SAMPLE_PAGE_FAULT : SAMPLE_RUNNING;
}

/* How long the thread was ready to run but had no CPU. If it also slept, that is told by its usual wait for a CPU. */
static uint64_t time_preempted(struct sampler *sampler, struct thread_usage before, struct thread_usage now)
{
    int64_t absence = (int64_t)((now.wall_ns - before.wall_ns) - (now.cpu_ns - before.cpu_ns));
    uint64_t preemptions = now.preemptions - before.preemptions;
    if (!sees_kernel_time || absence < SHORTEST_ABSENCE_NS) {
        return 0;
    }
    if (now.sleeps == before.sleeps) {
        sampler->preempted_ns += preemptions ? (uint64_t)absence : 0;
        sampler->preemptions += preemptions;
        return (uint64_t)absence;
    }
    uint64_t usual = sampler->preemptions ? sampler->preempted_ns / sampler->preemptions * preemptions : 0;
    return usual < (uint64_t)absence ? usual : (uint64_t)absence;
}

/* A sample stands for all the CPU time since the one before, so one long system call counts in full. */
static void take_sample(struct sampler *sampler, const ucontext_t *context)
{
    struct thread_usage before = sampler->usage, now = cpu_timer_usage();
    uint64_t cpu_ns = now.cpu_ns - before.cpu_ns + sampler->unsampled_ns;
    uint64_t preempted_ns = time_preempted(sampler, before, now);
    sampler->usage = now;
    sampler->unsampled_ns = 0;
    if (process_is_paused || !sampler_try_table(sampler)) {
        return;
    }
    enum sample_kind kind = kind_of(sampler, context, now.faults != before.faults);
    struct call_stack stack;
    unwind(&sampler->unwinder, arch_registers_of(context), kind == SAMPLE_WAITING ? 1 : UNWIND_MOST_FRAMES, &stack);
    sampler_add(sampler, &stack, kind, cpu_ns);
    struct register_snapshot snapshot;
    if (kind == SAMPLE_RUNNING && snapshot_take(&snapshot, context, now.wall_ns)) {
        sampler_add_snapshot(sampler, &stack, &snapshot);
    }
    if (preempted_ns && kind != SAMPLE_WAITING && (sampler->recorder || sampler->is_initial)) {
        sampler_add(sampler, NULL, SAMPLE_WITHOUT_CPU, preempted_ns);
    }
    sampler_release_table(sampler);
}

static timer_handler on_timer;

/* The timer is armed for one signal at a time. Whatever displaces our handler then gets no more than one.
 *
 * The signal of a program's own profiling timer comes at the same tick as ours. While our handler has it blocked, the
 * kernel would hand it to another thread, and wake that. */
static void arm(struct sampler *sampler, const stack_t *stack, long nanoseconds)
{
    int signal = timer_signal_claim(on_timer);
    if (signal != sampler->signal || sampler->timer < 0) {
        if (sampler->timer >= 0) {
            cpu_timer_delete(sampler->timer);
        }
        sampler->timer = cpu_timer_create(signal, sampler->slot);
        sampler->signal = signal;
    }
    if (sampler->timer < 0) {
        stand_down(sampler, LIMIT_SAMPLING_REFUSED);
    } else if (!signal_stack_is_safe(stack)) {
        stand_down(sampler, LIMIT_SAMPLING_SIGNAL_STACK);
    } else if (cpu_timer_has_rival()) {
        stand_down(sampler, LIMIT_SAMPLING_OWN_TIMER);
    } else {
        sampler->is_running = true;
        cpu_timer_arm(sampler->timer, nanoseconds);
    }
}

static bool on_timer(const siginfo_t *info, ucontext_t *context)
{
    if ((uintptr_t)info->si_ptr - (uintptr_t)slots >= sizeof slots) {
        return false;
    }
    struct sampler *sampler = *(void **)info->si_ptr;
    if (samplers_have_ended() || !sampler->is_running || !cpu_timer_is(sampler->timer, info->si_timerid)) {
        return true;
    }
    /* The return from this handler installs the stack that the context names. */
    if (signal_stack_is_absent(&context->uc_stack)) {
        context->uc_stack = sampler->stack;
    }
    if (signal_stack_is_safe(&context->uc_stack)) {
        take_sample(sampler, context);
        if (sampler->recorder) {
            process_heartbeat();
        }
    }
    arm(sampler, &context->uc_stack, SAMPLER_TIMER_NS);
    return true;
}

struct sampler *sampler_create(void)
{
    stack_t stack;
    struct sampler *sampler = sampler_count < MOST_SAMPLERS ? signal_stack_create(&stack, sizeof *sampler) : NULL;
    if (sampler) {
        timer_owner = getpid();
        sampler->stack = stack;
        sampler->timer = -1;
        sampler->slot = &slots[sampler_count];
        *sampler->slot = sampler;
        sampler->thread = &thread_of_slot[sampler_count];
        *sampler->thread = 0;
        __atomic_store_n(&sampler_count, sampler_count + 1, __ATOMIC_RELEASE);
    }
    return sampler;
}

/* Threads that are shorter than a period add up to one, so that they too get their share of samples. */
void sampler_resume(struct sampler *sampler)
{
    stack_t stack = signal_stack_provide(&sampler->stack);
    sampler->usage = cpu_timer_usage();
    arm(sampler, &stack, sampler->unsampled_ns < SAMPLER_TIMER_NS ? SAMPLER_TIMER_NS - (long)sampler->unsampled_ns : 1);
}

void sampler_suspend(struct sampler *sampler)
{
    bool was_running = sampler->is_running;
    sampler->is_running = false;
    if (sampler->timer >= 0) {
        cpu_timer_arm(sampler->timer, 0);
    }
    uint64_t since_sample = was_running ? cpu_timer_usage().cpu_ns - sampler->usage.cpu_ns : 0;
    sampler->unsampled_ns += since_sample < OVERDUE_NS ? since_sample : 0;
}

void sampler_start(struct sampler *sampler)
{
    pid_t thread = (pid_t)syscall(SYS_gettid);
    sampler_suspend(sampler);
    sampler->is_initial = thread == getpid();
    __atomic_store_n(sampler->thread, thread, __ATOMIC_RELAXED);
    timer_signal_unblock();
    sampler_resume(sampler);
}

void sampler_stop(struct sampler *sampler)
{
    if (samplers_have_ended()) {
        return;
    }
    sampler_suspend(sampler);
    if (sampler->timer >= 0) {
        cpu_timer_delete(sampler->timer);
    }
    sampler->timer = -1;
    __atomic_store_n(sampler->thread, 0, __ATOMIC_RELAXED);
    signal_stack_withdraw(&sampler->stack);
}

struct sampler *sampler_of_thread(void)
{
    pid_t thread = (pid_t)syscall(SYS_gettid);
    for (uint32_t i = __atomic_load_n(&sampler_count, __ATOMIC_ACQUIRE); i-- > 0;) {
        if (__atomic_load_n(&thread_of_slot[i], __ATOMIC_RELAXED) == thread) {
            return slots[i];
        }
    }
    return NULL;
}

bool sampler_is_overdue(const struct sampler *sampler)
{
    uint64_t sampled_ns = sampler->usage.cpu_ns;
    return !samplers_have_ended() && sampler->is_running && cpu_timer_usage().cpu_ns - sampled_ns > OVERDUE_NS;
}

bool samplers_have_ended(void)
{
    return __atomic_load_n(&have_ended, __ATOMIC_SEQ_CST);
}

bool samplers_end(void)
{
    uint32_t count = __atomic_load_n(&sampler_count, __ATOMIC_ACQUIRE);
    if (samplers_have_ended() || (count && timer_owner != getpid())) {
        return false;
    }
    __atomic_store_n(&have_ended, true, __ATOMIC_SEQ_CST);
    if (count) {
        timer_signal_await_handlers();
    }
    for (uint32_t i = 0; i < count; i++) {
        const struct sampler *sampler = slots[i];
        if (sampler->timer >= 0) {
            cpu_timer_arm(sampler->timer, 0);
        }
    }
    return count > 0;
}

void samplers_forget(void)
{
    for (uint32_t i = 0; i < sampler_count && !samplers_have_ended(); i++) {
        signal_stack_withdraw(&((struct sampler *)slots[i])->stack);
    }
    sampler_count = 0;
    helper = NULL;
}
