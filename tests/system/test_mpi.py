"""Measuring MPI calls, under Open MPI and MPICH."""
import json
import re
import shutil
from collections import Counter

import pytest
from harness import PROGRAMS, ROOT, data_warnings, require, select, visits
from mpi_jobs import MPIS, experiments, launch, on_loopback
from pages import page_data, write_page

# Calls, and bytes sent, received and otherwise moved, summed over both ranks of programs/mpi/calls.c.
EXPECTED = {
    "MPI_Init_thread": (2, 0, 0, 0), "MPI_Send": (102, 212, 0, 0), "MPI_Ssend": (1, 16, 0, 0),
    "MPI_Rsend": (4, 0, 0, 0), "MPI_Recv": (2, 0, 12, 0), "MPI_Mrecv": (1, 0, 16, 0), "MPI_Probe": (1, 0, 0, 0),
    "MPI_Sendrecv": (2, 16, 16, 0), "MPI_Sendrecv_replace": (4, 4, 4, 0), "MPI_Isend": (40, 320, 0, 0),
    "MPI_Irecv": (142, 0, 0, 0), "MPI_Waitany": (2, 0, 16, 0), "MPI_Wait": (106, 0, 200, 0),
    "MPI_Startall": (6, 30, 0, 0), "MPI_Allreduce": (2, 0, 0, 16), "MPI_Bcast": (2, 0, 0, 48),
    "MPI_Gatherv": (2, 0, 0, 12), "MPI_Alltoall": (2, 0, 0, 48), "MPI_Ibarrier": (2, 0, 0, 0),
    "MPI_Comm_split": (4, 0, 0, 0), "MPI_Comm_free": (4, 0, 0, 0), "MPI_File_write_at_all": (2, 0, 0, 32),
    "MPI_Put": (2, 0, 0, 24), "MPI_Win_fence": (4, 0, 0, 0), "MPI_Finalize": (2, 0, 0, 0),
}
SMALL = """#include <mpi.h>
int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int x = 1;
    MPI_Allreduce(MPI_IN_PLACE, &x, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return MPI_Finalize();
}
"""


@pytest.fixture(scope="module", params=MPIS)
def mpi(request):
    require(MPIS[request.param].cc)
    return MPIS[request.param]


def totals(report):
    sums = {}
    for row in report["mpi_calls"]:
        sent, received = row["sent_bytes"], row["received_bytes"]
        figures = row["calls"], sent, received, row["bytes"] - sent - received
        sums[row["routine"]] = tuple(map(sum, zip(figures, sums.get(row["routine"], (0, 0, 0, 0)))))
    return sums


def check_calls(report):
    sums = totals(report)
    assert {name: sums.get(name) for name in EXPECTED} == EXPECTED
    assert (sums["MPI_Waitsome"][2], sums["MPI_Testall"][2]) == (304, 30)
    assert [tuple(row.values()) for row in report["communication"]] == [(0, 1, 78, 313), (1, 0, 76, 285)]
    assert not data_warnings(report)


# The C types that each role of routines.def may have.
ROLE_TYPES = {"nNapPgGrl": "int", "tT": "MPI_Datatype", "vVu": "const int[]", "w": "const MPI_Datatype[]",
              "c": "MPI_Comm", "o": "MPI_Comm[]", "q": "MPI_Request[]", "s": "MPI_Status[]", "fik": "int[]",
              "m": "MPI_Message[]"}


def test_the_table_agrees_with_the_header(work):
    require("mpicc.mpich")
    header = work.run("mpicc.mpich", "-E", "-P", "-xc", "-", input="#include <mpi.h>").stdout
    rows = (ROOT / "measure/sources/mpi/routines.def").read_text()
    table = re.findall(r'(?m)^MPI_ROUTINE\((\w+), +\w+, +"(.*)"', rows)
    assert len(table) > 150
    for name, roles in table:
        parameters = re.search(rf"\bint MPI_{name}\(([^)]*)\)", header)[1].split(",")
        assert len(roles) <= len(parameters) <= 13, name
        for role, parameter in zip(roles, parameters):
            base = re.match(r"\s*((const )?\w+)", parameter)[1] + ("[]" if re.search(r"[*[]", parameter) else "")
            assert role == "." or [base] == [each for letters, each in ROLE_TYPES.items() if role in letters], name


def test_one_experiment_with_exact_calls_and_bytes(work, mpi):
    work.build("mpi/calls.c", compiler=mpi.cc)
    said = launch(work, mpi, 2, "./program").stderr
    assert said.count("pomp: ") == 1 and len(experiments(work)) == 1
    report = work.report()
    check_calls(report)
    assert not any("runs" in note for note in report["notes"])
    line = next(number for number, text in enumerate((PROGRAMS / "mpi/calls.c").open(), 1) if "MPI_Ssend" in text)
    rows = work.rows()
    assert visits(rows, name="MPI_Ssend", line=line, rank=0) == 1
    assert visits(rows, name="MPI_Send", rank=1, thread=1) == 25


@pytest.mark.parametrize("place", ["inside", "outside"])
def test_dpomp_on_either_side_of_the_launcher(work, mpi, place):
    work.build("mpi/calls.c", compiler=mpi.cc, wrapper=())
    inside, outside = (["dpomp"], []) if place == "inside" else ([], ["dpomp"])
    said = launch(work, mpi, 2, *inside, "./program", before=outside).stderr
    assert said.count("pomp: ") == 1 and len(experiments(work)) == 1
    check_calls(work.report())


@pytest.mark.parametrize("backend", ["profile", "trace"])
@pytest.mark.parametrize("threads", [1, 4])
def test_each_receive_of_a_long_array_counts_for_the_call_that_completes_it(work, mpi, threads, backend):
    work.build("mpi/arrays.c", compiler=mpi.cc)
    launch(work, mpi, 1, "./program", threads, env={"POMP_BACKEND": backend})
    sums = totals(work.report())
    received = {way: sums[f"MPI_{way}"][2] for way in ("Waitany", "Testany", "Waitsome", "Testsome", "Testall")}
    assert received == dict.fromkeys(received, 50 * 40 * 4 * sum(range(1, threads + 1)))


def test_every_message_of_a_trace_is_matched_and_exported(work, mpi):
    require("otf2-print")
    work.build("mpi/calls.c", compiler=mpi.cc)
    launch(work, mpi, 2, "./program", env={"POMP_BACKEND": "trace"})
    report = work.report()
    check_calls(report)
    assert len(report["messages"]) == 154 and not report["clock_corrections"]
    assert all(message["send_s"] <= message["receive_s"] for message in report["messages"])

    work.run("pomp", "report", "--format=otf2", "-o", "otf2")
    printed = work.run("otf2-print", "-Werror", "-A", "otf2/traces.otf2").stdout
    records = Counter(line.split(" ")[0] for line in printed.splitlines())
    assert "INVALID" not in printed
    assert records["MPI_SEND"] + records["MPI_ISEND"] == records["MPI_RECV"] + records["MPI_IRECV"] == 154
    assert records["MPI_ISEND"] == records["MPI_ISEND_COMPLETE"] == 46
    assert records["MPI_IRECV_REQUEST"] == records["MPI_IRECV"] + records["MPI_REQUEST_CANCELLED"] == 148
    assert records["MPI_COLLECTIVE_BEGIN"] == records["MPI_COLLECTIVE_END"] == 16
    assert records["NON_BLOCKING_COLLECTIVE_COMPLETE"] == 2

    work.run("pomp", "report", "--format=perfetto", "-o", "trace.json")
    events = json.loads((work.folder / "trace.json").read_text())["traceEvents"]
    starts, ends = ({event["id"]: event for event in events if event["ph"] == phase} for phase in "sf")
    assert len(starts) == 154 and all(ends[key]["pid"] != start["pid"] for key, start in starts.items())

    page = page_data(write_page(work, experiments(work)[0]))
    assert page["communication"]["ranks"] == 2 and len(page["summary"]["messages"]) == 154


@pytest.mark.parametrize("binding", ["HEADER", "MODULE", "F08"])
def test_a_fortran_call_counts_once_at_its_own_line(work, mpi, binding):
    require(mpi.fc)
    work.build("mpi/calls.F90", f"-D{binding}", compiler=mpi.fc)
    launch(work, mpi, 2, "./program")
    report = work.report()
    assert totals(report) == {"MPI_Init": (2, 0, 0, 0), "MPI_Irecv": (8, 0, 0, 0), "MPI_Isend": (8, 96, 0, 0),
                              "MPI_Waitall": (8, 0, 96, 0), "MPI_Allreduce": (2, 0, 0, 8),
                              "MPI_Finalize": (2, 0, 0, 0)}
    assert all(row["file"].endswith("calls.F90") for row in report["mpi_calls"])


@pytest.mark.parametrize("form", ["object", "library"])
def test_a_programs_own_tool_keeps_working(work, mpi, form):
    work.write("small.c", SMALL)
    work.write("tool.c", """#include <mpi.h>
        #include <stdio.h>
        int MPI_Allreduce(const void *in, void *out, int n, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
            puts("tool");
            return PMPI_Allreduce(in, out, n, type, op, comm);
        }""")
    work.run(mpi.cc, "-shared", "-fPIC", "tool.c", "-o", "libtool.so")
    work.build("small.c", "tool.c" if form == "object" else "./libtool.so", compiler=mpi.cc)
    assert launch(work, mpi, 2, "./program").stdout.count("tool") == 2
    assert totals(work.report())["MPI_Allreduce"] == (2, 0, 0, 8)


def test_a_stub_library_is_left_alone(work):
    work.write("stubs.c", "int MPI_Init(double x) { return 2 * x; }")
    work.write("main.c", """int MPI_Init(double x);
        __attribute__((weak)) int MPI_Finalize(void);
        int main(void) { return MPI_Init(21) != 42 || MPI_Finalize; }""")
    work.run("gcc", "-shared", "-fPIC", "stubs.c", "-o", "libmpi_stubs.so")
    work.build("main.c", "./libmpi_stubs.so")
    work.run("./program")
    work.run("dpomp", "./program")
    assert not experiments(work)


@pytest.mark.parametrize("soname, claim, is_known", [
    ("libmpi_abi.so.1", ["-DABI_VERSION=1"], True), ("libmpi_abi.so.2", ["-DABI_VERSION=2"], False),
    ("libmpi_abi.so.0", [], False), ("libmpi.so.13", ["-DABI_VERSION=-1"], False)])
def test_only_a_known_interface_is_given_handles(work, soname, claim, is_known):
    work.build("mpi/mock_library.c", "-shared", "-fPIC", f"-Wl,-soname,{soname}", *claim, wrapper=(), output=soname)
    work.run("dpomp", work.build("mpi/mock_library.c", "-DMAIN", soname, "-Wl,-rpath,$ORIGIN", wrapper=()))
    report = work.report()
    assert totals(report)["MPI_Sendrecv_replace"] == ((1, 12, 12, 0) if is_known else (1, 0, 0, 0))
    assert any(f"{soname} is not known for sure" in note for note in report["notes"]) != is_known


def test_a_second_mpi_gets_no_handles_of_the_first(work):
    for name, version in ("first", 1), ("second", 2):
        work.build("mpi/mock_library.c", "-shared", "-fPIC", f"-DABI_VERSION={version}", wrapper=(), output=name)
        work.build("mpi/mock_library.c", "-shared", "-fPIC", "-DMAIN", "-DMPI_Finalize=getpid", f"./{name}",
                   output=f"{name}.so")
    work.write("host.c", """#include <dlfcn.h>
        int main(int argc, char **argv) {
            while (*++argv) ((int (*)(void))dlsym(dlopen(*argv, RTLD_LAZY), "main"))();
        }""")
    work.run(work.build("host.c", "-ldl", wrapper=()), "./first.so", "./second.so")
    report = work.report()
    assert totals(report)["MPI_Sendrecv_replace"] == (2, 12, 12, 0)
    assert any("second is a second MPI library" in note for note in report["notes"])


@pytest.mark.parametrize("launcher", ["flux", "srun"])
def test_a_launcher_under_dpomp_hands_the_interposer_on(work, launcher):
    shutil.copy("/usr/bin/env", work.folder / launcher)
    assert "libpomp-mpi.so" in work.run("dpomp", f"./{launcher}").stdout


def test_a_program_without_mpi_loads_none_of_it(work):
    work.write("main.c", '#include <stdlib.h>\nint main(void) { return system("cat /proc/$PPID/maps"); }')
    work.build("main.c")
    for command in ["./program"], ["dpomp", "./program"]:
        maps = work.run(*command).stdout
        assert "libc.so" in maps and "libpomp-mpi" not in maps


def test_mpi_linked_statically(work):
    require("mpicc.mpich")
    work.write("small.c", SMALL)
    work.run("mpicc.mpich", "-c", "small.c")
    work.run("pomp-cc", "small.o", "-l:libmpich.a", "-l:libhwloc.so.15", "-l:libucp.so.0", "-l:libucs.so.0", "-lm",
             "-o", "program")
    launch(work, MPIS["mpich"], 2, "./program")
    assert totals(work.report())["MPI_Allreduce"] == (2, 0, 0, 8)


def test_mpi_in_a_library_that_is_loaded_later(work, mpi):
    work.write("small.c", SMALL.replace("main", "run"))
    work.write("main.c", """#include <dlfcn.h>
        int main(int argc, char **argv) {
            int (*run)(int, char **) = dlsym(dlopen("./libsmall.so", RTLD_NOW), "run");
            return run(argc, argv);
        }""")
    work.build("small.c", "-shared", "-fPIC", compiler=mpi.cc, output="libsmall.so")
    work.run("gcc", "main.c", "-o", "program")
    launch(work, mpi, 2, "./program")
    assert totals(work.report())["MPI_Allreduce"] == (2, 0, 0, 8)


def test_one_long_wait_among_many_short_calls(work):
    require("mpicc.mpich")
    work.write("main.c", """#include <mpi.h>
        #include <unistd.h>
        int main(int argc, char **argv) {
            int rank;
            MPI_Init(&argc, &argv);
            MPI_Comm_rank(MPI_COMM_WORLD, &rank);
            for (int i = 0; i < 100000; i++) {
                if (rank == 1 && i == 90000) { MPI_Barrier(MPI_COMM_WORLD); usleep(600000); }
                if (rank == 0 && i == 90000) { MPI_Barrier(MPI_COMM_WORLD); }
                MPI_Allreduce(MPI_IN_PLACE, &argc, 1, MPI_INT, MPI_MAX, i == 90000 ? MPI_COMM_WORLD : MPI_COMM_SELF);
            }
            return MPI_Finalize();
        }""")
    work.build("main.c", "-O0", compiler="mpicc.mpich")
    launch(work, MPIS["mpich"], 2, "./program")
    assert totals(work.report())["MPI_Allreduce"] == (200000, 0, 0, 800000)
    assert float(select(work.rows(), name="MPI_Allreduce", rank=0)[0]["time_s"]) > 0.3


def test_one_rank_without_a_launcher(work, mpi):
    work.write("small.c", SMALL)
    work.build("small.c", compiler=mpi.cc, wrapper=())
    on_loopback(work, "dpomp", "./program", env={"OMPI_MCA_btl": "self", "OMPI_MCA_ess_singleton_isolated": "1"})
    assert totals(work.report())["MPI_Allreduce"] == (1, 0, 0, 4)


def test_hpcc_is_valid_under_dpomp(work):
    require("hpcc")
    shutil.copy(PROGRAMS / "mpi/hpccinf.txt", work.folder)
    launch(work, MPIS["openmpi"], 2, "dpomp", "hpcc", env={"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1",
                                                           "OMPI_MCA_mpi_yield_when_idle": "1"})
    results = (work.folder / "hpccoutf.txt").read_text()
    assert "Success=1" in results and "FAILED" not in results
    rows = work.rows()
    for name in "MPI_Allreduce", "MPI_Sendrecv", "dgemm":
        assert {row["rank"] for row in select(rows, name=name) if float(row["time_s"]) > 0} == {"0", "1"}
