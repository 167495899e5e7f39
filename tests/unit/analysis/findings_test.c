#include "tests/unit/analysis/sketch.h"

static const struct finding *first_of(const struct model *model)
{
    static const struct finding none = {.problem = PROBLEM_COUNT, .title = "", .evidence = "", .advice = ""};
    return model->findings->len ? model->findings->pdata[0] : &none;
}

/* A team of two on line 1, for one second, around a loop on line 2 whose late thread worked for all of it. */
static struct sketch *loop_sketch(const char *clauses, const double *work_s)
{
    struct sketch *sketch = sketch_new(2, 1, 0);
    uint32_t team = sketch_team(sketch, sketch_region(sketch, 1, ""), 1, NULL, NULL, 1);
    uint32_t loop = sketch_construct(sketch, team, KIND_LOOP, sketch_region(sketch, 2, clauses), 10, work_s,
                                     EACH(1 - work_s[0], 1 - work_s[1]));
    sketch_cause(sketch, loop, STORED_NONE, work_s[0] + work_s[1], 1);
    sketch_cause(sketch, loop, loop, work_s[0] + work_s[1], 1);
    return sketch;
}

TEST(imbalance_gains_the_mean_wait)
{
    struct model *model = sketch_model(loop_sketch("directive=for*", EACH(0.4, 1)));
    CU_ASSERT_EQUAL(model->findings->len, 1);
    ASSERT_NEAR(gain_of(model, "imbalance", 2), 0.3);
    CU_ASSERT_PTR_NOT_NULL(strstr(first_of(model)->evidence, "Thread 1 worked 1.00 s"));
    CU_ASSERT_NOT_EQUAL(model->verdict.kind, VERDICT_HEALTHY);
    model_free(model);
}

TEST(a_slow_thread_that_rotates_is_found)
{
    struct model *model = sketch_model(loop_sketch("directive=for*", EACH(0.6, 0.6)));
    ASSERT_NEAR(gain_of(model, "imbalance", 2), 0.4);
    CU_ASSERT_PTR_NOT_NULL(strstr(first_of(model)->evidence, "changes from pass to pass"));
    model_free(model);
}

TEST(a_balanced_loop_is_healthy)
{
    struct model *model = sketch_model(loop_sketch("", EACH(0.999, 1)));
    CU_ASSERT_EQUAL(model->findings->len, 0);
    CU_ASSERT_EQUAL(model->verdict.kind, VERDICT_HEALTHY);
    model_free(model);
}

TEST(a_barrier_blames_each_thing_that_made_the_last_thread_late)
{
    struct sketch *sketch = sketch_new(2, 1, 0);
    uint32_t team = sketch_team(sketch, sketch_region(sketch, 1, ""), 1, EACH(0.1, 0), NULL, 1);
    uint32_t loop = sketch_construct(sketch, team, KIND_LOOP, sketch_region(sketch, 2, ""), 1, EACH(0.5, 0.3), NULL);
    uint32_t master = sketch_construct(sketch, team, KIND_MASTER, sketch_region(sketch, 3, ""), 1, EACH(0.4, 0), NULL);
    uint32_t barrier =
        sketch_construct(sketch, team, KIND_BARRIER, sketch_region(sketch, 4, ""), 1, NULL, EACH(0, 0.7));
    sketch_cause(sketch, barrier, STORED_NONE, 1.3, 1);
    sketch_cause(sketch, barrier, loop, 0.8, 0.5);
    sketch_cause(sketch, barrier, master, 0.4, 0.4);
    struct model *model = sketch_model(sketch);
    ASSERT_NEAR(gain_of(model, "serial", 3), 0.2);
    ASSERT_NEAR(gain_of(model, "imbalance", 2), 0.1);
    ASSERT_NEAR(gain_of(model, "imbalance", 4), 0.05);
    CU_ASSERT_EQUAL(first_of(model)->gain_s, gain_of(model, "serial", 3));
    model_free(model);
}

TEST(a_single_block_does_not_answer_for_its_library_calls)
{
    struct sketch *sketch = sketch_new(2, 1, 0);
    uint32_t team = sketch_team(sketch, sketch_region(sketch, 1, ""), 1, NULL, NULL, 1);
    uint32_t single =
        sketch_construct(sketch, team, KIND_SINGLE, sketch_region(sketch, 2, ""), 1, EACH(0.4, 0), EACH(0, 1));
    sketch_construct(sketch, single, KIND_BLAS, sketch_region(sketch, 3, ""), 1, EACH(0.6, 0), NULL);
    sketch_cause(sketch, single, STORED_NONE, 1, 1);
    sketch_cause(sketch, single, single, 1, 1);
    struct model *model = sketch_model(sketch);
    ASSERT_NEAR(gain_of(model, "serial", 2), 0.2);
    model_free(model);
}

TEST(a_late_thread_that_waited_for_a_lock_blames_its_holder_once)
{
    struct sketch *sketch = sketch_new(2, 1, 0);
    uint32_t team = sketch_team(sketch, sketch_region(sketch, 1, ""), 1, NULL, EACH(0.5, 0), 1);
    uint32_t loop = sketch_construct(sketch, team, KIND_LOOP, sketch_region(sketch, 2, ""), 1, EACH(0, 0.5), NULL);
    uint32_t holder = sketch_region(sketch, 3, "");
    sketch_construct(sketch, loop, KIND_CRITICAL, holder, 1, EACH(0.5, 0), NULL);
    uint32_t waiter =
        sketch_construct(sketch, loop, KIND_CRITICAL, sketch_region(sketch, 4, ""), 1, NULL, EACH(0, 0.5));
    sketch_holder(sketch, waiter + 1, holder, 0.5);
    sketch_cause(sketch, team, STORED_NONE, 1.5, 1);
    sketch_cause(sketch, team, loop, 1.5, 1);
    sketch_cause(sketch, team, waiter, 0.5, 0.5);
    struct model *model = sketch_model(sketch);
    CU_ASSERT_EQUAL(model->findings->len, 1);
    ASSERT_NEAR(gain_of(model, "contention", 3), 0.5);
    CU_ASSERT_PTR_NOT_NULL(strstr(first_of(model)->evidence, "a.c:4"));
    model_free(model);
}

static bool blames_a_holder(uint64_t visits, double traced_s)
{
    struct sketch *sketch = sketch_new(2, 1, 0);
    uint32_t team = sketch_team(sketch, sketch_region(sketch, 1, ""), 1, EACH(0.8, 0.8), NULL, 1);
    uint32_t region = sketch_region(sketch, 2, "");
    sketch_holder(sketch, sketch_construct(sketch, team, KIND_LOCK, region, visits, NULL, EACH(0.2, 0.2)), region,
                  traced_s);
    struct model *model = sketch_model(sketch);
    bool blames = strstr(finding_of(model, PROBLEM_CONTENDED_LOCK)->evidence, "another thread held it");
    model_free(model);
    return blames;
}

TEST(short_waits_do_not_show_that_a_lock_was_held)
{
    CU_ASSERT(!blames_a_holder(1000000, 0.01));
    CU_ASSERT(blames_a_holder(1000000, 0.3));
    CU_ASSERT(blames_a_holder(1000, 0.01));
}

static struct model *task_model(uint64_t tasks, const double *task_s)
{
    struct sketch *sketch = sketch_new(2, 1, 0);
    uint32_t team = sketch_team(sketch, sketch_region(sketch, 1, ""), 1, NULL, EACH(1 - task_s[0], 1 - task_s[1]), 1);
    sketch_construct(sketch, team, KIND_TASK, sketch_region(sketch, 2, ""), tasks, task_s, NULL);
    return sketch_model(sketch);
}

TEST(tasks_run_in_a_barrier_are_work)
{
    struct model *model = task_model(50, EACH(1, 1));
    CU_ASSERT_EQUAL(model->findings->len, 0);
    ASSERT_NEAR(model->efficiencies[0].value, 1);
    model_free(model);
}

TEST(waiting_beside_tasks_is_blamed_on_their_size)
{
    struct model *few = task_model(1, EACH(1, 0.2)), *tiny = task_model(100000, EACH(0.01, 0.01));
    ASSERT_NEAR(gain_of(few, "imbalance", 2), 0.4);
    CU_ASSERT_DOUBLE_EQUAL(gain_of(tiny, "granularity", 2), 1, 0.02);
    model_free(few);
    model_free(tiny);
}

TEST(tiny_regions_gain_their_fork_and_join_without_our_overhead)
{
    struct sketch *sketch = sketch_new(2, 1, 0);
    uint32_t team = sketch_team(sketch, sketch_region(sketch, 1, ""), 1000000, EACH(0.1, 0.1), EACH(0.5, 0.5), 1);
    for (uint32_t i = team; i < team + 2; i++) {
        sketch->nodes[i].fork_s = 0.4;
        sketch->nodes[i].overhead_s = 0.3;
    }
    struct model *model = sketch_model(sketch);
    ASSERT_NEAR(gain_of(model, "granularity", 1), 0.7);
    ASSERT_NEAR(model->overhead_s, 0.3);
    ASSERT_NEAR(model->seconds[METRIC_OVERHEAD], 0.6);
    model_free(model);
}

TEST(a_thread_that_got_no_cpu_to_start_on_is_not_imbalance)
{
    struct sketch *sketch = sketch_new(2, 1, 0);
    uint32_t team = sketch_team(sketch, sketch_region(sketch, 1, ""), 10, EACH(0.5, 0.5), EACH(0.5, 0), 1);
    sketch->nodes[team + 1].fork_s = 0.5;
    sketch_cause(sketch, team, STORED_NONE, 1, 0.5);
    struct model *model = sketch_model(sketch);
    CU_ASSERT_EQUAL(model->findings->len, 0);
    CU_ASSERT_EQUAL(model->warnings->len, 1);
    model_free(model);
}

static struct sketch *serial_sketch(void)
{
    struct sketch *sketch = sketch_new(4, 1, 0.6);
    uint32_t team = sketch_team(sketch, sketch_region(sketch, 1, ""), 1, EACH(0.4, 0.4, 0.4, 0.4), NULL, 0.4);
    sketch->nodes[team].serial_s = 0.6;
    return sketch;
}

TEST(serial_code_gains_what_the_team_could_share)
{
    struct model *model = sketch_model(serial_sketch());
    ASSERT_NEAR(gain_of(model, "serial", 1), 0.45);
    ASSERT_NEAR(model->seconds[METRIC_IDLE_SERIAL], 1.8);
    model_free(model);
}

TEST(threads_on_one_cpu_gain_what_the_machine_has)
{
    struct sketch *sketch = serial_sketch();
    sketch_fact(sketch, "cpus_online", "8");
    sketch->threads[0].cpus[0] = 1;
    struct model *model = sketch_model(sketch);
    ASSERT_NEAR(gain_of(model, "oversubscription", 1), 0.3);
    CU_ASSERT_STRING_EQUAL(first_of(model)->title, "Threads confined to 1 CPU");
    model_free(model);
}

TEST(too_many_threads_take_their_gain_from_the_waiting)
{
    struct sketch *sketch = loop_sketch("", EACH(0.4, 1));
    sketch_fact(sketch, "cpus_online", "8");
    sketch_fact(sketch, "cpu_quota", "1.00");
    struct model *model = sketch_model(sketch);
    CU_ASSERT(gain_of(model, "oversubscription", 1) > 0);
    ASSERT_NEAR(gain_of(model, "oversubscription", 1) + gain_of(model, "imbalance", 2), 0.3);
    model_free(model);
}

TEST(two_runtimes_are_never_healthy)
{
    struct sketch *sketch = loop_sketch("", EACH(1, 1));
    sketch_fact(sketch, "openmp_runtime", "/lib/libgomp.so.1");
    sketch_fact(sketch, "openmp_runtime", "/lib/libomp.so.5");
    struct model *model = sketch_model(sketch);
    CU_ASSERT_EQUAL(first_of(model)->problem, PROBLEM_TWO_RUNTIMES);
    CU_ASSERT_NOT_EQUAL(model->verdict.kind, VERDICT_HEALTHY);
    model_free(model);
}

TEST(gains_are_a_mean_over_ranks_and_a_sum_over_runs)
{
    static const char *const ranks[] = {"2", "0", "1", "2", "0", "1"};
    struct model *model = model_new("job");
    for (size_t i = 0; i < G_N_ELEMENTS(ranks); i++) {
        g_autofree struct sketch *sketch = loop_sketch("", EACH(0.4, 1));
        sketch->stored.run = i / 3;
        sketch_fact(sketch, "rank", ranks[i]);
        sketch_fact(sketch, "ranks", "5");
        model_add(model, &sketch->stored);
    }
    model_finish(model);
    ASSERT_NEAR(gain_of(model, "imbalance", 2), 0.6);
    ASSERT_NEAR(model->wall_s, 2);
    CU_ASSERT_EQUAL(model->run_count, 2);
    CU_ASSERT_EQUAL(model_thread_index(model, 2, 1), 5);
    CU_ASSERT(model->warnings->len == 1 && strstr(model->warnings->pdata[0], "ranks 3-4 of 5"));
    model_free(model);
}

TEST(jitter_between_equal_threads_gets_no_finding)
{
    struct model *model = sketch_model(loop_sketch("directive=for*", EACH(0.9, 0.9)));
    CU_ASSERT_EQUAL(model->findings->len, 0);
    model_free(model);
    model = sketch_model(loop_sketch("directive=for*", EACH(0.8, 1)));
    ASSERT_NEAR(gain_of(model, "imbalance", 2), 0.1);
    model_free(model);
}
