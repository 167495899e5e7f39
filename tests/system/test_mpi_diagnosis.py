"""What the report says of hybrid programs. Gains are timings, and are left to tests/bench/bench_mpi.py."""
import pytest
from harness import PROGRAMS, ROOT, require
from mpi_jobs import MPIS, launch

EXAMPLE = ROOT / "examples/hybrid"
TRACE = {"POMP_BACKEND": "trace"}


def marked_line(path, mark):
    return next(number for number, text in enumerate(path.open(), 1) if "omp parallel" in text and mark in text)


def first_line(report, problem):
    return next((finding["line"] for finding in report["findings"] if finding["problem"] == problem), None)


def check_example(report, source):
    assert first_line(report, "late_sender") == marked_line(source, "late sender")
    assert first_line(report, "rank_imbalance") == marked_line(source, "rank imbalance")
    assert {"late_sender", "wait_at_barrier", "wait_at_nxn"} <= {row["state"] for row in report["mpi_waits"]}


@pytest.mark.parametrize("name", ["hybrid.c", "hybrid.f90"])
@pytest.mark.parametrize("mpi", MPIS.values(), ids=MPIS)
def test_the_example_is_blamed_on_the_code_that_was_late(work, mpi, name):
    require(mpi.cc, mpi.fc)
    work.build(EXAMPLE / name, compiler=mpi.cc if name.endswith(".c") else mpi.fc)
    launch(work, mpi, 2, "./program", env=TRACE)
    check_example(work.report(), EXAMPLE / name)


def test_a_profile_shows_the_imbalance_and_the_idle_threads(work):
    mpi = MPIS["mpich"]
    require(mpi.cc)
    work.build(EXAMPLE / "hybrid.c", compiler=mpi.cc)
    launch(work, mpi, 2, "./program")
    report = work.report()
    assert first_line(report, "rank_imbalance") == marked_line(EXAMPLE / "hybrid.c", "rank imbalance")
    assert "MPI_Recv" in (EXAMPLE / "hybrid.c").read_text().splitlines()[first_line(report, "mpi_idle") - 1]


@pytest.mark.parametrize("kind, state, problem", [
    ("receiver", "late_receiver", "late_receiver"), ("probe", "late_sender", "late_sender"),
    ("broadcast", "late_broadcast", "rank_imbalance"), ("reduce", "early_reduce", "rank_imbalance"),
    ("nonblocking", "wait_at_nxn", "rank_imbalance")])
def test_the_longer_work_is_blamed_and_not_the_last(work, kind, state, problem):
    mpi = MPIS["mpich"]
    require(mpi.cc)
    work.build("mpi/waits.c", compiler=mpi.cc)
    launch(work, mpi, 2, "./program", kind, env=TRACE)
    report = work.report()
    assert state in [row["state"] for row in report["mpi_waits"][:2]]
    assert first_line(report, problem) == marked_line(PROGRAMS / "mpi/waits.c", "late")


def test_threads_that_wait_for_a_call_in_a_master_block(work):
    mpi = MPIS["mpich"]
    require(mpi.cc)
    work.write("main.c", """#include <mpi.h>
        #include <unistd.h>
        int main(int argc, char **argv) {
            int level, rank;
            MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
            MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        #pragma omp parallel
            for (int step = 0; step < 2; step++) {
                usleep(rank == step ? 200000 : 0);
        #pragma omp master
                MPI_Barrier(MPI_COMM_WORLD);
        #pragma omp barrier
            }
            return MPI_Finalize();
        }""")
    work.build("main.c", compiler=mpi.cc)
    launch(work, mpi, 2, "./program")
    assert first_line(work.report(), "mpi_idle") == 11
    launch(work, mpi, 2, "./program", env=TRACE)
    assert first_line(work.report(), "rank_imbalance") == 7


def test_clocks_that_are_offset_and_drift_are_aligned(work):
    mpi = MPIS["mpich"]
    require(mpi.cc)
    work.build(EXAMPLE / "hybrid.c", compiler=mpi.cc)
    work.run("gcc", "-shared", "-fPIC", PROGRAMS / "mpi/other_clock.c", "-o", "clock.so")
    work.write("rank", """case $PMI_RANK in
        1) export LD_PRELOAD=./clock.so CLOCK_OFFSET=3600.25 CLOCK_RATE=0;;
        2) export LD_PRELOAD=./clock.so CLOCK_OFFSET=-7.5 CLOCK_RATE=4e-4;;
        esac
        exec ./program""")
    launch(work, mpi, 3, "sh", "rank", env=TRACE)
    report = work.report()
    offsets = {row["rank"]: row["offset_s"] for row in report["clock_corrections"]}
    assert offsets == pytest.approx({1: -3600.25, 2: 7.5}, abs=0.1)
    assert len(report["messages"]) == 20
    error = sum(row["error_s"] for row in report["clock_corrections"])
    assert all(0 < row["send_s"] <= row["receive_s"] + error < 600 for row in report["messages"])
    check_example(report, EXAMPLE / "hybrid.c")


def test_an_aborted_job_names_its_incomplete_ranks(work):
    mpi = MPIS["openmpi"]
    require(mpi.cc)
    work.build("mpi/waits.c", compiler=mpi.cc)
    launch(work, mpi, 2, "./program", "abort", status=3, env=TRACE)
    warnings = " ".join(work.report()["warnings"])
    assert "ended by MPI_Abort at waits.c" in warnings
    assert "ranks 0-1 did not end normally" in warnings or "rank 0 did not end normally" in warnings


def test_a_rank_that_is_not_measured_holds_up_nothing(work):
    mpi = MPIS["mpich"]
    require(mpi.cc)
    work.build(EXAMPLE / "hybrid.c", compiler=mpi.cc, wrapper=())
    launch(work, mpi, 2, "dpomp", "./program", ":", "-n", 1, "./program", env=TRACE)
    report = work.report()
    assert "rank 2 of 3 left no profile" in " ".join(report["warnings"])
    assert len(report["messages"]) == 10
    work.run("pomp", "report", "--format=otf2", "-o", "otf2")
