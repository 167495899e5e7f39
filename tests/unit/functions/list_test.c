#include "measure/sources/functions/planner/list.h"
#include "tests/unit/unit.h"

#include <string.h>

static char *functions[][3] = {
    {"solve"},
    {"Solve"},
    {"init_grid"},
    {"init_mesh"},
    {"put", "put(char*)"},
    {"put", "put(char const*)"},
    {"V::operator*"},
    {"V::operator[]"},
    {"main::{lambda(int)#1}::operator()"},
    {"once"},
};

/* One letter for each function: m for measured, o for once, and a dot for neither. */
static void assert_selects(const char *text, const char *expected)
{
    g_autoptr(GArray) list = list_parse(text, strlen(text), "list", NULL);
    CU_ASSERT_PTR_NOT_NULL_FATAL(list);
    g_autoptr(GPtrArray) spellings = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        g_ptr_array_add(spellings, functions[i]);
    }
    g_autofree enum probe_action *actions = list_select(list, spellings);
    char found[G_N_ELEMENTS(functions) + 1] = "";
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        found[i] = ".mo"[actions[i]];
    }
    CU_ASSERT_STRING_EQUAL(found, expected);
}

TEST(later_lines_win)
{
    assert_selects("init_*\n!init_mesh\nonce solve", "o.m.......");
    assert_selects("!init_????", "mm..mmmmmm");
    assert_selects("once\ninit_grid once", "..o......m");
}

TEST(letter_case_matters_only_where_it_tells_functions_apart)
{
    assert_selects("Solve\nINIT_G*", ".mm.......");
    assert_selects("SOLVE", "mm........");
}

TEST(the_signs_of_cxx_are_no_wildcards)
{
    assert_selects("put(char *)", "....m.....");
    assert_selects("put(*)", "....mm....");
    assert_selects("put(int*)", "..........");
    assert_selects("V::operator*", "......m...");
    assert_selects("*::operator[]\nmain::{lambda(int)#1}::operator() # a lambda", ".......mm.");
}

TEST(a_list_reads_the_same_however_it_was_saved)
{
    static const char *const lines[] = {"init_*", "!init_mesh", "once put(char const*)", "V::operator[]"};
    static const char *const ends[] = {"\n", "\r\n", "\r", " \t\n\n", " # why\r\n", "\xC2\xA0\n\xEF\xBB\xBF"};
    uint64_t seed = 6;
    for (int round = 0; round < 200; round++) {
        g_autoptr(GString) text = g_string_new(unit_random(&seed, 2) ? "\xEF\xBB\xBF" : "\t");
        for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
            for (const char *c = lines[i]; *c; c++) {
                g_string_append_c(text, unit_random(&seed, 4) ? *c : g_ascii_toupper(*c));
            }
            g_string_append(text, ends[unit_random(&seed, G_N_ELEMENTS(ends))]);
        }
        assert_selects(text->str, "..m..o.m..");
    }
}
