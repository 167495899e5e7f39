/* Findings whose gain only timer samples can tell. */
#include "tests/unit/scenarios/simulator/sites.h"
#include "tests/unit/scenarios/snapshots.h"

#include <glib.h>
#include <glib/gstdio.h>
#include <utime.h>

#define SOURCE "/proc/self/cwd/scenario.c"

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

static void first_thread_is_faster(void)
{
    work(thread_number() ? 2 * COPY : COPY);
}

static void copy_before_uneven_steps(void)
{
    sound_region(SOUND_TEAM, MS);
    for (int step = 0; step < STEPS; step++) {
        work(COPY);
        sample_at_culprit(STEPS_OF_SAMPLE * COPY, step % STEPS_OF_SAMPLE == 0);
        parallel(TEAM, run.threads, first_thread_is_faster);
    }
}

/* With a source that has this loop at TEAM, and a copy at CULPRIT. */
static struct outcome outcome_with_loop(const char *loop)
{
    g_autofree char *home = g_get_current_dir(), *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *gap = g_strnfill(CULPRIT - TEAM - 1, '\n');
    g_autofree char *text = g_strdup_printf("\n#pragma omp parallel for\n%s%sold[i] = u[i];\n", loop, gap);
    CU_ASSERT_FATAL(folder && g_chdir(folder) == 0 && g_file_set_contents("scenario.c", text, -1, NULL));
    utime("scenario.c", &(struct utimbuf){0});
    struct outcome outcome = sampled_outcome(copy_before_uneven_steps, switch_on_sampling);
    CU_ASSERT(g_remove("scenario.c") == 0 && g_chdir(home) == 0 && g_rmdir(folder) == 0);
    return outcome;
}

TEST(the_wait_for_copied_data_counts_for_the_copy_if_the_iterations_look_equal)
{
    struct outcome even = outcome_with_loop("for (i = 0; i < n; i++) for (j = 0; j < n; j++) u[j] = old[j];");
    EXPECT(&even, even.finding_count == 1 && even.findings[0].problem == PROBLEM_SERIAL_BEFORE);
    EXPECT_NEAR(&even, even.findings[0].gain, STEPS * COPY, 2 * MS);
    struct outcome triangular = outcome_with_loop("for (i = 0; i < n; i++) for (j = 0; j < i; j++) u[j] = old[j];");
    EXPECT(&triangular, triangular.finding_count == 2);
    struct outcome unrelated = outcome_with_loop("for (i = 0; i < n; i++) for (j = 0; j < n; j++) v[j] = w[j];");
    EXPECT(&unrelated, unrelated.finding_count == 2);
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
    struct program_site *site = site_at(line, "type=atomic*directive=atomic*file=%s*elines=%d", SOURCE, line);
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
#line 20 SOURCE
static void code_at_culprit(void) { __asm__ volatile(".fill 64, 1, 0"); }
