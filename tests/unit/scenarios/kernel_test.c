/* Time that looks like work, but goes to the kernel or to the C library. Every thread loses as much as it works. */
#include "tests/unit/scenarios/scenario.h"
#include "tests/unit/scenarios/simulator/sites.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 100, PEAK_BYTES = 1 << 20, REFAULTS = 10 };
#define PERIOD (4 * MS)
#define SHARE (SAMPLES * PERIOD)

static void (*waste)(void);

static void switch_on_sampling(void)
{
    setenv("POMP_SAMPLING", "on", 1);
    machine.cpu_time = 1;
    machine.faulted_bytes = machine.peak_bytes = PEAK_BYTES;
}

static const void *in_libc(const char *function)
{
    return dlsym(dlopen("libc.so.6", RTLD_NOW), function);
}

/* Without a name, in the program's own code. */
static void spend(int samples, enum sample_kind kind, const char *function)
{
    const void *address = function ? in_libc(function) : (const void *)spend;
    for (int i = 0; i < samples; i++) {
        work(PERIOD);
        take_sample_of_kind(kind, address, PERIOD);
    }
}

static void work_and_waste(void)
{
    spend(SAMPLES, SAMPLE_RUNNING, NULL);
    if (!run.is_repaired) {
        waste();
    }
}

static void run_wasting(void (*how)(void))
{
    waste = how;
    parallel(CULPRIT, run.threads, work_and_waste);
}

static double wasted_share(double threads)
{
    (void)threads;
    return SHARE;
}

#define WASTE(name, problem, how)                                                                                      \
    static void run_##name(void)                                                                                       \
    {                                                                                                                  \
        run_wasting(how);                                                                                              \
    }                                                                                                                  \
    SCENARIO(name, problem, wasted_share, .program = run_##name, .set_up = switch_on_sampling)

static void allocate(void)
{
    spend(SAMPLES / 2, SAMPLE_RUNNING, "malloc");
    spend(SAMPLES / 2, SAMPLE_RUNNING, "free");
}

WASTE(allocation_in_a_loop, PROBLEM_FREQUENT_ALLOCATION, allocate)

static void draw_numbers(void)
{
    spend(SAMPLES / 2, SAMPLE_RUNNING, "rand");
    spend(SAMPLES / 2, SAMPLE_SYSTEM_CALL, "rand");
}

WASTE(a_shared_random_generator, PROBLEM_FOREIGN_LOCK, draw_numbers)

static void seed_often(void)
{
    spend(SAMPLES, SAMPLE_RUNNING, "srandom_r");
}

WASTE(a_generator_that_is_seeded_in_a_loop, PROBLEM_FREQUENT_SEEDING, seed_often)

static void throw_often(void)
{
    const void *unwinder = dlsym(dlopen("libgcc_s.so.1", RTLD_NOW), "_Unwind_RaiseException");
    for (int i = 0; i < SAMPLES; i++) {
        work(PERIOD);
        take_sample(unwinder, PERIOD);
    }
}

WASTE(exceptions_in_a_loop, PROBLEM_FREQUENT_THROW, throw_often)

static void read_the_clock(void)
{
    spend(SAMPLES, SAMPLE_RUNNING, "timespec_get");
}

/* One simulated iteration stands for ten million. */
static void run_timed_iterations(int iteration)
{
    work_and_waste();
    pomp.Loop_count(site_at(CULPRIT, "type=loop")->handle, iteration, 10000000);
}

static void share_timed_iterations(void)
{
    waste = read_the_clock;
    loop(CULPRIT, STATIC, run.threads, run_timed_iterations);
}

SCENARIO(a_clock_read_in_each_iteration, PROBLEM_FREQUENT_CLOCK, wasted_share, .team = share_timed_iterations,
         .set_up = switch_on_sampling)

static void sleep_at_a_mutex(void)
{
    spend(SAMPLES / 20, SAMPLE_SYSTEM_CALL, "pthread_mutex_lock");
    work(SHARE - SHARE / 20);
}

WASTE(a_mutex_that_is_held_for_long, PROBLEM_FOREIGN_LOCK, sleep_at_a_mutex)

static void write_often(void)
{
    spend(SAMPLES, SAMPLE_SYSTEM_CALL, "write");
}

WASTE(many_small_writes, PROBLEM_SYSTEM_CALLS, write_often)

static void sleep_unseen(void)
{
    work(SHARE);
}

WASTE(sleep_between_work, PROBLEM_BLOCKED, sleep_unseen)

static void yield_to_another_job(void)
{
    spend(SAMPLES, SAMPLE_WITHOUT_CPU, NULL);
}

WASTE(another_job_on_the_same_cpus, PROBLEM_CPUS_TAKEN, yield_to_another_job)

/* The same with a keeper, whose looks found nothing else on the CPUs. */
#define WATCHED_WASTE(name, problem, how)                                                                              \
    static void run_##name(void)                                                                                       \
    {                                                                                                                  \
        run_wasting(how);                                                                                              \
        see_totals(quiet_machine);                                                                                     \
    }                                                                                                                  \
    SCENARIO(name, problem, wasted_share, .program = run_##name, .set_up = switch_on_sampling)

enum { LOOKS = 20 };
static const struct watch_totals quiet_machine = {.looks = LOOKS, .observed_ns = SECOND};

/* Looks are few, so their time is off. The gain comes from the clocks. */
static void sleep_at_a_condition(void)
{
    work(SHARE);
    see_blocked(BLOCKED_BY_THREAD, in_libc("pthread_cond_wait"), LOOKS, 0.8 * SHARE);
}

WATCHED_WASTE(a_condition_variable_that_no_sample_shows, PROBLEM_FOREIGN_LOCK, sleep_at_a_condition)

static void wait_for_the_disk(void)
{
    work(SHARE);
    see_blocked(BLOCKED_BY_CALL, in_libc("fsync"), LOOKS, 1.2 * SHARE);
}

WATCHED_WASTE(waiting_for_the_disk, PROBLEM_SYSTEM_CALLS, wait_for_the_disk)

static void wait_for_a_cpu(void)
{
    work(SHARE);
    see_runnable((struct runnable_sums){LOOKS, 2 * SHARE, .ready_ns = SHARE});
}

WATCHED_WASTE(time_without_a_cpu_is_not_called_blocked, PROBLEM_CPUS_TAKEN, wait_for_a_cpu)

/* The kernel's account of a thread also has the time from its waking to its start, which is no part of its work. */
static void wake_late(void)
{
    work(SHARE);
    see_runnable((struct runnable_sums){LOOKS, 4 * SHARE, .ready_ns = 3 * SHARE});
}

static void run_waking_late(void)
{
    run_wasting(wake_late);
    see_totals(quiet_machine);
}

TEST(time_without_a_cpu_takes_no_real_work_away)
{
    struct outcome outcome =
        outcome_of((struct run){.program = run_waking_late, .set_up = switch_on_sampling, .threads = 2});
    EXPECT_NEAR(&outcome, outcome.efficiency, 0.5, 0.001);
    EXPECT_NEAR(&outcome, outcome.findings[0].gain, SHARE, rounding_error(outcome.wall));
}

static void allocate_beside_another_job(void)
{
    allocate();
    yield_to_another_job();
}

enum { SMALL_REGIONS = 8000 };

static void run_disturbed(void)
{
    run_wasting(allocate_beside_another_job);
    for (int pass = 0; pass < SMALL_REGIONS; pass++) {
        sound_region(OTHER, US);
    }
}

static void wake_slowly(void)
{
    switch_on_sampling();
    machine.fork = 80 * US;
}

TEST(forks_that_other_jobs_slow_down_get_no_advice_and_do_not_come_first)
{
    struct outcome outcome = outcome_of((struct run){.program = run_disturbed, .set_up = wake_slowly, .threads = 2});
    EXPECT(&outcome, outcome.finding_count == 2 && outcome.findings[0].problem == PROBLEM_FREQUENT_ALLOCATION);
    EXPECT(&outcome, outcome.findings[1].problem == PROBLEM_TINY_REGION);
    EXPECT(&outcome, strstr(outcome.text, "when each thread has a CPU") && !strstr(outcome.text, "merge it"));
}

static void share_a_cpu(void)
{
    work(SHARE);
    see_runnable((struct runnable_sums){LOOKS, 2 * SHARE, .ready_ns = SHARE, .shared_ns = 2 * SHARE});
}

WATCHED_WASTE(two_threads_on_each_cpu, PROBLEM_SHARED_CPU, share_a_cpu)

static void share_what_others_leave(void)
{
    run_wasting(share_a_cpu);
    see_totals((struct watch_totals){LOOKS, .observed_ns = SECOND, .other_jobs_ns = run.threads * SECOND / 2});
}

SCENARIO(threads_that_other_jobs_push_together, PROBLEM_CPUS_TAKEN, wasted_share, .program = share_what_others_leave,
         .set_up = switch_on_sampling)

/* The twin touches its memory once, which is no finding. */
static void touch_and_free(void)
{
    int rounds = run.is_repaired ? 1 : REFAULTS;
    machine.faulted_bytes = (uint64_t)rounds * PEAK_BYTES;
    spend(SAMPLES / REFAULTS, SAMPLE_RUNNING, NULL);
    spend(rounds * 8, SAMPLE_PAGE_FAULT, NULL);
    spend(rounds * 2, SAMPLE_SYSTEM_CALL, "munmap");
}

static void scratch_arrays(void)
{
    parallel(CULPRIT, run.threads, touch_and_free);
}

static double all_but_the_first_round(double threads)
{
    (void)threads;
    return (REFAULTS - 1) * 10 * PERIOD;
}

SCENARIO(scratch_arrays_that_are_freed_each_step, PROBLEM_REFAULTED_MEMORY, all_but_the_first_round,
         .program = scratch_arrays, .set_up = switch_on_sampling)

/* The kernel counts a huge page as one fault, but the keeper has seen memory grow. A thread also sleeps in a fault
 * while another changes the address space. */
static void touch_huge_pages(void)
{
    int rounds = run.is_repaired ? 1 : REFAULTS;
    spend(SAMPLES / REFAULTS, SAMPLE_RUNNING, NULL);
    spend(rounds * 4, SAMPLE_PAGE_FAULT, NULL);
    spend(rounds * 2, SAMPLE_SYSTEM_CALL, "munmap");
    work(rounds * 4 * PERIOD);
    see_blocked(BLOCKED_BY_PAGE, (const void *)spend, LOOKS, rounds * 4 * PERIOD);
}

static void huge_scratch_arrays(void)
{
    const uint64_t peak_bytes = (uint64_t)run.threads << 30;
    machine.peak_bytes = peak_bytes;
    parallel(CULPRIT, run.threads, touch_huge_pages);
    see_totals((struct watch_totals){LOOKS, .faulted_bytes = (run.is_repaired ? 1 : REFAULTS) * peak_bytes,
                                     .peak_bytes = peak_bytes});
}

TEST(huge_pages_and_sleep_in_faults_count_as_allocation)
{
    struct outcome outcome =
        outcome_of((struct run){.program = huge_scratch_arrays, .set_up = switch_on_sampling, .threads = 2});
    EXPECT(&outcome, outcome.finding_count == 1 && outcome.findings[0].problem == PROBLEM_REFAULTED_MEMORY);
    EXPECT_NEAR(&outcome, outcome.findings[0].gain, all_but_the_first_round(2), rounding_error(outcome.wall));
}

static void lose_one_cpu_briefly(void)
{
    spend(SAMPLES / 5, SAMPLE_RUNNING, NULL);
    spend(thread_number() == 0 ? SAMPLES / 20 : 0, SAMPLE_WITHOUT_CPU, NULL);
}

static void run_with_a_brief_absence(void)
{
    parallel(CULPRIT, run.threads, lose_one_cpu_briefly);
}

TEST(a_thread_that_lost_its_cpu_is_no_imbalance)
{
    struct outcome outcome =
        outcome_of((struct run){.program = run_with_a_brief_absence, .set_up = switch_on_sampling, .threads = 2});
    EXPECT(&outcome, outcome.is_healthy);
}

static void draw_without_a_lock(void)
{
    spend(SAMPLES, SAMPLE_RUNNING, "drand48");
}

static void run_drawing(void)
{
    run_wasting(draw_without_a_lock);
}

TEST(a_generator_without_a_lock_is_contended_only_in_a_team)
{
    for (int threads = 1; threads <= 2; threads++) {
        struct outcome outcome =
            outcome_of((struct run){.program = run_drawing, .set_up = switch_on_sampling, .threads = threads});
        EXPECT(&outcome,
               (outcome.finding_count && outcome.findings[0].problem == PROBLEM_CONTENDED_WORD) == (threads > 1));
    }
}

static void lock_alone(void)
{
    spend(SAMPLES, SAMPLE_RUNNING, "pthread_mutex_lock");
}

static void run_lock_alone(void)
{
    run_wasting(lock_alone);
}

TEST(a_lock_that_never_enters_the_kernel_is_not_contended)
{
    struct outcome outcome =
        outcome_of((struct run){.program = run_lock_alone, .set_up = switch_on_sampling, .threads = 2});
    EXPECT(&outcome, outcome.is_healthy && !outcome.finding_count);
}

static void seldom_meet(void)
{
    spend(SAMPLES, SAMPLE_RUNNING, "pthread_mutex_lock");
    spend(SAMPLES / 20, SAMPLE_SYSTEM_CALL, "pthread_mutex_lock");
    spend(SAMPLES, SAMPLE_RUNNING, "pthread_spin_lock");
}

static void run_seldom_meeting(void)
{
    run_wasting(seldom_meet);
}

TEST(locks_that_are_nearly_always_free_are_not_contended)
{
    struct outcome outcome =
        outcome_of((struct run){.program = run_seldom_meeting, .set_up = switch_on_sampling, .threads = 2});
    EXPECT(&outcome, outcome.is_healthy && !outcome.finding_count);
}

static void only_sleep(void)
{
    sound_region(CULPRIT, SHARE);
}

TEST(a_program_that_only_sleeps_is_not_healthy_and_is_promised_no_gain)
{
    struct outcome outcome =
        outcome_of((struct run){.program = only_sleep, .set_up = switch_on_sampling, .threads = 2});
    EXPECT(&outcome, !outcome.is_healthy && outcome.efficiency < 0.01 && outcome.finding_count == 1);
    EXPECT(&outcome, outcome.findings[0].problem == PROBLEM_BLOCKED && outcome.findings[0].gain == 0);
}

static void with_a_pool_of_its_own(void)
{
    switch_on_sampling();
    machine.cpu_time = 4 * SHARE;
}

TEST(waiting_for_threads_that_were_not_sampled_is_not_called_blocked)
{
    struct outcome outcome =
        outcome_of((struct run){.program = only_sleep, .set_up = with_a_pool_of_its_own, .threads = 2});
    EXPECT(&outcome, !outcome.finding_count);
}

static void set_up_and_free_alone(void)
{
    parallel(TEAM, run.threads, lock_alone);
    spend(SAMPLES, SAMPLE_PAGE_FAULT, NULL);
    parallel(CULPRIT, run.threads, lock_alone);
    spend(SAMPLES, SAMPLE_SYSTEM_CALL, "munmap");
}

TEST(threads_can_share_the_first_touch_of_memory_but_not_its_release)
{
    struct outcome outcome =
        outcome_of((struct run){.program = set_up_and_free_alone, .set_up = switch_on_sampling, .threads = 2});
    EXPECT(&outcome, outcome.finding_count == 1 && outcome.findings[0].problem == PROBLEM_SERIAL_BEFORE);
    EXPECT(&outcome, strstr(outcome.text, "first writes each array"));
}
