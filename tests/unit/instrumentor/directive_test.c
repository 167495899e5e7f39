#include "opari-lite/directive/split.h"
#include "tests/unit/unit.h"

static void check_text(const char *found, const char *expected)
{
    if (g_strcmp0(found, expected) != 0) {
        g_printerr("found:    %s\nexpected: %s\n", found, expected);
        CU_FAIL("texts differ");
    }
}

/* NULL if it is not understood. */
static void check_parse(enum source_language language, const char *text, const char *expected)
{
    struct directive *directive = directive_parse(text, language);
    if (directive) {
        directive_respell(directive, NULL);
    }
    check_text(directive ? directive->text : NULL, expected);
    directive_free(directive);
}

static void check_split(const char *text, const char *expected)
{
    struct directive *directive = directive_parse(text, LANGUAGE_CXX);
    CU_ASSERT_FATAL(directive && split_is_possible(directive, (struct split_variables){0}));
    struct split_part parts[MOST_PARTS];
    int count = split_directive(directive, (struct split_variables){.condition = "c"}, parts);
    g_autoptr(GString) found = g_string_new(NULL);
    for (int i = 0; i < count; i++) {
        g_string_append_printf(found, "%s%s%s%s", i ? " / " : "", construct_spelling(parts[i].construct, LANGUAGE_CXX),
                               parts[i].simd ? " simd" : "", parts[i].clauses->str);
        g_string_free(parts[i].clauses, TRUE);
    }
    check_text(found->str, expected);
    directive_free(directive);
}

TEST(names_chain_only_where_openmp_combines_them)
{
    check_parse(LANGUAGE_C, " target  teams distribute parallel for simd", "target teams distribute parallel for simd");
    check_parse(LANGUAGE_C, "parallel for ordered , collapse (2)", "parallel for ordered collapse(2)");
    check_parse(LANGUAGE_C, "critical ( parallel ) hint(0)", "critical(parallel) hint(0)");
    check_parse(LANGUAGE_C, "taskgraph", NULL);
    check_parse(LANGUAGE_C, "workshare", NULL);
}

TEST(fortran_needs_no_blanks_and_no_case)
{
    check_parse(LANGUAGE_FORTRAN, "PARALLELDOORDEREDPRIVATE(I)", "parallel do ordered private(I)");
    check_parse(LANGUAGE_FORTRAN, "parallel default(none)", "parallel default(none)");
}

TEST(arguments_hide_their_brackets_and_quotes)
{
    check_parse(LANGUAGE_CXX, "for schedule(static, f(\")\\\"\", ')') + 1'0) nowait",
                "for schedule(static, f(\")\\\"\", ')') + 1'0) nowait");
    check_parse(LANGUAGE_C, "parallel if(a", NULL);
}

TEST(ordered_with_a_dependence_stands_alone)
{
    struct directive *directive = directive_parse("ordered depend(source)", LANGUAGE_C);
    CU_ASSERT_EQUAL(directive_association(directive), ASSOCIATION_NONE);
    directive_free(directive);
}

TEST(clauses_go_to_their_parts)
{
    check_split("parallel for private(t) firstprivate(a) if(n) schedule(auto) copyin(p)",
                "parallel firstprivate(a) if(n) copyin(p) / for private(t) schedule(auto)");
    check_split("parallel masked private(t) filter(1) reduction(+: s)",
                "parallel private(t) reduction(+: s) / masked filter(1)");
    check_split("parallel master taskloop shared(v) grainsize(2) if(taskloop: x)",
                "parallel shared(v) / master / taskloop shared(v) grainsize(2) if(taskloop: x)");
}

TEST(variables_written_back_are_shared_once)
{
    check_split("parallel for default(none) firstprivate(a) lastprivate(conditional: a, b) reduction(N::op: N::s)",
                "parallel default(none) shared(a) shared(b) shared(N::s) / "
                "for firstprivate(a) lastprivate(conditional: a, b) reduction(N::op: N::s)");
}

TEST(a_condition_for_two_parts_can_be_a_variable)
{
    check_split("parallel for simd if(simd ? a : b)", "parallel if(c) firstprivate(c) / for simd if(c)");
    check_split("parallel for simd if(parallel: a) if(simd: b)", "parallel if(parallel: a) / for simd if(simd: b)");
}
