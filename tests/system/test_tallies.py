"""Atomics and flushes that a wrapped program counts in variables, and reports in batches."""
import signal

import pytest
from harness import select, visits

# Around the size of a batch, and more points than get a variable.
COUNTS = [0, 1, 2, 1024, 1025, 1026, 1027, 2051, 5000]
MANY = 20

C_PROGRAM = """#include <stdlib.h>
long total;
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
            total++;
        orphan(n);
    }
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
    assert 0 < 500 * costs[0] < costs[-1]


def test_a_pause_and_a_user_region_hold_their_own_counts(work):
    add = "for (int i = 0; i < 1500; i++) {\n#pragma omp atomic\ntotal++;\n}\n"
    work.write("main.c", "long total;\nint main(void) {\n#pragma omp parallel num_threads(1)\n{\n" + add +
               "#pragma pomp inst off\n" + add + "#pragma pomp inst on\n"
               "#pragma pomp inst begin(part)\n" + add + "#pragma pomp inst end(part)\n}}")
    work.run(work.build("main.c"))
    assert [row["visits"] for row in select(work.rows(), kind="atomic")] == ["1500", "1500"]


def test_a_killed_run_lacks_less_than_a_batch(work):
    work.write("main.c", "#include <signal.h>\nlong total;\nint main(void) {\n#pragma omp parallel num_threads(1)\n"
               "for (;;) {\n#pragma omp atomic\ntotal++;\nif (total == 100000) raise(SIGKILL);\n}}")
    work.run(work.build("main.c"), status=-signal.SIGKILL)
    assert 100000 - 1024 <= visits(work.rows(), kind="atomic") <= 100000
