"""The events that instrumented C and C++ raise, what they leave undisturbed, and the opari-lite command."""
import hashlib
import re
from collections import defaultdict, namedtuple

import pytest
from harness import PROGRAMS, require, vector_arithmetic

Event = namedtuple("Event", "thread name keys first last")
CASES = PROGRAMS / "cases"


@pytest.fixture(scope="module")
def logger(module_work):
    module_work.run("gcc", "-shared", "-fPIC", f"-I{module_work.prefix}/include",
                    PROGRAMS / "instrumentation/log_events.c", "-o", "log.so")
    return module_work.folder / "log.so"


@pytest.fixture
def events_of(work, toolchain, logger):
    """Builds and runs a file, or the statements of a main function, and gives the events."""
    def run(program, levels="", threads=1, env=None):
        if isinstance(program, str):
            program = work.write("main.c", f"#include <omp.h>\nint main(void) {{\n{program}\nreturn 0; }}\n")
        options = [f"--pomp-levels={levels}"] if levels else []
        built = work.run("pomp-cc", *options, toolchain.cc, "-O1", "-fopenmp", program, "-o", "program")
        assert "unchanged" not in built.stderr
        ran = work.run("./program", env={"POMP_BACKEND": str(logger), "OMP_NUM_THREADS": str(threads)} | (env or {}))
        rows = [line.split("\t")[1:] for line in ran.stdout.splitlines() if line.startswith("@")]
        return [Event(thread, name, dict(re.findall(r"\*(\w+)=([^*]*)", ctc)), int(first), int(last))
                for thread, name, ctc, first, last in rows if name not in ("Init", "Finalize")]
    return run


def names(events):
    return " ".join(event.name for event in events)


def keys_of(events, name):
    return [event.keys for event in events if event.name == name]


def test_a_combined_loop_has_no_barrier_and_describes_itself(work, events_of):
    events = events_of("#pragma omp parallel for  schedule(dynamic, 2*2)\nfor (int i = 0; i < 4; i++)\n;")
    assert names(events) == ("Parallel_enter Parallel_team Parallel_member Parallel_begin Loop_enter Loop_exit "
                             "Parallel_end Parallel_exit")
    source = work.folder / "main.c"
    assert keys_of(events, "Loop_enter") == [{
        "type": "loop", "file": str(source.resolve()), "slines": "3,3", "elines": "5,5", "hasNowait": "1",
        "directive": "parallel for schedule(dynamic, 2%2A2)", "schedule": "dynamic, 2%2A2", "combined": "1",
        "function": "main", "folder": str(work.folder.resolve()),
        "checksum": hashlib.sha1(source.read_bytes()).hexdigest()}]


def test_the_order_of_events(events_of):
    events = events_of("""int x = 0; omp_lock_t lock; omp_init_lock(&lock);
        #pragma omp single
        x++;
        #pragma omp single copyprivate(x)
        x++;
        #pragma omp taskgroup
        #pragma omp task
        #pragma omp critical(name)
        { if (omp_test_lock(&lock)) omp_unset_lock(&lock); omp_set_lock(&lock); }
        #pragma omp flush
        #pragma omp target map(x)
        #pragma omp parallel
        x++;""")
    assert names(events) == (
        "Single_enter Single_begin Single_end Implicit_barrier_enter Implicit_barrier_exit Single_exit "
        "Single_enter Single_begin Single_end Single_exit Taskgroup_enter Task_create Task_begin Critical_enter "
        "Critical_begin Test_lock_event Unset_lock_event Set_lock_enter Set_lock_exit Critical_end Critical_exit "
        "Task_end Taskgroup_end Taskgroup_exit Flush_event Target_enter "
        "Parallel_enter Parallel_team Parallel_member Parallel_begin Parallel_end Parallel_exit Target_exit")
    assert [keys.get("hiddenBarrier") for keys in keys_of(events, "Single_enter")] == [None, "1"]
    assert keys_of(events, "Critical_enter")[0]["name"] == "name"


def test_the_last_loop_of_a_team_has_a_barrier_only_if_the_compiler_keeps_it(events_of, toolchain):
    loop = "#pragma omp for\nfor (int i = 0; i < 4; i++) ;\n"
    events = events_of(f"#pragma omp parallel\n{{ int id = omp_get_thread_num();\n{loop}{loop}}}")
    assert names(events).count("Implicit_barrier_enter") == {"gcc": 1, "clang": 2}[toolchain.name]


@pytest.mark.parametrize("last", ["for\nfor (int i = 0; i < n; i++) use(0);", "single\nuse(0);",
                                  "sections\n{ use(0); }", "for\nfor (int i = 0; i < n; i++) use(mine);",
                                  "for private(all)\nfor (int i = 0; i < n; i++) use(all);"])
def test_gcc_keeps_the_same_barriers(work, last):
    own = "int mine[9];" if "mine" in last else ""
    work.write("a.c", f"void use(int *);\nvoid f(int n) {{ int all[9];\n#pragma omp parallel\n{{ {own}\n"
                      f"#pragma omp {last}\n}} }}\n")
    plain, measured = (len(re.findall(r"GOMP_(barrier|sections_end)\b", work.run(
        *wrapper, "gcc", "-O2", "-fopenmp", "-S", "a.c", "-o", "-").stdout)) for wrapper in ([], ["pomp-cc"]))
    assert measured == plain == ("use(0)" not in last)


@pytest.mark.parametrize("own, barriers", [("", ["2", "0", "0"]), ("int mine[9]; use(mine);", ["4", "2", "0"])])
def test_gcc_meets_the_same_barriers_in_each_branch_at_the_end_of_a_team(work, own, barriers):
    loop = "\n#pragma omp for\nfor (int i = 0; i < 9; i++) use(0);\n"
    work.write("a.c", f"""#include <stdio.h>
        int met; void __real_GOMP_barrier(void);
        void __wrap_GOMP_barrier(void) {{ __sync_fetch_and_add(&met, 1); __real_GOMP_barrier(); }}
        __attribute__((noipa)) void use(int *p) {{}}
        __attribute__((noipa)) void f(int way) {{
        #pragma omp parallel num_threads(2)
        {{ {own} if (way == 0) {{ {loop}{loop} }} else if (way == 1) {loop} else {{ use(0); }} }} }}
        int main(void) {{ for (int way = 0; way < 3; way++) {{ met = 0; f(way); printf("%d\\n", met); }} }}""")
    for wrapper in [], ["pomp-cc"]:
        work.run(*wrapper, "gcc", "-O2", "-fopenmp", "-Wl,--wrap=GOMP_barrier", "a.c")
        assert work.run("./a.out").stdout.split() == barriers


def test_the_runtime_raises_the_events_of_a_directive_that_stays_whole(events_of):
    events = events_of("int last;\n#pragma omp parallel for lastprivate(last)\nfor (int i = 0; i < 4; i++) last = i;")
    assert names(events) == ("Parallel_enter Parallel_team Parallel_member Parallel_begin Loop_enter Loop_exit "
                             "Parallel_end Parallel_exit")
    assert {event.keys["slines"] for event in events} == {"4,4"}


MANY = [f"v{number}" for number in range(40)]
WHOLE = f"""#include <omp.h>
#include <stdio.h>
int main(void) {{
    int last = 0, {", ".join(f"{name} = {name[1:]}" for name in MANY)};
#pragma omp parallel for lastprivate(last) num_threads(2)
    for (int i = 0; i < 20000000; i++) {{ volatile int sum = {" + ".join(MANY)}; last = sum; }}
    printf("%d %d\\n", last, omp_control_tool(omp_control_tool_flush, 0, 0) == omp_control_tool_notool);
}}
"""


def test_a_whole_directive_gets_all_its_variables_and_needs_no_tool(work):
    require("clang-19")
    assert work.run(work.build(work.write("whole.c", WHOLE), compiler="clang-19")).stdout == "780 1\n"
    assert [row["visits"] for row in work.rows() if row["kind"] == "loop"] == ["1", "1"]


def test_a_team_that_the_compiler_deletes_claims_no_other(work):
    require("clang-19")
    work.write("empty.c", """int main(int n, char **words) {
    int last = 0;
#pragma omp parallel for lastprivate(last)
    for (int i = 0; i < 0; i++) last = i;
#pragma omp parallel num_threads(2) reduction(+ : last)
    last += n;
    return last != 2;
}
""")
    work.run("pomp-cc", "clang-19", "-O2", "-fopenmp", "empty.c", "-o", "program")
    work.run("./program")
    assert sorted((row["kind"], row["line"]) for row in work.rows() if row["kind"] in ("parallel", "loop")) == [
        ("parallel", "3"), ("parallel", "5"), ("parallel", "5")]


def test_a_static_program_says_that_it_does_not_see_such_threads(work):
    work.write("whole.c", re.sub(r"omp_control_tool\(.*notool", "1", WHOLE))
    work.run("pomp-cc", "gcc", "-fopenmp", "-static", "whole.c", "-o", "program")
    work.run("./program")
    report = work.report()
    assert any("are not seen" in note for note in report["notes"])
    assert not report["healthy"] and not any(finding["line"] == 5 and "mean_threads" in finding["figures"]
                                             for finding in report["findings"])


def test_each_thread_counts_its_iterations(events_of):
    events = events_of("""static int a[9][9];
        #pragma omp parallel for collapse(2) schedule(static)
        for (int i = 0; i < 4; i++) { for (int j = 0; j < 5; j++) if (j == 2) continue; else a[i][j] = 1; }""",
                       threads=2)
    assert [event.first for event in events if event.name == "Loop_count"] == [10, 10]


def test_levels_choose_the_events(events_of):
    program = """omp_set_num_threads(1);
        #pragma omp parallel for default(none)
        for (int i = 0; i < 1; i++)
        #pragma omp critical
        omp_get_wtime();"""
    assert names(events_of(program, "parallel=enterexit,loop=none,sync=enterexit")) == (
        "Parallel_enter Critical_enter Critical_exit Parallel_exit")
    assert names(events_of(program, "parallel=none,sync=none,runtime=calls")) == (
        "Set_num_threads_event Loop_enter Get_wtime_event Loop_count Loop_exit")


def test_levels_at_run_time_part_events_that_share_a_call(work, events_of):
    program = """
        #pragma omp parallel
        {
        #pragma omp single
        omp_get_wtick();
        #pragma omp for
        for (int i = 0; i < 4; i++) { omp_get_wtick(); }
        omp_get_wtick(); }"""
    assert names(events_of(program, env={"POMP_LEVELS": "parallel=enterexit,workshare=none"})) == (
        "Parallel_enter Loop_enter Loop_count Implicit_barrier_enter Implicit_barrier_exit Loop_exit Parallel_exit")
    work.run("./program", env={"POMP_LEVELS": "workshare=none", "OMP_NUM_THREADS": "2"})
    assert sorted((row["kind"], row["visits"]) for row in work.rows()) == [("loop", "1")] * 2 + [("parallel", "1")] * 2


def test_a_users_back_end_gets_the_calls_and_thread_numbers_that_a_profile_does_without(work, toolchain):
    events = ["Critical_enter", "Critical_end", "Task_create", "Task_begin"]
    work.write("back.c", "#include <stdio.h>\n" + "".join(
        f'void POMP_{event}(void *handle, int thread) {{ printf("{event} %d\\n", thread); }}\n' for event in events))
    work.run("gcc", "-shared", "-fPIC", "back.c", "-o", "back.so")
    work.write("main.c", """#include <omp.h>
        int n;
        __attribute__((noinline)) void orphan(void) {
        #pragma omp critical
        n++;
        #pragma omp task if(0)
        n++;
        }
        int main(void) {
        #pragma omp parallel num_threads(2)
        if (omp_get_thread_num() == 1) orphan(), orphan();
        }""")
    work.run("pomp-cc", toolchain.cc, "-O2", "-fopenmp", "main.c")
    assert work.run("./a.out", env={"POMP_BACKEND": "./back.so"}).stdout == "".join(f"{e} 1\n" for e in events) * 2


def test_chunks_and_iterations_are_numbered_from_zero(events_of):
    events = events_of("""int size = 2, cells[10];
        #pragma omp parallel for schedule(static, size)
        for (unsigned i = 20; i > 5; i = i - 3) { if (i == 17) continue; }
        #pragma omp for schedule(static)
        for (int *p = cells; p < cells + 10; p += 5) *p = 0;""", "loop=iterations")
    assert [(event.first, event.last) for event in events if event.name == "Loop_chunk_begin"] == [
        (0, 1), (2, 3), (4, 5), (0, -1)]
    assert [event.first for event in events if event.name == "Loop_iter_begin"] == [0, 1, 2, 3, 4, 0, 1]
    assert names(events).count("Loop_iter_end") == 7
    assert names(events).count("Loop_chunk_end") == 4


def test_a_header_that_cannot_be_read_again_gets_no_chunks(events_of):
    events = events_of("""int calls = 0, first = 1, step = 2, *cell = &first;
        #pragma omp for
        for (int i = calls++; i < 9; i++);
        if (calls > 3) return 1;
        #pragma omp for
        for (int i = 0; i < 1; i += step) step = 2;
        #pragma omp parallel for private(first)
        for (int i = first * 0; i < 4; i++);
        #pragma omp for
        for (int i = *cell; i < 4; i++);""", "loop=chunks")
    assert names(events).count("Loop_enter") == 4 and "Loop_chunk_begin" not in names(events)


def test_a_void_pointer_may_count_in_cxx(work):
    work.write("main.cpp", """int main() { char bytes[8]; void *first = bytes, *last = bytes + 8; int steps = 0;
        #pragma omp for
        for (void *p = first; p < last; p += 2) steps++;
        return steps - 4; }\n""")
    built = work.run("pomp-cc", "--pomp-levels=loop=iterations", "g++", "-w", "-fopenmp", "main.cpp", "-o", "program")
    assert built.stderr == ""
    work.run("./program")


def test_literal_clauses_reach_parallel_enter(work):
    text = "void f(void) {\n#pragma omp parallel num_threads(3) if(0)\n;\n#pragma omp parallel if(10)\n;\n}\n"
    output = work.run("opari-lite", work.write("main.c", text)).stdout
    assert re.findall(r"Parallel_enter\(&\S+, \w+, (\S+), (\d)", output) == [("3", "0"), ("-1", "1")]


def test_only_long_iterations_of_a_taskloop_have_events(events_of):
    events = events_of("""static int a[3][100];
        #pragma omp taskloop
        for (int i = 0; i < 3; i++) for (int j = 0; j < 100; j++) a[i][j] = j;
        #pragma omp taskloop
        for (int j = 0; j < 100; j++) a[0][j] *= 2;""")
    pieces = "Task_resume Task_suspend " * 3
    assert names(events) == f"Taskloop_enter {pieces}Taskloop_exit Taskloop_enter Taskloop_exit"
    assert [keys.get("hiddenTasks") for keys in keys_of(events, "Taskloop_enter")] == [None, "1"]


@pytest.mark.parametrize("statement, is_long", [
    ("for (int k = 0; k < 16; k++) a[i] += k;", False), ("for (int k = 0; k < AXES; k++) a[i] += k;", False),
    ("for (int k = 8; k >= 0; k--) a[i] += k;", False), ("for (int k = 0; k < MANY; k++) a[i] += k;", True),
    ("for (int k = MANY; k > 0; k--) a[i] += k;", True), ("for (int k = 0; k < 1 << 18; k++) a[i] += k;", True),
    ("for (int k = 0; k <= i / 16; k++) a[i] += k;", True), ("do a[i]++; while (0);", False),
    ("a[i] = sum(a[i], 4);", False), ("a[i] = twice(a[i], AXES);", False), ("a[i] = sum(a[i], i + 4);", True),
    ("a[i] = sum(4, MANY);", True), ("for (int k = 0; k < 3; k++) a[i] += sum(k, i);", True)])
def test_a_taskloop_with_small_loops_inside_counts_as_short(work, statement, is_long):
    work.write("a.c", "enum { PLANES = 2, AXES = 3 };\nconst int MANY = 500;\n"
               "int sum(int x, int n) { for (int k = 0; k < n; k++) x += k; return x; }\n"
               "int twice(int x, int n) { return 2 * sum(x, n); }\n"
               f"void f(int *a) {{\n#pragma omp taskloop\nfor (int i = 0; i < 1000; i++) {{ {statement} }}\n}}")
    assert ("Task_resume" in work.run("opari-lite", "a.c").stdout) == is_long


@pytest.mark.parametrize("case", ["untied-tasks.c", "cancel-tasks.c", "cancel-regions.c", "exclusive-scan.c"])
def test_each_threads_events_are_nested(events_of, case):
    stacks = defaultdict(list)
    for event in events_of(CASES / case, env={"OMP_CANCELLATION": "true"}):
        stack = stacks[event.thread]
        if event.name.endswith(("_enter", "_begin", "_resume")):
            stack.append(event.keys)
        elif event.name.endswith(("_exit", "_end", "_suspend")) and event.name != "Taskgroup_end":
            assert stack.pop() == event.keys
    assert stacks and not any(stacks.values())


LOOPS = """
static inline void scale(float *p) { *p *= 3; }
static inline float power(float x, int n) { float y = x; for (int k = 1; k < n; k++) y *= x; return y; }
float a[4096], b[4096];
float run(int n, float *restrict x, const float *restrict y)
{
    int sum = 0;
#pragma omp parallel for firstprivate(n)
    for (int i = 0; i < n; i++) a[i] += b[i];
#pragma omp parallel for simd reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += (int)y[i];
#pragma omp parallel
    {
#pragma omp for schedule(dynamic, 256)
        for (int i = 0; i < n; i++) x[i] += y[i];
#pragma omp for
        for (int i = 0; i < n; i++) b[i] *= a[i];
    }
#pragma omp parallel for schedule(static, 1024)
    for (int i = 0; i < n; i++) a[i] *= b[i];
#pragma omp parallel for
    for (int i = n - 1; i >= 0; i--) a[i] *= b[i];
#pragma omp taskloop
    for (int i = 0; i < 4096; i++) scale(&a[i]);
#pragma omp taskloop
    for (int i = 0; i < 4096; i++) a[i] = power(b[i], 4);
#pragma omp parallel loop
    for (int i = 0; i < n; i++) a[i] -= b[i];
    return (float)sum;
}
"""


def test_the_same_loops_are_vectorised(work, toolchain):
    """By the instructions, since the wrapper's remarks are those of the user's own text."""
    work.write("loops.c", LOOPS)
    build = [toolchain.cc, "-O3", "-fopenmp", "-S", "loops.c", "-o", "-"]
    plain, measured = (vector_arithmetic(work.run(*wrapper, *build).stdout) for wrapper in ([], ["pomp-cc"]))
    assert plain.total() >= 8
    assert measured == plain


@pytest.mark.parametrize("compiler", ["gfortran", "flang-new-19"])
def test_the_same_fortran_loops_are_vectorised(work, compiler):
    require(compiler)
    work.write("a.f90", "subroutine s(a, b, n)\nreal a(n), b(n)\n!$omp parallel do schedule(dynamic, 1024)\n"
                        "do i = 1, n\na(i) = a(i) * b(i)\nend do\nend\n")
    for name, wrapper in ("plain", []), ("measured", ["pomp-fc"]):
        work.run(*wrapper, compiler, "-O3", "-fopenmp", "-S", "a.f90", "-o", name)
    plain, measured = (vector_arithmetic((work.folder / name).read_text()) for name in ("plain", "measured"))
    assert plain and measured == plain


def test_events_avoid_the_plt_and_cannot_throw(work, toolchain):
    work.write("unit.cpp", "struct S { ~S(); };\nvoid f() { S s;\n#pragma omp barrier\n}\n")
    assembly = work.run("pomp-cc", toolchain.cxx, "-O2", "-fPIC", "-fopenmp", "-S", "unit.cpp", "-o", "-").stdout
    assert "POMP_Barrier_enter" in assembly
    assert not re.search(r"POMP_\w+@PLT|_Unwind_Resume", assembly)


def test_an_object_needs_no_variable_of_our_library(work, toolchain):
    """One that is compiled for an executable could then not go into a shared library, as the plain one can."""
    work.write("a.c", "int f(void) { int n = 0;\n#pragma omp parallel\n#pragma omp critical\nn++;\nreturn n; }\n")
    work.write("main.c", "int f(void);\nint main(void) { return f() != 2; }\n")
    work.run("pomp-cc", toolchain.cc, "-O2", "-fopenmp", "-fPIE", "-c", "a.c")
    work.run("pomp-cc", toolchain.cc, "-fopenmp", "-shared", "a.o", "-o", "liba.so")
    for code in "./liba.so", "a.o":
        work.run("pomp-cc", toolchain.cc, "-fopenmp", "main.c", code, "-Wl,-z,nocopyreloc,-z,text")
        work.run("./a.out", env={"OMP_NUM_THREADS": "2"})
        assert [row["visits"] for row in work.rows() if row["kind"] == "critical"] == ["1", "1"]


def test_generated_code_is_free_of_warnings(work, toolchain):
    strict = {"gcc": ["-Wall", "-Wextra", "-Wpedantic", "-Wc++-compat", "-Wconversion", "-Wshadow", "-Wnested-externs",
                      "-Wredundant-decls", "-Winline", "-Wstrict-prototypes"],
              "clang": ["-Weverything", "-Wno-gnu-line-marker"]}[toolchain.name]
    work.run(toolchain.cc, "-fopenmp", "-std=c89", "-E", CASES / "c89-pedantic.c", "-o", "in.i")
    work.run("opari-lite", "--levels=loop=iterations", "in.i", "out.i")
    work.run(toolchain.cc, "-fopenmp", "-std=c89", "-O2", *strict, "-Werror", "-c", "out.i")


def test_a_variable_missing_under_default_none_is_still_an_error(work, toolchain):
    work.write("wrong.c", "void f(int *a) {\n#pragma omp parallel for default(none)\nfor (int i = 0; i < 9; i++)\n"
                          "a[i] = 0; }\n")
    result = work.run("pomp-cc", toolchain.cc, "-fopenmp", "-c", "wrong.c", status=1)
    assert re.search(r"wrong\.c:4:\d+: error", result.stderr)


@pytest.mark.parametrize("flags", [["-xc"], ["-xc++"], ["-xc", "-flto"]])
def test_a_unit_of_atomics_needs_no_runtime_but_uses_one(work, toolchain, flags):
    work.write("count.c", 'int n;\nvoid count(void) __asm__("count"); void count() {\n#pragma omp atomic\nn++; }\n')
    work.write("main.c", "void count(void);\nint main(void) {\n#pragma omp parallel\ncount(); }\n")
    lto = flags[1:] if toolchain.name == "gcc" else []
    built = work.run("pomp-cc", toolchain.cc, "-O2", "-fopenmp", "-Wall", "-Werror", flags[0], *lto, "-c", "count.c")
    assert built.stderr == ""
    for openmp, threads in ([], ["0"]), (["-fopenmp"], ["0", "1"]):
        work.run("pomp-cc", toolchain.cc, *openmp, *lto, "main.c", "count.o", "-o", "program")
        work.run("./program")
        assert [row["thread"] for row in work.rows() if row["kind"] == "atomic"] == threads


def test_lines_after_a_raw_string_are_the_users(work, toolchain):
    work.write("raw.cpp", 'const char *s = R"(\n\n)" R"x(\n)x";\nint f() {\n#pragma omp barrier\n'
                          'static_assert(__builtin_LINE() == 7, ""); return 0; }\n')
    result = work.run("pomp-cc", toolchain.cxx, "-fopenmp", "-S", "raw.cpp", "-o", "-")
    assert "slines=6,6" in result.stdout


@pytest.mark.parametrize("case", ["crlf-line-ends.c", "line-file-func.c", "dangling-else.c", "feature-test-macro.c"])
def test_the_command_works_on_source_that_is_not_preprocessed(work, toolchain, case):
    assert work.run("opari-lite", CASES / case, "out.c").stderr == ""
    work.run(toolchain.cc, "-fopenmp", "-Wall", "-Werror", "out.c", *work.link_flags(), "-o", "program")
    work.run("./program")
    assert any(row["kind"] == "parallel" and row["file"].endswith(case) for row in work.rows())


def test_the_command_leaves_a_conditional_construct_alone(work):
    result = work.run("opari-lite", CASES / "pragma-under-ifdef.c")
    assert "pragma-under-ifdef.c:9: warning: this construct is not measured" in result.stderr
    assert result.stdout == (CASES / "pragma-under-ifdef.c").read_text()


def test_the_command_reads_standard_input(work):
    assert "POMP_Barrier_enter" in work.run("opari-lite", "-x", "c", "-", input="{\n#pragma omp barrier\n}").stdout


@pytest.mark.parametrize("arguments, status, message", [
    ([], 2, "usage"), (["a.c", "./a.c"], 2, "is the input"), (["missing.c"], 1, "missing.c"),
    (["a.txt"], 2, "--language"), (["--levels=loop=all", "a.c"], 2, "chunks"), (["a.c", "no/b.c"], 1, "cannot write"),
    (["deep.c", "b.c"], 1, "nest more than 1000 deep")])
def test_the_command_refuses(work, arguments, status, message):
    source = work.write("a.c", "#pragma omp barrier\n")
    work.write("deep.c", "#pragma omp task\n" * 100000 + ";")
    assert message in work.run("opari-lite", *arguments, status=status).stderr
    assert source.read_text() == "#pragma omp barrier\n"
    assert not (work.folder / "b.c").exists()


def test_an_end_belongs_to_the_innermost_region_of_its_name(events_of):
    events = events_of("""
        #pragma pomp inst begin(step)
        for (int i = 0; i < 2; i++) {
        #pragma pomp inst begin(step)
            if (i == 0) {
        #pragma pomp inst altend(step)
                continue;
            }
        #pragma pomp inst end(step)
        }
        if (omp_in_parallel()) {
        #pragma pomp inst end(step)
        } else {
        #pragma pomp inst end(step)
        }""")
    assert [(event.name, event.keys["slines"]) for event in events] == [
        ("User_region_enter", "4,4"), *2 * [("User_region_enter", "6,6"), ("User_region_exit", "6,6")],
        ("User_region_exit", "4,4")]
