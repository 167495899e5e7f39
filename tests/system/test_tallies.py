"""Atomics and flushes that a wrapped program counts in variables, and reports in batches."""
import signal

import pytest
from harness import visits

# Around the size of a batch, and more points than get a variable.
COUNTS = [0, 1, 2, 1024, 1025, 1026, 1027, 2051, 5000]
MANY = 20

C_PROGRAM = """#include <math.h>
#include <stdlib.h>
long total;
static double one(void) { return 1; }
void orphan(int n) {
#pragma omp for
    for (int i = 0; i < 2 * n; i++) {
#pragma omp flush
    }
}
int main(int count, char **words) {
    int n = atoi(words[1]);
#pragma omp parallel for default(none) shared(total, n)
    for (int i = 0; i < 2 * n; i++) {
""" + "#pragma omp atomic\ntotal++;\n" * MANY + """    }
#pragma omp parallel
    {
        for (int i = 0; i < n; i++)
#pragma omp atomic
            total += (long)fabs(one());
    }
#pragma omp parallel
    orphan(n);
    return total != 2 * n * %d;
}
""" % (MANY + 1)

FORTRAN_PROGRAM = """subroutine orphan(n)
!$omp do
do i = 1, 2 * n
!$omp flush
end do
end
character(9) word
integer total
call get_command_argument(1, word)
read (word, *) n
total = 0
!$omp parallel do default(none) shared(total, n)
do i = 1, 2 * n
""" + "!$omp atomic\ntotal = total + 1\n" * MANY + """end do
!$omp parallel
do i = 1, n
!$omp atomic
total = total + 1
end do
!$omp end parallel
!$omp parallel
call orphan(n)
!$omp end parallel
if (total /= 2 * n * %d) stop 1
end
""" % (MANY + 1)


@pytest.mark.parametrize("backend", ["profile", "trace"])
@pytest.mark.parametrize("language", ["c", "f90"])
def test_counts_are_exact(work, toolchain, language, backend):
    source = work.write(f"main.{language}", C_PROGRAM if language == "c" else FORTRAN_PROGRAM)
    program = work.build(source, compiler=toolchain.cc if language == "c" else "gfortran",
                         wrapper=("pomp-cc" if language == "c" else "pomp-fc",))
    for count in COUNTS:
        work.run(program, count, env={"POMP_BACKEND": backend, "POMP_OUTPUT": f"run{count}"})
        counts = [int(row["visits"]) for row in work.rows(f"run{count}") if row["kind"] in ("atomic", "flush")]
        assert counts == ([count] * 2 * (MANY + 2) if count else [])


def test_a_batch_is_one_event_in_the_stated_cost(work):
    work.run(work.build(work.write("main.c", C_PROGRAM)), 100000)
    costs = sorted(region["overhead_s"] for region in work.report()["regions"] if region["kind"] == "atomic")
    assert 0 < 500 * costs[16] < costs[17]


@pytest.mark.parametrize("statement, count", [
    ("if (i == 1499) exit(0);", 1500),
    ("if (i == 1499) give_up();", 1500),
    ("if (i == 1499) (*leave)(0);", 1500),
    ("if (i == 1499) raise(SIGKILL);", 1500),
    ("if (i == 99) pause_counting();", 100),
    ("if (i == 99) {\n#pragma pomp inst off\n}", 100),
    ("if (i == 999 && fork()) wait(0);", 4000 + 3000)])
def test_counts_are_exact_where_the_loop_is_left_or_paused(work, statement, count):
    work.write("main.c", "#include <stdlib.h>\n#include <sys/wait.h>\n#include <unistd.h>\nlong total;\n"
               "void (*leave)(int) = exit;\nstatic void give_up(void) { exit(0); }\n"
               "static void pause_counting(void) {\n#pragma pomp inst off\n}\n"
               "int main(void) {\n#pragma omp for\nfor (int i = 0; i < 4000; i++) {\n"
               f"#pragma omp atomic\ntotal++;\n{statement}\n}}}}")
    work.run(work.build("main.c"), status=None)
    assert visits(work.rows(), kind="atomic") == count


def test_a_fortran_loop_that_stops_has_its_count(work):
    work.write("main.f90", "n = 0\n!$omp do\ndo i = 1, 4000\n!$omp atomic\nn = n + 1\n"
                           "if (n == 1500) stop\nend do\nend\n")
    work.run(work.build("main.f90", compiler="gfortran", wrapper=("pomp-fc",)))
    assert visits(work.rows(), kind="atomic") == 1500


def test_a_crashed_run_lacks_at_most_a_batch(work):
    work.write("main.c", "long total, *volatile nowhere;\nint main(void) {\n#pragma omp parallel num_threads(1)\n"
               "for (;;) {\n#pragma omp atomic\ntotal++;\nif (total == 100000) *nowhere = 1;\n}}")
    work.run(work.build("main.c"), status=-signal.SIGSEGV)
    assert 100000 - 1024 <= visits(work.rows(), kind="atomic") < 100000
