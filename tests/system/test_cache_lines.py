"""Samples with registers. Whether threads meet depends on the machine's load, so the simulated machine tests that."""
import pytest
from harness import PROGRAMS

SOURCE = "cache_lines/own_counters.c"
LAUNCHES = [(("pomp-cc",), ()), ((), ("dpomp",))]
TWO_SLEEPING_THREADS = {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}


@pytest.fixture(autouse=True)
def needs_decoder(work):
    if not (work.prefix / "lib" / "pomp-functions").exists():
        pytest.skip("built without Zydis, or not for x86-64")


def is_unchecked(report):
    return any("not checked for false sharing" in note for note in report["notes"])


@pytest.mark.parametrize("wrapper, launcher", LAUNCHES, ids=["pomp-cc", "dpomp"])
def test_a_sound_program_is_checked_without_its_binary_and_keeps_its_flags(work, wrapper, launcher):
    program = work.build(SOURCE, "-lm", wrapper=wrapper)
    assert work.run(*launcher, program).stdout == "0 changed\n"
    program.unlink()
    report = work.report()
    assert not is_unchecked(report)
    assert not {"false_sharing", "contention", "denormals"} & {finding["problem"] for finding in report["findings"]}


def test_the_report_says_that_code_without_symbols_was_not_checked(work):
    work.run("dpomp", work.build(SOURCE, "-lm", "-s", wrapper=()))
    assert is_unchecked(work.report())


def test_a_key_in_a_register_is_not_stored(work):
    work.write("key.c", """#include <time.h>
int main(void)
{
#pragma omp parallel num_threads(1)
    while (clock() < CLOCKS_PER_SEC / 5)
        for (int i = 0; i < 1000000; i++) __asm__ volatile("" : : "r"(0x5EC2E7A1L), "r"(0x7E57DA7A5EL));
}
""")
    work.run(work.build("key.c", "-pie", "-fPIE"), env={"POMP_OUTPUT": "run"})
    assert work.report("run")["hot_lines"]
    stored = b"".join(path.read_bytes() for path in (work.folder / "run").iterdir())
    assert (0x5EC2E7A1).to_bytes(4, "little") not in stored and (0x7E57DA7A5E).to_bytes(5, "little") not in stored


def marked_lines(source: str, mark: str) -> list[int]:
    return [number for number, line in enumerate((PROGRAMS / source).read_text().splitlines(), 1) if mark in line]


def marked_line(source: str, mark: str) -> int:
    [number] = marked_lines(source, mark)
    return number


def findings_of(report: dict, problem: str) -> list[dict]:
    return [finding for finding in report["findings"] if finding["problem"] == problem]


@pytest.mark.parametrize("wrapper, launcher", LAUNCHES, ids=["pomp-cc", "dpomp"])
def test_only_the_regions_that_do_not_divide_their_work_repeat_it(work, toolchain, wrapper, launcher):
    source = "cache_lines/divided_work.c"
    program = work.build(source, "-fno-omit-frame-pointer" if wrapper else "-O2", compiler=toolchain.cc,
                         wrapper=wrapper)
    work.run(*launcher, program, env=TWO_SLEEPING_THREADS | {"POMP_OUTPUT": "sound"})
    for choice in "012":
        work.run(*launcher, program, choice, env=TWO_SLEEPING_THREADS | {"POMP_OUTPUT": choice})
    program.unlink()
    assert not findings_of(work.report("sound"), "replication")
    for choice, line in zip("012", marked_lines(source, "REPEATS")):
        [finding] = findings_of(work.report(choice), "replication")
        assert finding["line"] == line and ("omp single" in finding["advice"]) == (choice == "1")


def test_strides_in_memory_and_in_collapsed_nests_are_found(work, toolchain):
    source = "cache_lines/hidden_strides.c"
    work.run("dpomp", work.build(source, compiler=toolchain.cc, wrapper=()), env=TWO_SLEEPING_THREADS)
    findings = sorted(findings_of(work.report(), "memory_access"), key=lambda finding: finding["line"])
    assert [finding["line"] for finding in findings] == marked_lines(source, "ACROSS")
    assert [finding["figures"]["stride_bytes"] for finding in findings] == pytest.approx([4096, 16384], rel=0.1)


def test_spinning_is_blamed_on_the_statement_that_takes_the_lock(work, toolchain):
    source = "cache_lines/spin_lock.c"
    program = work.build(source, compiler=toolchain.cc)
    work.run(program, env=TWO_SLEEPING_THREADS)
    program.unlink()
    finding = findings_of(work.report(), "contention")[0]
    assert finding["line"] == marked_line(source, "TAKES") and "spin" in finding["evidence"]


@pytest.mark.parametrize("wrapper, launcher", LAUNCHES, ids=["pomp-cc", "dpomp"])
def test_atomic_sums_all_over_an_array_are_one_finding_that_names_its_caller(work, toolchain, wrapper, launcher):
    source = "cache_lines/spread_atomics.c"
    work.run(*launcher, work.build(source, compiler=toolchain.cc, wrapper=wrapper), env=TWO_SLEEPING_THREADS)
    [finding] = [finding for finding in findings_of(work.report(), "contention") if "atomic" in finding["title"]]
    assert 0 <= finding["line"] - marked_line(source, "SUMS") < 4
    assert finding["figures"]["called_at"] == f"spread_atomics.c:{marked_line(source, 'CALLS')}"


def test_hot_loops_are_described_and_the_one_across_rows_is_a_finding(work, toolchain):
    source = "cache_lines/strides.c"
    program = work.build(source, compiler=toolchain.cc, wrapper=())
    work.run("dpomp", program, env=TWO_SLEEPING_THREADS)
    program.unlink()
    report = work.report()
    [finding] = findings_of(report, "memory_access")
    assert (finding["line"], finding["figures"]["stride_bytes"]) == (marked_line(source, "ACROSS"), 2048 * 8)
    loops = {loop["line"]: loop for loop in report["hot_loops"]}
    across, along = loops[marked_line(source, "ACROSS")], loops[marked_line(source, "ALONG")]
    assert (across["access"], across["divides"]) == ("strided", 0)
    assert (along["access"], along["arithmetic"]) == ("in order", "scalar")
    assert along["divides"] > 0 and along["ipc"] is None
    # Each pass down a column crosses the whole matrix, so those samples span it whenever they come.
    assert 16e6 < across["footprint_bytes"] < 34e6
    flag = "-Rpass-analysis=loop-vectorize" if "clang" in toolchain.cc else "-fopt-info-vec-missed"
    assert flag in along["remarks_flag"] and flag in work.run("pomp", "report", "--all").stdout
    [note] = [table["note"] for table in report["tables"] if table["key"] == "hot_loops"]
    assert "strides.c" not in note, "a report may show any of the rows, so the note names none"


def test_hardware_counters_describe_a_loop_that_fills_its_region(work):
    mock = work.build("cache_lines/mock_papi.c", "-shared", "-fPIC", wrapper=(), output="libmock.so")
    program = work.build("cache_lines/strides.c", "-Wl,--no-as-needed", mock)
    work.run(program, env=TWO_SLEEPING_THREADS | {"POMP_COUNTERS": "PAPI_TOT_INS,PAPI_TOT_CYC"})
    assert [loop["ipc"] for loop in work.report()["hot_loops"][:2]] == [2, 2]


# One iteration leaves the second thread idle, whatever the machine's load.
ONE_ROW = """#include <time.h>
float a[1][1 << 18];
int main(void)
{
    while (clock() < CLOCKS_PER_SEC / 2)
#pragma omp parallel for
        for (int i = 0; i < 1; i++)
            for (int j = 0; j < 1 << 18; j++) a[i][j] = 1 / (2 + 1 / (2 + 1 / (2 + 1 / (2 + a[i][j]))));
}
"""


@pytest.mark.parametrize("flag, is_vectorised", [("-ftree-vectorize", True), ("-fno-tree-vectorize", False)])
@pytest.mark.parametrize("wrapper, launcher", LAUNCHES, ids=["pomp-cc", "dpomp"])
def test_only_blocks_of_a_vectorised_loop_get_simd(work, toolchain, wrapper, launcher, flag, is_vectorised):
    program = work.build(work.write("row.c", ONE_ROW), flag, compiler=toolchain.cc, wrapper=wrapper)
    work.run(*launcher, program, env=TWO_SLEEPING_THREADS)
    [finding] = findings_of(work.report(), "imbalance")
    assert "cut it into 2 blocks" in finding["advice"]
    assert ("The code is vectorised" in finding["advice"]) == ("omp simd" in finding["advice"]) == is_vectorised
