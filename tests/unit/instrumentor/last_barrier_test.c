#include "opari-lite/instrument.h"
#include "tests/unit/unit.h"

#include <string.h>

/* In `body`, each @ stands for a worksharing loop. Expects so many of them to leave their barrier to the team. */
static void check(enum source_language language, const char *body, guint expected)
{
    bool is_fortran = language == LANGUAGE_FORTRAN;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    is_fortran ? "subroutine f\n!$omp parallel\n%s\n!$omp end parallel\nend\n"
                               : "void f() {\n#pragma omp parallel\n%s\n}\n",
                    body);
    g_string_replace(
        text, "@", is_fortran ? "!$omp do\ndo i = 1, n\nend do" : "\n#pragma omp for\nfor (i = 0; i < n; i++) {}\n", 0);
    struct instrument_options options = instrument_defaults(is_fortran ? "test.f90" : "test.cpp");
    options.language = language;
    options.preprocessed = true;
    g_autoptr(GString) output = g_string_new(NULL), diagnostics = g_string_new(NULL);
    CU_ASSERT_EQUAL(instrument(text->str, text->len, &options, output, diagnostics), INSTRUMENT_CHANGED);
    guint found = g_string_replace(output, is_fortran ? "owes_1 = .true." : "owes_0 = 1", "", 0);
    if (found != expected) {
        g_printerr("%u loops leave their barrier, not %u, in\n%s", found, expected, text->str);
        CU_FAIL("another rewrite was chosen");
    }
}

TEST(each_branch_at_the_end_of_a_team_leaves_its_barrier_to_it)
{
    check(LANGUAGE_CXX, "{ g(); @ }", 1);
    check(LANGUAGE_CXX, "{ int x = g(); if (x == 1) { @ @ } else if (x <= 2) @ else { if (y) { @ } } }", 3);
    check(LANGUAGE_CXX, "if (a) { @ } else { g(); }", 1);
    check(LANGUAGE_CXX, "{ @ { @ } }", 1);
    check(LANGUAGE_CXX, "{\n#pragma omp barrier\nif (a) {\n#pragma omp barrier\n@ } }", 1);
    check(LANGUAGE_FORTRAN, "call g\n@", 1);
    check(LANGUAGE_FORTRAN, "if (a) then\n@\n@\nelse if (b) then\n@\nelse\nx: if (c) then\n@\nend if x\nendif", 3);
    check(LANGUAGE_FORTRAN, "if (a) then\n@\nelse\nwhere (b)\nc = 1\nelsewhere\nc = 2\nend where\nend if", 1);
}

TEST(a_barrier_stays_where_anything_may_follow_it)
{
    check(LANGUAGE_CXX, "{ if (a) { @ } g(); }", 0);
    check(LANGUAGE_CXX, "{ if (a) { @ g(); } }", 0);
    check(LANGUAGE_CXX, "{ if (a) { if (b) @ @ g(); } }", 0);
    check(LANGUAGE_CXX, "{ while (g()) if (a) { @ } else { @ } }", 0);
    check(LANGUAGE_CXX, "{ if (a) while (g()) { @ } }", 0);
    check(LANGUAGE_CXX, "{ for (;;) { @ } }", 0);
    check(LANGUAGE_CXX, "{ for (;;)\n#pragma omp nothing\n{ @ } }", 0);
    check(LANGUAGE_CXX, "{ for (;;)\n#pragma omp error at(compilation)\nif (a) @ }", 0);
    check(LANGUAGE_CXX, "{ if (a) { if (b)\n#pragma omp nothing\nfor (;;) { @ } } }", 0);
    check(LANGUAGE_CXX, "{ again: if (a) { @ } goto again; }", 0);
    check(LANGUAGE_FORTRAN, "if (a) then\n@\nend if\ncall g", 0);
    check(LANGUAGE_FORTRAN, "if (a) then\nif (b) then\n@\nelse\n@\nend if\ncall g\nend if", 0);
    check(LANGUAGE_FORTRAN, "do j = 1, 2\nif (a) then\n@\nend if\nend do", 0);
    check(LANGUAGE_FORTRAN, "do 10 j = 1, 2\nif (a) then\n@\nelse\n@\n10 end if", 0);
    check(LANGUAGE_FORTRAN, "if (a) then\n@\nelse = 1\nend if", 0);
}

TEST(a_barrier_stays_inside_the_life_of_a_variable)
{
    check(LANGUAGE_CXX, "{ if (a) { std::vector<int> v(n); @ } }", 0);
    check(LANGUAGE_CXX, "{ if (a) { T (v); if (b) @ } }", 0);
    check(LANGUAGE_CXX, "{ if (auto v = g()) { @ } }", 0);
    check(LANGUAGE_CXX, "{ if (T v(n); a) { @ } }", 0);
    check(LANGUAGE_CXX, "{ if (T v{n}) { @ } }", 0);
    check(LANGUAGE_FORTRAN, "if (a) then\nblock\nreal :: v(9)\n@\nend block\nend if", 0);
}
