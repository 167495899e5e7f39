#include "measure/analysis/openmp/thread_number.h"
#include "tests/unit/unit.h"

enum answer { UNUSED, DOUBTFUL, USED };

/* The question is about the last line of the text. */
static void check(bool is_fortran, const char *text, enum answer wanted)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GHashTable) first_lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct source source = {lines, g_strv_length(lines), is_fortran, first_lines};
    struct program_text program = {.sources = g_ptr_array_new(), .unread_askers = g_ptr_array_new()};
    g_ptr_array_add(program.sources, &source);
    struct thread_number_uses *uses = thread_number_uses_new(&program);
    enum answer answer = thread_number_is_used(uses, &source, source.line_count, source.line_count) ? USED
                         : thread_number_doubt(uses)                                                ? DOUBTFUL
                                                                                                    : UNUSED;
    if (answer != wanted) {
        printf("\n%s: %d\n", text, answer);
        CU_FAIL("the use of the thread's number is misjudged");
    }
    thread_number_uses_free(uses);
    program_text_clear(&program);
}

#define ASK "omp_get_thread_num()"

TEST(the_thread_number_is_followed_through_calls_and_macros)
{
    check(false, "int a(void) { return " ASK "; }\nint b(void)\n{\nif (x) { a(); }\n}\nvoid f() { b(); }", USED);
    check(false, "#define ME \\\n" ASK "\n#define SLOT s[ME]\nvoid f() { SLOT++; }", USED);
    check(false, "#define me omp_get_thread_num\nvoid f() { me(); }", USED);
    check(false,
          "namespace n { struct S : B {\ntemplate <class T = int> T get() const { " ASK "; } }; }\n"
          "void f() { s.get<int>(); }",
          USED);
    check(false, "__attribute__((noinline)) int a(int n = 1) { " ASK "; }\nvoid f() { a(); }", USED);
    check(true, "subroutine Keep\n!$ t = OMP_GET_THREAD_NUM()\nend subroutine\nprogram p\ncall keep", USED);
    check(true, "      subroutine a\nCompute the function value\n      k = " ASK "\n      end\n      call a", USED);
    check(true, "integer(4) function me()\nme = " ASK "\nend\nsubroutine s\nx = me()", USED);
}

TEST(the_thread_number_is_followed_into_arrays)
{
    check(false, "void a() {\n#pragma omp parallel\n{ int t = " ASK ";\nowner[i] = t; }\n}\nvoid f() { g(owner[i]); }",
          USED);
    check(false, "void a() {\n#pragma omp parallel\nc[i].home = (char)" ASK ";\n}\nvoid f(int *p) { g(*p); }",
          DOUBTFUL);
    check(true, "subroutine a\nowner(i) = " ASK " + 1\nend\nsubroutine s\nx = owner(i)", USED);
}

TEST(calls_without_a_name_leave_a_doubt)
{
    check(false, "int a() { return " ASK "; }\nvoid b() { p = a; }\nvoid f() { p(); }", DOUBTFUL);
    check(false, "void f() { auto l = [&](int i) { " ASK "; };\nl(1); }", DOUBTFUL);
    check(false, "struct S { int operator()(int i) { return " ASK "; } };\nvoid f() { s(1); }", DOUBTFUL);
    check(false, "struct S { S() : t(" ASK ") {} };\nvoid f() { Alias guard; }", DOUBTFUL);
    check(false, "struct S { int t = " ASK "; };\nvoid f() { Alias guard; }", DOUBTFUL);
    check(false, "#define DEF(n) void n()\nDEF(a) { " ASK "; }\nvoid f() { a(); }", DOUBTFUL);
    check(false, "#if A\nvoid x() {\n#else\nvoid x(int) {\n#endif\n}\nvoid a() { " ASK "; }\nvoid f() { a(); }",
          DOUBTFUL);
    check(true, "interface g\nmodule procedure a\nend interface\nsubroutine a\nprint *, " ASK "\nend\ncall g",
          DOUBTFUL);
}

TEST(an_unrelated_use_of_the_thread_number_does_not_count)
{
    check(false, "void say(void);\nvoid say(void) { print(" ASK "); }\nint main() { say();\nwork(); }", UNUSED);
    check(false, "S::S() {\n#pragma omp parallel\n{ int t = " ASK ";\nseed[t] = 1; }\n}\nvoid f() { S(t); }", UNUSED);
    check(true,
          "program p\nuse omp_lib, only: omp_get_thread_num\n!$omp parallel\nprint *, " ASK
          "\n!$omp end parallel\ncall work ! " ASK,
          UNUSED);
}
