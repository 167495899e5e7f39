#include "measure/analysis/model/module.h"
#include "measure/analysis/openmp/loop_header.h"
#include "measure/analysis/openmp/loop_work.h"
#include "measure/analysis/openmp/schedule.h"
#include "tests/unit/analysis/sketch.h"

#include <math.h>

struct timed_loop {
    const char *clauses;
    uint64_t passes, trips;
    double work_s[2]; /* of each thread, in a second of passes that the slower one fills */
};

static struct sketch *loop_sketch(struct timed_loop loop)
{
    struct sketch *sketch = sketch_new(2, 1, 0);
    uint32_t team = sketch_team(sketch, sketch_region(sketch, 1, ""), 1, NULL, NULL, 1);
    uint32_t node = sketch_construct(sketch, team, KIND_LOOP, sketch_region(sketch, 2, loop.clauses), loop.passes,
                                     loop.work_s, EACH(1 - loop.work_s[0], 1 - loop.work_s[1]));
    sketch->nodes[node].trips = loop.trips * loop.passes;
    sketch_cause(sketch, node, STORED_NONE, loop.work_s[0] + loop.work_s[1], 1);
    sketch_cause(sketch, node, node, loop.work_s[0] + loop.work_s[1], 1);
    sketch_fact(sketch, FACT_OPENMP_RUNTIME, "/lib/libgomp.so.1");
    return sketch;
}

static void check_advice(struct timed_loop loop, const char *start)
{
    struct model *model = sketch_model(loop_sketch(loop));
    const char *advice = finding_of(model, PROBLEM_UNBALANCED)->advice;
    if (!g_str_has_prefix(advice, start)) {
        printf("\n%s: %s\n", loop.clauses, advice);
        CU_FAIL("the advice does not fit");
    }
    model_free(model);
}

TEST(advice_fits_the_schedule)
{
    static const char *const cases[][2] = {
        {"directive=for*", "Add schedule(dynamic, 8)"},
        {"directive=for*schedule=static*", "Change to schedule(dynamic, 8)"},
        {"directive=for*schedule=static, dynamic_size*", "Change to schedule(dynamic, 8)"},
        {"directive=for*schedule=dynamic*", "It already hands out one"},
        {"directive=DO*schedule=MONOTONIC: DYNAMIC , 1*", "It already hands out one"},
        {"directive=for*schedule=dynamic, 10*", "It already hands out small chunks"},
        {"directive=for*schedule=dynamic,50000*", "Change to schedule(dynamic, 8)"},
        {"directive=for*schedule=dynamic, size*", "Its chunk size is not known"},
        {"directive=for*schedule=guided*", "Change to schedule(dynamic, 8)"},
        {"directive=for*schedule=runtime*", "Change to schedule(dynamic, 8)"},
        {"schedule=dynamic*", "Its chunk size is not known"},
        {"directive=for ordered*", "Even out the work"},
        {"directive=for nowait*hasNowait=1*", "Even out the work"},
        {"", "If that is a loop with a static schedule"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        check_advice((struct timed_loop){cases[i][0], 10, 100000, {0.4, 1}}, cases[i][1]);
    }
}

/* In each of 1,000 passes a thread has 64 chunks of 10.9 us. They cost 0.3 us each, end half a chunk apart, and leave a
 * 64th of the wait of 300 us. */
TEST(static_chunks_do_not_save_all_of_the_wait)
{
    struct model *model = sketch_model(loop_sketch((struct timed_loop){"directive=for*", 1000, 131072, {0.4, 1}}));
    CU_ASSERT_DOUBLE_EQUAL(finding_of(model, PROBLEM_UNBALANCED)->gain_s, 0.3 - (19.2 + 5.46 + 4.69) * 1e-3, 1e-4);
    model_free(model);
}

TEST(advice_fits_the_iterations)
{
    check_advice((struct timed_loop){"directive=for*", 1000, 200000, {0.4, 1}}, "Add schedule(static, 2048)");
    check_advice((struct timed_loop){"directive=for*", 1000, 200000, {0.6, 0.6}}, "Add schedule(dynamic, 2048)");
    check_advice((struct timed_loop){"directive=for*", 10, 200, {0.4, 1}}, "Add schedule(dynamic, 1)");
    check_advice((struct timed_loop){"directive=for*", 10, 3, {0.5, 1}}, "No schedule can share");
    check_advice((struct timed_loop){"directive=for*", 10, 2, {0.4, 1}}, "Each thread has one iteration");
    check_advice((struct timed_loop){"directive=for*", 200000, 1000, {0.4, 1}}, "A pass is too short");
    check_advice((struct timed_loop){"directive=for*", 10, 0, {0.4, 1}}, "Add schedule(dynamic, 1 + n / 64)");
}

static void check_few_iterations(struct timed_loop loop, const char *wanted, bool has_blocks)
{
    struct model *model = sketch_model(loop_sketch(loop));
    const struct finding *finding = finding_of(model, PROBLEM_UNBALANCED);
    if (!strstr(finding->advice, wanted) || has_blocks != (finding_figure(finding, "blocks") != NULL)) {
        printf("\n%s: %s\n", loop.clauses, finding->advice);
        CU_FAIL("the advice does not fit");
    }
    CU_ASSERT_EQUAL(finding->edits->len, 0);
    model_free(model);
}

TEST(few_iterations_are_cut_into_blocks_with_a_schedule_that_is_no_slower)
{
    const char *plain = "directive=for*", *dynamic = "directive=for*schedule=dynamic*";
    check_few_iterations((struct timed_loop){plain, 1000, 3, {1, 0.5}}, "collapse(2) schedule(static)", true);
    check_few_iterations((struct timed_loop){plain, 1000, 3, {1, 0.1}}, "collapse(2) schedule(static)", true);
    check_few_iterations((struct timed_loop){plain, 1000, 1, {1, 0}}, "collapse(2) schedule(static)", true);
    check_few_iterations((struct timed_loop){plain, 10, 3, {0.5, 1}}, "collapse(2) schedule(dynamic)", true);
    check_few_iterations((struct timed_loop){dynamic, 10, 3, {1, 0.5}}, "collapse(2) schedule(dynamic)", true);
    check_few_iterations((struct timed_loop){"directive=for collapse(2)*", 10, 3, {1, 0.5}},
                         "parts that neither use each other's results", true);
}

TEST(few_iterations_are_not_cut_where_that_could_do_harm)
{
    const char *plain = "directive=for*";
    check_few_iterations((struct timed_loop){plain, 1000, 3, {0.5, 1}}, "differ in cost", false);
    check_few_iterations((struct timed_loop){plain, 1000, 3, {1, 0.8}}, "differ in cost", false);
    check_few_iterations((struct timed_loop){plain, 150000, 3, {1, 0.5}}, "too short", false);
    check_few_iterations((struct timed_loop){"directive=for ordered*", 10, 3, {1, 0.5}}, "not safe", false);
    check_few_iterations((struct timed_loop){"directive=for nowait*hasNowait=1*", 10, 3, {1, 0.5}}, "not safe", false);
}

TEST(the_schedule_of_the_launch_is_not_advised_again)
{
    struct sketch *sketch = loop_sketch((struct timed_loop){"directive=for*schedule=runtime*", 10, 200, {0.4, 1}});
    sketch_fact(sketch, FACT_ENVIRONMENT, "OMP_SCHEDULE=DYNAMIC,1");
    struct model *model = sketch_model(sketch);
    CU_ASSERT(g_str_has_prefix(finding_of(model, PROBLEM_UNBALANCED)->advice, "It already"));
    model_free(model);
}

/* Each thread fetches 9.8 chunks of 0.1 us in a pass, and the last ones end 1.5 us apart. */
TEST(the_cost_of_chunks_is_taken_from_the_gain)
{
    struct model *model = sketch_model(loop_sketch((struct timed_loop){"directive=for*", 20000, 5000, {0.6, 0.6}}));
    ASSERT_NEAR(gain_of(model, "imbalance", 2), 0.4 - 20000 * (0.98e-6 + 1.53e-6));
    model_free(model);
}

TEST(a_stall_in_one_pass_is_jitter)
{
    for (int is_stalled = 0; is_stalled < 2; is_stalled++) {
        struct sketch *sketch = sketch_new(2, 0.05, 0);
        uint32_t team = sketch_team(sketch, sketch_region(sketch, 1, ""), 1, NULL, NULL, 0.05);
        uint32_t node = sketch_construct(sketch, team, KIND_LOOP, sketch_region(sketch, 2, "directive=for*"), 100,
                                         EACH(0.04, 0.05), EACH(0.01, 0));
        sketch->nodes[node + 1].longest_s = is_stalled ? 0.0104 : 0.0005;
        sketch_cause(sketch, node, STORED_NONE, 0.09, 0.05);
        sketch_cause(sketch, node, node, 0.09, 0.05);
        struct model *model = sketch_model(sketch);
        CU_ASSERT_EQUAL(model->findings->len, !is_stalled);
        model_free(model);
    }
}

TEST(any_advised_chunk_is_cheap_and_leaves_several_for_each_thread)
{
    uint64_t seed = 1;
    for (int round = 0; round < 10000; round++) {
        double trips = ceil(exp2(unit_random(&seed, 300) / 10.0)), threads = 2 + unit_random(&seed, 255);
        double iteration_s = 1e-9 * exp2(unit_random(&seed, 250) / 10.0), cost_s = 5e-8 * threads;
        double size = (double)advised_chunk_size(trips, threads, iteration_s, cost_s);
        CU_ASSERT(size == 0 || cost_s <= 0.0501 * size * iteration_s);
        CU_ASSERT(size <= 1 || 4 * threads * size <= trips);
        CU_ASSERT(size > 0 || trips * iteration_s < 2 * 4 * threads * cost_s / 0.05);
    }
}

static void check_header(bool is_fortran, const char *loop, const char *size, enum inner_loop inner)
{
    g_autofree char *text = g_strconcat(is_fortran ? "!$omp do\n" : "#pragma omp for\n", loop, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    struct source source = {.lines = lines, .line_count = g_strv_length(lines), .is_fortran = is_fortran};
    g_auto(LoopHeader) header = loop_header_read(&source, 1);
    if (g_strcmp0(header.size, size) != 0 || header.inner != inner) {
        printf("\n%s: %s, %d\n", loop, header.size ? header.size : "no size", header.inner);
        CU_FAIL("the header is misread");
    }
}

TEST(a_bound_is_repeated_only_if_it_has_no_effects)
{
    check_header(false, "for (std::size_t i = 0;\r\n i < v.size(); ++i) f();", "v.size()", INNER_LOOP_NONE);
    check_header(false, "for (i = lo + 1; i <= g->n[2]; i += 1) f();", "g->n[2] - (lo + 1)", INNER_LOOP_NONE);
    check_header(false, "for (int i = 0; i < next(); i++) f();", NULL, INNER_LOOP_NONE);
    check_header(false, "for (int i = 0; i < n++; i++) f();", NULL, INNER_LOOP_NONE);
    check_header(false, "for (int i = 0; i < (a ? b : c); i++) f();", NULL, INNER_LOOP_NONE);
    check_header(false, "for (int i = n; i > 0; i--) f();", NULL, INNER_LOOP_UNKNOWN);
    check_header(false, "for (i = 0; i < n; i++) {\nfor (j = 0; j < m; j++) f();\n}", "n", INNER_LOOP_COLLAPSIBLE);
    check_header(false, "for (i = 0; i < n; i++)\nfor (j = i; j < m; j++) f();", "n", INNER_LOOP_NONE);
    check_header(true, "! a\nDO i = 1, size(a, 2) ! b\r\ndo j = 1, m\nend do\nend do", "size(a, 2)",
                 INNER_LOOP_COLLAPSIBLE);
    check_header(true, "      DO 10 I = J, G%N\n   10 CONTINUE", "G%N - J", INNER_LOOP_NONE);
    check_header(true, "do i = 1, next(k)\nend do", NULL, INNER_LOOP_NONE);
    check_header(true, "do i = 1, n, 2\nend do", NULL, INNER_LOOP_UNKNOWN);
}

static bool has_several_loops(bool is_fortran, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    struct source source = {.lines = lines, .line_count = g_strv_length(lines), .is_fortran = is_fortran};
    g_auto(LoopHeader) header = loop_header_read(&source, 1);
    return header.has_several_loops;
}

TEST(a_loop_inside_the_inner_loop_is_seen)
{
    CU_ASSERT(has_several_loops(false, "#pragma omp for\nfor (i = 0; i < n; i++)\nfor (;;)\nwhile (f()) g();"));
    CU_ASSERT(
        !has_several_loops(false, "#pragma omp for\nfor (i = 0; i < n; i++)\nfor (;;) wait_for();\nfor (;;) f();"));
    CU_ASSERT(has_several_loops(true, "!$omp do\ndo i = 1, n\ndo j = 1, m\nx: DO k = 1, 3\nend do x\nend do\nend do"));
    CU_ASSERT(!has_several_loops(true, "!$omp do\ndo i = 1, n\ndo j = 1, m\ndot = 1\nend do\nend do"));
}

static bool is_rectangular(bool is_fortran, const char *text, uint64_t depth)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    struct source source = {.lines = lines, .line_count = g_strv_length(lines), .is_fortran = is_fortran};
    return loop_nest_is_rectangular(&source, 1, depth);
}

TEST(only_the_collapsed_loops_must_be_rectangular)
{
    const char *c =
        "#pragma omp for\nfor (int i = n; i; i--)\nfor (j = 0; j < in; j++)\nfor (k = 0; k < i; k += 2) f();";
    const char *fortran = "!$omp do\ndo i = 1, n\ndo j = 1, in\ndo k = 1, &\n I\nend do\nend do\nend do";
    CU_ASSERT(is_rectangular(false, c, 2) && !is_rectangular(false, c, 3));
    CU_ASSERT(is_rectangular(true, fortran, 2) && !is_rectangular(true, fortran, 3));
}

static bool follows_rows(const char *loop)
{
    g_autofree char *text = g_strconcat("for (int row = 0; row < m; row++)\n#pragma omp parallel for\n", loop, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_auto(LoopHeader) header =
        loop_header_read(&(struct source){.lines = lines, .line_count = g_strv_length(lines)}, 2);
    return header.follows_outer_loop;
}

TEST(a_loop_over_one_row_follows_the_loop_over_the_rows)
{
    CU_ASSERT(follows_rows("for (int i = 0; i < n; i++) a[row][i] = 0;"));
    CU_ASSERT(follows_rows("for (int i = row * n; i < (row + 1) * n; i++) a[i] = 0;"));
    CU_ASSERT(!follows_rows("for (int i = row + 1; i < n; i++) a[i] += 1;"));
}

TEST(no_schedule_is_advised_for_a_loop_that_loses_more_in_a_queue)
{
    extern const struct analysis_module conflicts_module;
    for (int is_larger = 0; is_larger <= 1; is_larger++) {
        struct model *model = sketch_model(loop_sketch((struct timed_loop){"directive=for*", 10, 100000, {0.4, 1}}));
        const struct finding *imbalance = finding_of(model, PROBLEM_UNBALANCED);
        struct finding *calls = findings_add(model, PROBLEM_SYSTEM_CALLS, imbalance->region);
        calls->title = "I/O";
        calls->gain_s = imbalance->gain_s * (is_larger ? 2 : 0.5);
        conflicts_module.phases[PHASE_EXPLAIN](NULL, model);
        CU_ASSERT(g_str_has_prefix(imbalance->advice, is_larger ? "Repair \"I/O" : "Add schedule"));
        model_free(model);
    }
}

TEST(the_runtime_tells_a_schedule_that_a_macro_hides)
{
    char *lines[] = {"#pragma omp for schedule(SCHEDULE)", "#pragma omp for schedule(dynamic, 4)", NULL};
    const struct source source = {.lines = lines, .line_count = 2};
    const struct model model = {0};
    struct region loop = {.directive = "", .schedule = "dynamic", .line = 1};
    struct schedule schedule = schedule_in_effect(&model, &source, &loop);
    CU_ASSERT(schedule.kind == SCHEDULE_DYNAMIC && schedule.chunk == 0);
    loop.line = 2;
    CU_ASSERT_EQUAL(schedule_in_effect(&model, &source, &loop).chunk, 4);
}
