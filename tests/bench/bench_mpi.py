"""The cost of measuring an MPI call, and the gains predicted for examples/hybrid against its real repairs.

Cost: the best batch of calls that one rank makes to itself, built with pomp-cc, less the same for the plain build; the
best of three runs of each.

Gains: the example runs on two ranks of two threads with the trace back end. The real gain is the time that the plain
build prints, less the time that it prints with the repair; the better of two runs of each.
"""
from pathlib import Path

from harness import ROOT
from mpi_jobs import MPIS, launch

PROGRAMS = Path(__file__).resolve().parent / "programs"
CALLS = "MPI_Allreduce", "MPI_Sendrecv", "MPI_Irecv, MPI_Isend and MPI_Waitall"
REPAIRS = {"late_sender": "send-first", "rank_imbalance": "balance"}


def build(work, source, compiler):
    for wrapper, output in ((), "plain"), (("pomp-cc",), "measured"):
        work.build(source, compiler=compiler, wrapper=wrapper, output=output)


def costs(work, mpi, source, compiler):
    build(work, PROGRAMS / source, compiler)
    plain, measured = (map(min, zip(*(map(float, launch(work, mpi, 1, program).stdout.split()) for _ in range(3))))
                       for program in ("./plain", "./measured"))
    for calls, before, after in zip(CALLS, plain, measured):
        yield f"Added to each call of {calls}, {source}, {mpi.name}", after - before, "ns", "at most 40"


def gains(work, mpi, source, compiler):
    def seconds(*arguments):
        return min(float(launch(work, mpi, 2, "./plain", *arguments).stdout.split()[0]) for _ in range(2))

    build(work, ROOT / "examples/hybrid" / source, compiler)
    launch(work, mpi, 2, "./measured", env={"POMP_BACKEND": "trace"})
    findings, faulty = work.report()["findings"], seconds()
    for problem, repair in REPAIRS.items():
        predicted = next(finding["gain_s"] for finding in findings if finding["problem"] == problem)
        share = 100 * predicted / (faulty - seconds(repair))
        yield f"Predicted over real gain, {problem}, {source}, {mpi.name}", share, "%", "80 to 120"


def figures(work):
    for mpi in MPIS.values():
        yield from costs(work, mpi, "mpi_calls.c", mpi.cc)
        yield from costs(work, mpi, "mpi_calls.f90", mpi.fc)
    for mpi in MPIS.values():
        yield from gains(work, mpi, "hybrid.c", mpi.cc)
        yield from gains(work, mpi, "hybrid.f90", mpi.fc)
