#include "opari-lite/instrument.h"
#include "tests/unit/unit.h"

#include <glib/gstdio.h>
#include <string.h>

/* Returns the output, or else the diagnostics. */
static char *run(const char *text, enum instrument_result wanted)
{
    struct instrument_options options = instrument_defaults("a.f90");
    options.language = LANGUAGE_FORTRAN;
    options.preprocessed = false;
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) diagnostics = g_string_new(NULL);
    CU_ASSERT_EQUAL(instrument(text, strlen(text), &options, output, diagnostics), wanted);
    return g_strdup(output->len ? output->str : diagnostics->str);
}

static void expect(const char *text, enum instrument_result wanted, const char *part)
{
    g_autofree char *result = run(text, wanted);
    CU_ASSERT_PTR_NOT_NULL(strstr(result, part));
}

TEST(what_cannot_be_followed_is_refused_at_its_line)
{
    expect("x = 1\n!$omp parallel\nend\n", INSTRUMENT_REFUSED, "a.f90:2: warning: this construct has no end");
    expect("!$omp single\n!$omp end master\nend\n", INSTRUMENT_REFUSED, "a.f90:2: warning: this END directive");
    expect("!$omp do\nx = 1\nend\n", INSTRUMENT_REFUSED, "a.f90:1: warning: no DO statement");
    expect("x = 1\n#if A\n!$omp do\n#endif\ndo i = 1, 2\nend do\nend\n", INSTRUMENT_REFUSED,
           "a.f90:3: warning: a prep");
    g_autoptr(GString) deep = g_string_new(NULL);
    for (int i = 0; i < 2000; i++) {
        g_string_append(deep, "!$omp task\n");
    }
    expect(deep->str, INSTRUMENT_REFUSED, "nest too deeply");
}

TEST(a_file_that_includes_itself_is_refused)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "i", NULL);
    g_autofree char *text = g_strdup_printf("include '%s'\n", path);
    CU_ASSERT(g_file_set_contents(path, text, -1, NULL));
    expect(text, INSTRUMENT_REFUSED, "INCLUDE lines nest");
    g_remove(path);
    g_rmdir(folder);
}

TEST(places_that_take_no_calls_are_left_alone)
{
    expect("!$omp frobnicate\nend\n", INSTRUMENT_UNCHANGED, "unknown directive");
    expect("pure subroutine s\n!$pomp inst on\nend\n", INSTRUMENT_UNCHANGED, "no call may stand here");
    expect("do concurrent (i = 1:2)\n!$pomp inst on\nend do\nend\n", INSTRUMENT_UNCHANGED, "no call may stand here");
    expect("subroutine s\n!$omp declare target\n!$omp barrier\nend\n", INSTRUMENT_UNCHANGED, "");
    expect("!$omp simd\ndo i = 1, 2\n!$omp atomic\nn = n + 1\nend do\nend\n", INSTRUMENT_UNCHANGED, "");
}

TEST(output_is_not_instrumented_again)
{
    g_autofree char *output = run("!$omp barrier\nend\n", INSTRUMENT_CHANGED);
    expect(output, INSTRUMENT_UNCHANGED, "");
}

TEST(a_loop_that_ends_its_team_gets_no_barrier)
{
    g_autofree char *output =
        run("!$omp parallel\n!$omp do\ndo i = 1, 2\nend do\n!$omp end parallel\nend\n", INSTRUMENT_CHANGED);
    CU_ASSERT(strstr(output, "end do nowait") && !strstr(output, "!$omp barrier"));
}
