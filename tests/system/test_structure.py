"""Findings on a program's OpenMP structure that need real compilers, debug information and source files. The programs
work for a set CPU time, so that load on the machine does not change how many timer samples they get."""
import pytest
from harness import require

BURN = """#include <time.h>
static inline void burn(double seconds) {
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        for (volatile int i = 0; i < 20000; i++) {}
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while (now.tv_sec - start.tv_sec + (now.tv_nsec - start.tv_nsec) * 1e-9 < seconds);
}
"""
C_DIRECTIVES = BURN + """int main(void) {
#pragma omp parallel
    burn(0.001);
#pragma parallel for
    for (int i = 0; i < 10; i++) burn(0.025);
#pragma opm parallel for \\
    schedule(static)
    for (int i = 0; i < 10; i++)
        if (i < 0) {
            i += sizeof "}";
        } else {
            burn(0.025);
        }
#pragma omp for
    for (int i = 0; i < 10; i++) burn(0.025);
// #pragma omp parallel for
    for (int i = 0; i < 10; i++) burn(0.01);
#if 0
#pragma omp parallel for
#endif
    for (int i = 0; i < 10; i++) burn(0.01);
#pragma acc parallel loop
    for (int i = 0; i < 10; i++) burn(0.01);
#pragma parallel for
    for (int i = 0; i < 10; i++) {}
    burn(0.1);
}
"""
FORTRAN_DIRECTIVES = """program directives
  !$omp parallel
  call burn(0.001)
  !$omp end parallel
  !omp parallel do private(j)
  rows: do i = 1, 5
    do j = 1, 2
    end do
    call burn(0.05)
  end do rows
  ! $omp parallel do
  do 10 i = 1, 5
    call burn(0.05)
10 continue
  if (i < 0) then
    !$omp parallel do
    do i = 1, 5; call burn(0.02); end do
  end if
  call burn(0.05)
  !!$omp parallel do
  do i = 1, 5
    call burn(0.02)
  end do
  ! OpenMP parallel loop over the rows would not pay
  do i = 1, 5
    call burn(0.02)
  end do
end program
"""
REDUCTIONS = """#include <stdio.h>
enum { LARGE = 100000 };
static double large[LARGE], small[16];
int main(void) {
    for (int pass = 0; pass < PASSES; pass++) {
#pragma omp parallel for reduction(+ : large)
        for (int i = 0; i < 100; i++) large[(i * 7919 + pass) % LARGE] += 1;
    }
#pragma omp parallel for reduction(+ : small)
    for (unsigned i = 0; i < 100000000; i++) small[i * 2654435761u >> 28] += 1;
    _Pragma("omp parallel for reduction(+ : small)") for (unsigned i = 0; i < 100000000; i++) small[i * i >> 28]++;
    printf("%g\\n", large[7] + small[7]);
}
"""


def lines_of(work, problem):
    return sorted(finding["line"] for finding in work.report()["findings"] if finding["problem"] == problem)


def line_with(text, words):
    return text[:text.index(words)].count("\n") + 1


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_only_directives_that_were_meant_and_cost_time_are_reported(work, compiler):
    require(compiler)
    work.run(work.build(work.write("slips.c", C_DIRECTIVES), compiler=compiler))
    expected = [line_with(C_DIRECTIVES, words) for words in ("#pragma parallel", "#pragma opm", "#pragma omp for")]
    assert lines_of(work, "directive") == expected


def test_mistyped_fortran_sentinels(work):
    require("gfortran")
    work.write("burn.c", BURN + "void burn_(float *seconds) { burn(*seconds); }\n")
    work.run("gcc", "-O2", "-c", "burn.c")
    work.run(work.build(work.write("slips.f90", FORTRAN_DIRECTIVES), "burn.o", compiler="gfortran"))
    assert lines_of(work, "directive") == [line_with(FORTRAN_DIRECTIVES, words) for words in ("!omp", "! $omp")]


@pytest.mark.parametrize("launcher", [(), ("dpomp",)], ids=["pomp-cc", "dpomp"])
def test_loop_directives_that_share_nothing(work, launcher):
    loop = "for (int i = 0; i < 20; i++) burn(0.01);\n"
    text = (BURN + f"int main(void) {{\n#pragma omp for // no team\n{loop}#pragma omp parallel num_threads(2)\n{{\n"
            f"#pragma for\n{loop}#pragma omp for\n{loop}}}\n}}\n")
    work.run(*launcher, work.build(work.write("loops.c", text), wrapper=() if launcher else ("pomp-cc",)))
    assert lines_of(work, "directive") == [line_with(text, words) for words in ("no team", "#pragma for")]


def test_fixed_form_sentinels(work):
    require("gfortran")
    work.write("burn.c", BURN + "void burn_(float *seconds) { burn(*seconds); }\n")
    work.run("gcc", "-O2", "-c", "burn.c")
    loop = "C\n      do {0} i = 1, 5\n        call burn(0.05)\n   {0} continue\n"
    text = ("c$omp parallel\n      call burn(0.001)\nc$omp end parallel\n      !$omp parallel do\n" + loop.format(10)
            + "c omp parallel do\n" + loop.format(20) + "      end\n")
    work.run(work.build(work.write("slips.f", text), "burn.o", compiler="gfortran"))
    assert lines_of(work, "directive") == [line_with(text, words) for words in ("!$omp", "c omp")]


@pytest.mark.parametrize("build, is_reported", [(["pomp-cc", "gcc"], True), (["gcc", "-fopenmp"], False)])
def test_one_file_without_the_flag(work, build, is_reported):
    """A file that has the flag but is not measured also raises no events, but its directives work."""
    text = BURN + "void step(void) {\n#ifdef _OPENMP\n#pragma omp parallel for\n#endif\n" \
                  "for (int i = 0; i < 20; i++) burn(0.01);\n}\n"
    assert work.run(*build, "-O2", "-g", "-c", work.write("step.c", text)).stderr == ""
    main = "void step(void);\nint main(void) {\n#pragma omp parallel\n__asm__(\"\");\nstep();\n}\n"
    work.run(work.build(work.write("main.c", main), "step.o"))
    advice = [finding["advice"] for finding in work.report()["findings"] if finding["problem"] == "directive"]
    assert ["-fopenmp" in each for each in advice] == [True] * is_reported


def test_a_program_without_the_flag_is_told_of_it(work):
    source = work.write("plain.c", "int main(void) {\n#pragma omp parallel\n;\n}\n")
    work.run("pomp-cc", "gcc", source, "-o", "plain")
    work.run("./plain")
    assert "-fopenmp" in work.run("pomp", "report", status=2).stderr


@pytest.mark.parametrize("compiler, passes, wrapper, launcher", [
    ("gcc", 6000, ("pomp-cc",), ()), ("gcc", 6000, (), ("dpomp",)), ("clang-19", 800, ("pomp-cc",), ())])
def test_only_the_large_reduction_is_costly(work, compiler, passes, wrapper, launcher):
    require(compiler)
    source = work.write("bins.c", REDUCTIONS)
    work.run(*launcher, work.build(source, f"-DPASSES={passes}", compiler=compiler, wrapper=wrapper))
    assert lines_of(work, "reduction") == [line_with(REDUCTIONS, "#pragma")]


OBJECT_REDUCTION = """struct Grid {
    double cells[60000] = {};
    __attribute__((noinline)) void merge(const Grid &other) {
        for (int i = 0; i < 60000; i++) cells[i] += other.cells[i];
    }
} grid;
#pragma omp declare reduction(sum : Grid : \\
    omp_out.merge(omp_in))
int main() {
    for (int pass = 0; pass < 6000; pass++) {
#pragma omp parallel for reduction(sum : grid)
        for (int i = 0; i < 100; i++) grid.cells[i * 599] += pass;
    }
}
"""
PASSED_ARRAY = """subroutine deposit(density, i)
  real(8) :: density(300, 400)
  density(i, i) = density(i, i) + 1
end
program particles
  real(8), dimension(300, 400), save :: other, density
  do pass = 1, 6000
    !$omp parallel do reduction(+:density)
    do i = 1, 100
      call deposit(density, i)
    end do
  end do
  print *, density(7, 7)
end
"""


@pytest.mark.parametrize("name, text, compiler", [("grid.cpp", OBJECT_REDUCTION, "g++"),
                                                  ("grid.f90", PASSED_ARRAY, "gfortran")], ids=["object", "passed"])
def test_a_reduction_whose_body_shows_no_array(work, name, text, compiler):
    require(compiler)
    work.run(work.build(work.write(name, text), compiler=compiler))
    assert lines_of(work, "reduction") == [line_with(text, "omp parallel")]


def test_tasks_outside_any_team_are_one_finding(work):
    text = BURN + """int main(void) {
#pragma omp parallel num_threads(2)
    burn(0.001);
    for (int i = 0; i < 10; i++) {
#pragma omp task
        burn(0.004);
#pragma omp task // longer
        burn(0.02);
    }
}
"""
    work.run(work.build(work.write("tasks.c", text)))
    assert lines_of(work, "directive") == [line_with(text, "longer")]


def test_under_dpomp_a_wait_goes_to_the_nowait_loop_before_it(work):
    text = BURN + """int main(void) {
#pragma omp parallel num_threads(2)
    for (int step = 0; step < 4; step++) {
#pragma omp for nowait
        for (int i = 0; i < 2; i++) burn(0.05 * i);
        burn(0);
#pragma omp barrier
    }
}
"""
    work.run("dpomp", work.build(work.write("late.c", text), "-g", wrapper=()))
    assert line_with(text, "nowait") in lines_of(work, "imbalance")


def test_a_long_task_is_blamed_and_not_its_creator(work):
    text = """#include <unistd.h>
int main(void) {
#pragma omp parallel
#pragma omp single nowait
#pragma omp task
    for (int round = 0; round < 4; round++) {
#pragma omp task // long
        usleep(60000);
#pragma omp task
        usleep(1000);
#pragma omp taskwait
    }
}
"""
    work.run(work.build(work.write("tasks.c", text)))
    lines = lines_of(work, "imbalance")
    assert line_with(text, "// long") in lines and line_with(text, "#pragma omp task") not in lines


def test_a_loop_that_others_rely_on_keeps_its_schedule(work):
    text = """#include <unistd.h>
int main(void) {
#pragma omp parallel
    {
#pragma omp for schedule(static) nowait
        for (int i = 0; i < 2; i++) usleep(i * 200000);
#pragma omp for schedule(static)
        for (int i = 0; i < 2; i++) usleep(1);
    }
}
"""
    work.run(work.build(work.write("tied.c", text)))
    [advice] = [finding["advice"] for finding in work.report()["findings"]
                if (finding["problem"], finding["line"]) == ("imbalance", line_with(text, "nowait"))]
    assert "nowait" in advice and "dynamic" not in advice


TASK_WITH_COPY = """#include <string.h>
#include <time.h>
static double sums[8];
static char from[1 << 20], to[1 << 20];
static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}
static void make_tasks(unsigned long size) {
    double table[50000];
    for (int i = 0; i < 50000; i++) table[i] = i;
    for (int i = 0; cpu_seconds() < 0.4; i++) {
#pragma omp task if(0) CLAUSES
        BODY;
    }
#pragma omp taskwait
}
int main(int argc, char **argv) {
#pragma omp parallel num_threads(2)
#pragma omp single
    make_tasks(sizeof from / argc);
    return sums[0] < 0 || to[argc];
}
"""


@pytest.mark.parametrize("launcher", [(), ("dpomp",)], ids=["pomp-cc", "dpomp"])
@pytest.mark.parametrize("clauses, body, is_costly", [
    ("", "sums[0] += table[i % 50000]", True),
    ("shared(table)", "sums[0] += table[i % 50000]", False),
    ("", "memmove(to, from, size)", False)], ids=["copied", "shared", "tail-call"])
def test_tasks_that_copy_an_array(work, toolchain, launcher, clauses, body, is_costly):
    text = TASK_WITH_COPY.replace("CLAUSES", clauses).replace("BODY", body)
    wrapper = {"wrapper": ()} if launcher else {}
    work.run(*launcher, work.build(work.write("copies.c", text), "-g", compiler=toolchain.cc, **wrapper))
    assert lines_of(work, "reduction") == [line_with(text, "#pragma omp task ")] * is_costly


def test_a_taskwait_after_each_task_is_named(work):
    text = """#include <unistd.h>
int main(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
    for (int round = 0; round < 20; round++) {
#pragma omp task
        usleep(round == 3 ? 60000 : 10000);
#pragma omp taskwait
    }
}
"""
    work.run(work.build(work.write("hasty.c", text)))
    [finding] = [each for each in work.report()["findings"] if each["title"] == "Too few tasks"]
    assert finding["figures"]["tasks_at_once"] == 1 and "move that taskwait" in finding["advice"]


TASKS = """static volatile int sink;
void outer(int n);
void leaf(int n) { sink = n; }
void split(int n) {
    sink = n;
    if (n < 2) return;
#pragma omp task
    CALL(n / 2);
#pragma omp task
    CALL(n - n / 2);
WAIT
}
void outer(int n) { split(n); }
int main(void) {
#pragma omp parallel num_threads(2)
#pragma omp single nowait
    for (int i = 0; i < ROUNDS; i++) split(200000);
}
"""


@pytest.mark.parametrize("launcher", [(), ("dpomp",)], ids=["pomp-cc", "dpomp"])
@pytest.mark.parametrize("call, wait, rounds, is_recursive", [
    ("split", "#pragma omp taskwait", "1", True),
    ("outer", "", "1", True),
    ("leaf", "#pragma omp taskwait", "200000", False)], ids=["direct", "mutual", "none"])
def test_tiny_tasks_get_the_advice_for_their_shape(work, toolchain, launcher, call, wait, rounds, is_recursive):
    text = TASKS.replace("CALL", call).replace("WAIT", wait).replace("ROUNDS", rounds)
    wrapper = {"wrapper": ()} if launcher else {}
    work.run(*launcher, work.build(work.write("tasks.c", text), compiler=toolchain.cc, **wrapper))
    advice = " ".join(each["advice"] for each in work.report()["findings"] if each["title"] == "Tasks too small")
    assert ("Cut the recursion off" in advice, "Hand out the items" in advice) == (is_recursive, not is_recursive)
