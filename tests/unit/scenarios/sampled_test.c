/* Findings whose gain only timer samples can tell. */
#include "tests/unit/scenarios/simulator/sites.h"
#include "tests/unit/scenarios/snapshots.h"

static void code_at_culprit(void);

enum { INSIDE_CODE = 32 };

static void sample_at_culprit(double length, int samples)
{
    for (int i = 0; i < samples; i++) {
        take_sample((const char *)code_at_culprit + INSIDE_CODE, (uint64_t)(length / samples));
    }
}

static struct outcome sampled_outcome(void (*program)(void), void (*set_up)(void))
{
    return outcome_of((struct run){.program = program, .set_up = set_up, .threads = 2});
}

enum { STEPS = 4000, STEPS_OF_SAMPLE = 200 };
#define COPY (16 * US)

static double fork_cost;

static void sample_and_pay_for_forks(void)
{
    switch_on_sampling();
    machine.fork = fork_cost;
}

static void copy_before_each_step(void)
{
    sound_region(SOUND_TEAM, MS);
    for (int step = 0; step < STEPS; step++) {
        work(COPY);
        sample_at_culprit(STEPS_OF_SAMPLE * COPY, step % STEPS_OF_SAMPLE == 0);
        sound_region(TEAM, 4 * COPY);
    }
}

TEST(short_serial_code_gains_what_a_barrier_leaves)
{
    fork_cost = 2 * US;
    struct outcome outcome = sampled_outcome(copy_before_each_step, sample_and_pay_for_forks);
    EXPECT(&outcome, outcome.finding_count > 0 && outcome.findings[0].problem == PROBLEM_SERIAL_BEFORE);
    EXPECT_NEAR(&outcome, outcome.findings[0].gain, STEPS * (COPY / 2 - fork_cost), 0.5 * MS);

    fork_cost = 12 * US;
    outcome = sampled_outcome(copy_before_each_step, sample_and_pay_for_forks);
    for (int i = 0; i < outcome.finding_count; i++) {
        EXPECT(&outcome, outcome.findings[i].problem != PROBLEM_SERIAL_BEFORE);
    }
}

/* Four threads take turns on each CPU, and compute for nine tenths of a turn. */
enum { TURNS = 4 };
#define TURN (32 * MS)

static void sample_and_take_turns(void)
{
    switch_on_sampling();
    machine.threads_at_once = run.threads;
    machine.time_slice = TURN;
}

static void compute_in_turn(void)
{
    work(0.9 * TURN);
    sample_at_culprit(0.9 * TURN, 8);
}

static void busy_crowd(void)
{
    parallel(TEAM, TURNS * run.threads, compute_in_turn);
}

TEST(waiting_for_a_thread_that_computes_on_the_same_cpu_is_not_lost)
{
    struct outcome outcome = sampled_outcome(busy_crowd, sample_and_take_turns);
    EXPECT(&outcome, outcome.finding_count == 1 && outcome.findings[0].problem == PROBLEM_TOO_MANY_THREADS);
    EXPECT_NEAR(&outcome, outcome.findings[0].gain, (TURNS - 1) * 0.1 * TURN, 0.5 * MS);
}

/* The first of two atomics waits for the cache line of both, and has three quarters of the loop's time. */
enum { UPDATES = 200000 };
#define FETCH (0.15 * US)

static void atomic_at(int line, double length)
{
    struct program_site *site = site_at(line, "type=atomic*directive=atomic*file=/scenario.c*elines=%d", line);
    pomp.Atomic_event(&site->handle, thread_number(), site->ctc);
    work(length);
}

static void update_two_fields(void)
{
    for (int i = 0; i < UPDATES; i++) {
        atomic_at(CULPRIT, FETCH);
        atomic_at(CULPRIT + 1, FETCH / 3);
    }
    sample_at_culprit(UPDATES * FETCH, 10);
}

static void updating_team(void)
{
    parallel(TEAM, run.threads, update_two_fields);
}

TEST(one_of_several_atomics_may_have_most_of_the_time)
{
    struct outcome outcome = sampled_outcome(updating_team, switch_on_sampling);
    EXPECT(&outcome, outcome.finding_count > 0 && outcome.findings[0].problem == PROBLEM_FREQUENT_ATOMIC);
    EXPECT(&outcome, outcome.findings[0].gain >= 0.99 * UPDATES * FETCH);
}

/* It is never run. Its line is CULPRIT. */
/* clang-format off */
#line 20 "/scenario.c"
static void code_at_culprit(void) { __asm__ volatile(".fill 64, 1, 0"); }
