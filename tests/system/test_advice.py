"""Patches from real runs: they apply, compile, keep the program's result, and are withheld where they are not safe."""
import os

import pytest
from harness import TOOLCHAINS, require

# The second half of the iterations sleep, so that the wait is long whatever the scheduling.
SKEWED_C = """#include <omp.h>
#include <stdio.h>
#include <unistd.h>
%s
int main(int argc, char **argv) {
    int n = 39 + argc, sum = 0, state = 0;
%s
    for (int i = 0; i < n; i++) {
        if (i >= n / 2) usleep(10000);
        sum += i + %s;
    }
    printf("%%d\\n", sum + state);
}
"""
DIRECTIVE = "#pragma omp parallel for reduction(+ : sum)"

SKEWED_FORTRAN = """      program skewed
      interface
      subroutine usleep(micro) bind(c)
      integer, value :: micro
      end subroutine
      end interface
      n = 40
      k = 0
%s
      do i = 1, n
      if (i > n / 2) call usleep(10000)
      k = k + i
      end do
      print *, k
      end
"""
SOURCES = {
    "src dir/a b.cpp": ("g++", "\ufeff" + SKEWED_C % ("", f"\t{DIRECTIVE} \\\n schedule(static) // why", "0")),
    "free.f90": ("gfortran", SKEWED_FORTRAN % f"!$omp parallel do &\n!$omp& {'reduction(+:k)':>120} ! why"),
    "fixed.f": ("gfortran", SKEWED_FORTRAN % f"C$OMP PARALLEL DO SCHEDULE(STATIC){'REDUCTION(+:K)':>38}"),
    "cards.f": ("gfortran",
                SKEWED_FORTRAN % f"{'C$OMP PARALLEL DO REDUCTION(+:K)':72}SKEW0090\nC$OMP+SCHEDULE(STATIC)"),
}


def imbalance(work):
    return next(finding for finding in work.report()["findings"] if finding["problem"] == "imbalance")


@pytest.mark.parametrize("name", SOURCES)
def test_a_patch_applies_and_keeps_the_result(work, name):
    compiler, text = SOURCES[name]
    require(compiler, "patch")
    source = work.write(name, text.replace("\n", "\r\n").rstrip())
    original = source.read_bytes()
    before = work.run(work.build(name, compiler=compiler)).stdout
    finding = imbalance(work)
    assert finding["figures"]["iterations"] == 40 and finding["patch_folder"] == str(work.folder)
    assert "schedule(dynamic, 1)" in finding["changed_lines"].lower()
    assert finding["changed_lines"].splitlines()[0] in work.run("pomp", "report", "--all").stdout
    work.run("pomp", "report", "-o", "advice.patch")
    assert (work.folder / "advice.patch").read_bytes().endswith(finding["patch"].encode())
    assert source.read_bytes() == original

    work.run("patch", "--batch", "--fuzz=0", "-p1", "-i", "advice.patch")
    assert work.run(work.build(name, compiler=compiler)).stdout == before
    assert "GOMP_loop_nonmonotonic_dynamic_next" in work.run("nm", "-u", "program").stdout


@pytest.mark.parametrize("toolchain", TOOLCHAINS.values(), ids=TOOLCHAINS)
def test_a_binary_gets_a_patch_until_its_source_changes(work, toolchain):
    require(toolchain.cc)
    source = work.write("a.c", SKEWED_C % ("", DIRECTIVE, "0"))
    program = work.build("a.c", compiler=toolchain.cc, wrapper=())
    work.run("dpomp", program)
    assert f"\n+{DIRECTIVE} schedule(" in imbalance(work)["patch"]
    os.utime(source, ns=(0, program.stat().st_mtime_ns + 1))
    assert "patch" not in imbalance(work)


def test_a_loop_that_ends_one_branch_of_its_team_gets_a_patch(work):
    work.write("a.c", """#include <unistd.h>
int main(void) {
    for (int pass = 0; pass < 2; pass++)
#pragma omp parallel
        if (pass) {
#pragma omp for
            for (int i = 0; i < 40; i++) if (i >= 20) usleep(10000);
        } else {
#pragma omp for
            for (int i = 0; i < 40; i++) getpid();
        }
}
""")
    work.run(work.build("a.c"))
    assert "\n+#pragma omp for schedule(" in imbalance(work)["patch"]


def test_a_changed_source_gets_no_patch(work):
    text = SKEWED_C % ("", DIRECTIVE, "0")
    work.run(work.build(work.write("a.c", text)))
    work.write("a.c", text.replace("39", "49"))
    assert "schedule(dynamic, 1)" in imbalance(work)["advice"] and "patch" not in imbalance(work)
    result = work.run("pomp", "report", "--format=patch")
    assert not result.stdout and "no finding has a change" in result.stderr


@pytest.mark.parametrize("top, directive, term, reason", [
    ('#include "own.h"', DIRECTIVE, "own++", "threadprivate"),
    ("", DIRECTIVE, "omp_get_thread_num()", "thread's number"),
    ("", DIRECTIVE + " firstprivate(state)", "state++", "firstprivate"),
    ('#define SHARED _Pragma("omp parallel for reduction(+ : sum)")', "SHARED", "0", "Add schedule(dynamic, 1)"),
    ("#define SCHEDULE schedule(static)", DIRECTIVE + " SCHEDULE", "0", "schedule(dynamic, 1)"),
], ids=["threadprivate", "thread number", "firstprivate", "macro", "clause from a macro"])
def test_no_patch_where_it_could_do_harm(work, top, directive, term, reason):
    work.write("own.h", "int own;\n#pragma omp threadprivate(own)\n")
    work.run(work.build(work.write("a.c", SKEWED_C % (top, directive, term))))
    finding = imbalance(work)
    assert reason in finding["advice"] and "patch" not in finding


ASKS = "#include <omp.h>\nint mine(void) { return omp_get_thread_num() / 64; }\n"
HELLO = """void hello(void) {
#pragma omp parallel
    { int me = omp_get_thread_num(); if (me > 64) printf("%d", me); }
}"""


@pytest.mark.parametrize("wrapped", [True, False], ids=["wrapper", "dpomp"])
@pytest.mark.parametrize("top, term, wanted", [
    ("int mine(void);\nint outer(void) { return mine(); }", "outer()", "not safe here"),
    ('#include "macros.h"', "ME / 64", "not safe here"),
    ("int mine(void);\nint (*volatile pointer)(void) = mine;", "pointer()", "may be called indirectly"),
    (HELLO, "0", None),
], ids=["another file", "macro", "pointer", "unrelated"])
def test_the_thread_number_is_followed_through_the_program(work, wrapped, top, term, wanted):
    work.write("macros.h", "#define ME omp_get_thread_num()\n")
    sources = work.write("a.c", SKEWED_C % (top, DIRECTIVE, term)), work.write("b.c", ASKS)
    work.run(*([work.build(*sources)] if wrapped else ["dpomp", work.build(*sources, wrapper=())]))
    finding = imbalance(work)
    assert (wanted in finding["advice"] and "patch" not in finding) if wanted else "patch" in finding


@pytest.mark.parametrize("flags, product, wanted", [
    (["-c"], "b.o", "not all of its source could be read"),
    (["-g", "-shared", "-fPIC"], "libb.so", "not safe here"),
], ids=["no debug information", "library"])
def test_the_thread_number_is_followed_into_code_that_was_built_apart(work, flags, product, wanted):
    work.run("gcc", "-fopenmp", *flags, work.write("b.c", ASKS), "-o", product)
    work.run(work.build(work.write("a.c", SKEWED_C % ("int mine(void);", DIRECTIVE, "mine()")), work.folder / product))
    finding = imbalance(work)
    assert wanted in finding["advice"] and "patch" not in finding
