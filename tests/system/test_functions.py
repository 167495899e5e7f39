"""User functions, through dpomp -f and through --pomp-functions."""
import platform
import re
import time
from collections import Counter
from pathlib import Path

import pytest
from harness import PROGRAMS, require, select, visits

SOURCES = PROGRAMS / "functions"
QUIET = {"QUIET": "1"}

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="functions are patched on x86-64 only")


@pytest.fixture(scope="module")
def rude(module_work):
    """The environment for a back end that prints events and spoils registers."""
    module_work.run("gcc", "-O2", "-shared", "-fPIC", f"-I{module_work.prefix}/include", SOURCES / "rude_backend.c",
                    "-o", "rude.so")
    return {"POMP_BACKEND": str(module_work.folder / "rude.so")}


@pytest.fixture(scope="module")
def control(module_work, toolchain):
    return module_work.build(SOURCES / "control.c", compiler=toolchain.cc, wrapper=(), output=toolchain.name)


def with_list(work, text, *command, **options):
    work.write("list", text)
    return work.run("dpomp", "-f", "list", *command, **options)


def events(result, thread=None):
    found = [line.split("\t")[1:] for line in result.stderr.splitlines() if line.startswith("event\t")]
    return [f"{kind} {name}" for kind, number, name in found if thread in (None, int(number))]


def assert_nested(sequence):
    stack = []
    for kind, name in (event.split(" ", 1) for event in sequence):
        if kind == "enter":
            stack.append(name)
        elif kind == "exit":
            assert stack.pop() == name
    assert not stack


def function_visits(rows):
    counts = Counter()
    for row in select(rows, kind="function"):
        counts[row["name"]] += int(row["visits"])
    return counts


def vector_flags():
    has = Path("/proc/cpuinfo").read_text().split()
    return ["-msse2"] + [f"-m{name}" for name in ("avx2", "avx512f") if name in has]


@pytest.mark.parametrize("flag", vector_flags())
def test_every_register_survives(work, toolchain, rude, flag):
    plain = work.build(SOURCES / "registers.c", flag, compiler=toolchain.cc, wrapper=())
    marked = work.build(SOURCES / "registers.c", flag, compiler=toolchain.cc, wrapper=("pomp-cc", "--pomp-functions"),
                        output="marked")
    expected = work.run(plain).stdout
    patched, from_source = with_list(work, "*", plain, env=rude), work.run(marked, env=rude)
    assert patched.stdout == from_source.stdout == expected
    assert events(patched) == events(from_source)
    assert events(patched).count("enter fibonacci") == 177
    assert_nested(events(patched))
    # Enough calls for the profile to stop reading the clock, which takes another way through the trampolines.
    expected = work.run(plain, 3000).stdout
    assert with_list(work, "*", plain, 3000).stdout == expected
    assert work.run(marked, 3000).stdout == expected
    counts = function_visits(work.rows())
    assert (counts["fibonacci"], counts["leaf"], counts["vectors"]) == (177 * 3000, 5 * 3000, 3000)


def test_a_cycle_of_tail_calls_does_not_pile_up(work, control, rude):
    assert events(with_list(work, "is_*", control, "tail", 2, env=rude)) == [
        "enter is_even", "enter is_odd", "exit is_odd", "exit is_even", "enter is_even", "exit is_even"]
    assert with_list(work, "*", control, "tail", 3000000).stdout == work.run(control, "tail", 3000000).stdout
    assert function_visits(work.rows()) == {"main": 1, "is_even": 1500001, "is_odd": 1500000}


def test_longjmp_closes_calls_where_it_lands(work, control, rude):
    assert events(with_list(work, "dive\njump_back", control, "longjmp", env=rude)) == (
        ["enter jump_back"] + 3 * ["enter dive"] + 3 * ["exit dive"] + ["landed jump_back", "exit jump_back"])
    measured = with_list(work, "*", control, "longjmp", 500000, env=QUIET)
    assert measured.stdout == work.run(control, "longjmp", 500000, env=QUIET).stdout
    assert function_visits(work.rows()) == {"main": 1, "jump_back": 500000, "dive": 2500000}


@pytest.mark.parametrize("way", ["coroutines", "threads", "signal", "backtrace"])
def test_other_ways_out_of_a_function(work, control, rude, way):
    measured = with_list(work, "*", control, way, 3, env=rude)
    assert measured.stdout == work.run(control, way, 3).stdout
    assert len(events(measured)) > 4
    assert_nested(events(measured))
    if way == "signal":
        assert events(measured)[1:3] == ["enter interrupt", "enter handle"]


def test_signals_at_any_instruction(work, control):
    assert with_list(work, "*", control, "storm", 3000000).stdout == work.run(control, "storm", 3000000).stdout
    assert function_visits(work.rows())["tick"] == 3000000


@pytest.mark.parametrize("flags", [(), ("-O0",), ("-static-libgcc", "-static-libstdc++", "-no-pie", "-fno-pie"),
                                   ("-fno-plt", "-fcf-protection")], ids=" ".join)
def test_exceptions_pass_through(work, toolchain, rude, flags):
    program = work.build(SOURCES / "throws.cpp", *flags, compiler=toolchain.cxx, wrapper=())
    measured = with_list(work, "*", program, env=rude)
    assert measured.stdout == work.run(program).stdout
    for thread in 0, 1:
        assert_nested(events(measured, thread))
        assert events(measured, thread).count("enter attempt") == 15


@pytest.mark.parametrize("unwinder", ["libunwind.so.8", "libunwind.so.1"])
def test_exceptions_pass_with_other_unwinders(work, unwinder):
    program = work.build(SOURCES / "throws.cpp", compiler="g++", wrapper=())
    plain = work.run(program, env={"LD_PRELOAD": unwinder})
    if plain.stderr:
        pytest.skip(f"{unwinder} is not installed")
    assert with_list(work, "*", program, env={"LD_PRELOAD": unwinder}).stdout == plain.stdout


def test_functions_are_in_the_call_tree_with_constructs(work, toolchain):
    plain = work.build(SOURCES / "throws.cpp", compiler=toolchain.cxx, wrapper=())
    marked = work.build(SOURCES / "throws.cpp", compiler=toolchain.cxx, wrapper=("pomp-c++", "--pomp-functions"),
                        output="marked")
    work.write("list", "*")
    for name, command in ("patched", ("dpomp", "-f", "list", plain)), ("built", (marked,)):
        work.run(*command, env={"POMP_OUTPUT": name})
        rows = work.rows(name)
        assert [visits(rows, name="attempt", thread=thread) for thread in (0, 1)] == [15, 15]
        assert Path(select(rows, name="attempt")[0]["file"]).name == "throws.cpp"
        assert not [row for row in select(rows, kind="function") if "omp" in row["name"]]
        stacks = work.run("pomp", "report", "--format=folded", name).stdout
        assert re.search(r"main[^;]*;parallel.*;attempt[^;]*;shapes::guarded<int>", stacks)
        assert not re.search(r"shapes::check.*;parallel", stacks)


def test_a_handler_on_the_samplers_signal_stack_ends_no_call(work):
    """That stack is mapped before the thread's own, and so lies above it."""
    work.write("handler.c", """#include <pthread.h>
        #include <signal.h>
        volatile int calls;
        __attribute__((noinline)) void handle(int signal) { calls += signal; }
        __attribute__((noinline)) void inner(void) { for (int i = 0; i < 1000000; i++) calls++; }
        __attribute__((noinline)) void *outer(void *unused) { raise(SIGUSR1); inner(); calls++; return unused; }
        int main(void) {
            pthread_t thread;
            sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_ONSTACK}, 0);
            return pthread_create(&thread, 0, outer, 0) || pthread_join(thread, 0);
        }""")
    with_list(work, "*", work.build("handler.c", "-pthread", wrapper=()))
    assert re.search(r"outer[^;]*;inner", work.run("pomp", "report", "--format=folded").stdout)


def test_awkward_first_instructions(work, rude):
    program = work.build(SOURCES / "heads.c", "-D_GNU_SOURCE", wrapper=())
    measured = with_list(work, "*", program, env=rude)
    assert measured.stdout == work.run(program).stdout
    for name in ("relative_load relative_with_immediate short_branch only_a_jump tiny with_endbr calls_at_once "
                 "calls_indirectly neighbour").split():
        assert events(measured).count(f"enter {name}") == 2
    refused = dict(re.findall(r"pomp: (\w+) is not measured, because (.*)", measured.stderr))
    assert set(refused) == {"loops_to_start", "loops_into_head", "table_into_head", "returns_into_head", "too_short",
                            "asks_for_caller", "load"}
    assert "return address" in refused["asks_for_caller"]
    with_list(work, "main\ntoo_short", program)
    assert any("too_short is not measured, because it ends within" in note for note in work.report()["notes"])
    assert "# too_short is not measured, because" in work.run("dpomp", "-l", "-", program).stdout


def test_a_register_variable_is_respected(work):
    work.write("global.c", 'register long kept asm("rbx");\n__attribute__((noinline)) long get(void) { return kept; }\n'
               "int main(void) { long old = kept; kept = 7; long got = get(); kept = old; return got; }\n")
    result = with_list(work, "get", work.build("global.c", "-fno-ipa-pure-const", wrapper=()), status=7)
    assert "get is not measured" in result.stderr


def test_list_edit_measure(work):
    program = work.build(SOURCES / "throws.cpp", compiler="g++", wrapper=())
    assert work.run("dpomp", "-l", "list", program).stdout == ""
    names = (work.folder / "list").read_text().splitlines()
    assert {"main", "shapes::check(int)", "shapes::check(char const*, int*)", "shapes::guarded<int>(int)"} <= set(names)
    assert not [name for name in names if "_omp_fn" in name or name == "_start"]
    assert "matches no function" not in work.run("dpomp", "-f", "list", program).stderr
    edited = "\ufeff# mine\r\n\r\n  SHAPES::check( char const *, int * )\t\r\n" \
             "shapes::guarded # all\r\nOnce attempt\r\nsolve"
    assert "list:6: 'solve' matches no function" in with_list(work, edited, program).stderr
    assert function_visits(work.rows()) == {"shapes::check": 1, "shapes::guarded<int>": 30, "attempt": 1}
    assert "is there already" in work.run("dpomp", "-l", "list", program, status=1).stderr
    assert (work.folder / "list").read_bytes() == edited.encode()


@pytest.mark.parametrize("content, message", [("# nothing\n", "names no function"),
                                              ("main".encode("utf-16"), "UTF-8")])
def test_a_bad_list_stops_the_run(work, content, message):
    result = with_list(work, content, "echo", "ran", status=1)
    assert message in result.stderr and not result.stdout


def test_stripped_programs_are_explained(work):
    plain = work.build(SOURCES / "registers.c", "-s", wrapper=())
    assert "is stripped" in work.run("dpomp", "-l", "new", plain, status=1).stderr
    assert "is stripped" in with_list(work, "*", plain).stderr
    marked = work.build(SOURCES / "registers.c", "-s", wrapper=("pomp-cc", "--pomp-functions"))
    assert "was stripped" in work.run(marked).stderr


LIBRARY = "volatile int calls; __attribute__((noinline)) void inner(void) { calls++; }\n" \
          "int outer(void) { inner(); inner(); return calls; }\n"


def test_libraries_and_scripts_are_followed(work):
    work.write("library.c", LIBRARY)
    work.write("main.c", "int outer(void); int main(void) { return outer() != 2; }\n")
    work.build("library.c", "-shared", "-fPIC", wrapper=(), output="lib one.so")
    program = work.build("main.c", work.folder / "lib one.so", wrapper=())
    assert "\ninner\n" in work.run("dpomp", "-l", "-", program).stdout
    work.write("run.sh", f"#!/bin/sh\ncd / && {program} && {program}\n").chmod(0o755)
    with_list(work, "*", "./run.sh")
    assert function_visits(work.rows()) == {"main": 2, "outer": 2, "inner": 4}


def test_a_built_library_is_measured_each_time_it_is_loaded(work):
    work.write("library.c", LIBRARY)
    work.write("main.c", '#include <dlfcn.h>\nint main(void) { for (int i = 0; i < 3; i++) {\n'
               'void *l = dlopen("./library.so", RTLD_NOW); ((int (*)(void))dlsym(l, "outer"))(); dlclose(l); } }\n')
    work.build("library.c", "-shared", "-fPIC", wrapper=("pomp-cc", "--pomp-functions=inner"), output="library.so")
    work.run(work.build("main.c", wrapper=()))
    assert function_visits(work.rows()) == {"inner": 6}


@pytest.mark.parametrize("flags", [("-flto",), ("-static",), ("-ffunction-sections", "-Wl,--gc-sections")],
                         ids=" ".join)
def test_the_list_is_linked_in(work, flags):
    work.write("my list.txt", "fib*\r\nleaf\r\n")
    program = work.build(SOURCES / "registers.c", *flags, wrapper=("pomp-cc", "--pomp-functions=my list.txt"))
    (work.folder / "my list.txt").unlink()
    work.run(program)
    assert function_visits(work.rows()) == {"fibonacci": 177, "leaf": 5}
    assert not (work.folder / "gmon.out").exists()


@pytest.mark.parametrize("flags, launcher", [(("-fsanitize=address",), ()), ((), ("valgrind", "-q", "--tool=none"))])
def test_checkers_find_nothing_of_ours(work, flags, launcher):
    require(*launcher[:1])
    work.run(*launcher, work.build(SOURCES / "registers.c", *flags, wrapper=("pomp-cc", "--pomp-functions")))
    assert function_visits(work.rows())["fibonacci"] == 177


def test_only_what_was_compiled_with_the_option_counts(work, toolchain):
    work.write("library.c", LIBRARY + "static int small(int x) { return x + 1; }\n"
               "int (*volatile hook)(void) = outer; int entry(void) { return small(hook()); }\n")
    work.write("main.c", "int entry(void); int main(void) { return entry() != 3; }\n")
    work.run("pomp-cc", "--pomp-functions", toolchain.cc, "-O2", "-Werror", "-c", "library.c")
    program = work.build("main.c", "library.o", compiler=toolchain.cc)
    work.run(program)
    assert function_visits(work.rows()) == {"entry": 1, "outer": 1, "inner": 2}
    with_list(work, "main\ninner", program)
    assert function_visits(work.rows()) == {"main": 1, "inner": 2}


def test_a_missing_list_stops_the_build(work):
    result = work.run("pomp-cc", "--pomp-functions=gone.txt", SOURCES / "registers.c", status=None)
    assert result.returncode != 0 and "gone.txt" in result.stderr


def test_fortran(work):
    require("gfortran")
    source = SOURCES / "solver.f90"
    expected = work.run(work.build(source, "-O0", compiler="gfortran", wrapper=())).stdout
    program = work.build(source, "-O0", compiler="gfortran", wrapper=("pomp-fc", "--pomp-functions=RELAX,depth,show"))
    assert work.run(program).stdout == expected
    assert function_visits(work.rows()) == {"relax_": 8, "grid::depth": 3, "show": 2}


def test_constructs_that_end_a_function_keep_their_lines(work, toolchain):
    work.write("tails.c", "volatile int n;\n" + "".join(
        f"__attribute__((noinline)) void {name}(void) {{ n = 1;\n#pragma omp barrier\n}}\n" for name in "fg") +
        "int main(void) {\n#pragma omp parallel\n{ f(); g(); n = 2; } }\n")
    program = work.build("tails.c", compiler=toolchain.cc, wrapper=())
    work.run("dpomp", program)
    expected = {(row["file"], row["line"]) for row in select(work.rows(), kind="barrier")}
    with_list(work, "*", program)
    assert {(row["file"], row["line"]) for row in select(work.rows(), kind="barrier")} == expected
    assert len(expected) == 2


def test_one_long_call_among_millions_is_seen(work):
    program = work.build(SOURCES / "rare.c", wrapper=("pomp-cc", "--pomp-functions"))
    longest = float(work.run(program).stdout)
    row, = select(work.rows(), name="count_down")
    assert int(row["visits"]) == 2000000
    assert float(row["time_s"]) > 0.9 * longest


def test_a_child_that_ran_no_fork_handler_counts_its_calls_apart(work):
    work.write("child.c", """#define _GNU_SOURCE
#include <sys/wait.h>
#include <unistd.h>
volatile int calls;
__attribute__((noinline)) void step(void) { calls += 1; calls *= 3; }
int main(void)
{
    int status = 0;
    for (int i = 0; i < 20000; i++) step();
    pid_t child = _Fork();
    for (int i = 0; i < (child ? 0 : 7000); i++) step();
    if (!child) _exit(0);
    waitpid(child, &status, 0);
    return status;
}
""")
    with_list(work, "step", work.build("child.c", wrapper=()), env={"POMP_OUTPUT": "run"})
    counts = [visits(work.rows(profile), name="step") for profile in (work.folder / "run").glob("*.profile")]
    assert sorted(counts) == [7000, 20000]


def test_patches_are_planned_under_a_filter_that_kills_for_binding(work):
    program = work.build(SOURCES / "no_affinity.c", wrapper=())
    work.write("list", "callee\n")
    work.run(program, "dpomp", "-f", "list", program, env={"POMP_OUTPUT": "run"})
    assert visits(work.rows("run"), name="callee") == 1


def test_the_time_of_planning_is_not_part_of_the_run(work):
    for file in [*work.prefix.glob("lib/*.so*"), *work.prefix.glob("lib/pomp-*"), work.prefix / "bin/dpomp"]:
        work.write(f"slow/{file.relative_to(work.prefix)}", file.read_bytes()).chmod(0o755)
    work.write("slow/lib/pomp-functions",
               f'#!/bin/sh\n[ "$1" = plan ] && sleep 1\nexec "{work.prefix}/lib/pomp-functions" "$@"')
    work.write("main.c", "__attribute__((noinline)) int f(int x) { return x * x + 3 * x / 7; }\n"
                         "int main(int count, char **words) { return f(count) == 0; }")
    work.write("list", "f")
    program = work.build("main.c", wrapper=())
    start = time.monotonic()
    work.run("slow/bin/dpomp", "-f", "list", program)
    elapsed = time.monotonic() - start
    assert elapsed > 1 and work.report()["wall_s"] <= elapsed - 1
    assert function_visits(work.rows()) == {"f": 1}
