"""Timer sampling. The programs burn CPU time, which is what samples count, so a loaded machine changes little."""
import os
import signal
from pathlib import Path

import pytest
from harness import PROGRAMS

PHASES = PROGRAMS / "hot_lines" / "phases.c"


def line_of(mark):
    return next(number for number, line in enumerate(PHASES.read_text().splitlines(), 1) if f"/* {mark} */" in line)


def seconds(report, **wanted):
    return sum(row["time_s"] for row in report["hot_lines"] if all(row[key] == value for key, value in wanted.items()))


def report_of(work, *command, **options):
    work.run(*command, **options)
    report = work.report()
    if any("refused perf_event_open" in note for note in report["notes"]):
        pytest.skip("this system allows no sampling")
    return report


@pytest.fixture(scope="module")
def guest(module_work):
    return module_work.build("hot_lines/guest.c", *module_work.link_flags(), output="guest")


@pytest.fixture(scope="module")
def phases(module_work):
    return module_work.build(PHASES, output="phases")


@pytest.mark.parametrize("wrapper, launcher", [(("pomp-cc",), ()), ((), ("dpomp",))], ids=["pomp-cc", "dpomp"])
def test_lines_are_found_in_their_regions(work, toolchain, wrapper, launcher):
    program = work.build(PHASES, compiler=toolchain.cc, wrapper=wrapper)
    report = report_of(work, *launcher, program, env={"OMP_WAIT_POLICY": "active"})
    for function, region_line, expected in [("read_input", 0, 0.4), ("reorder", 0, 0.2), ("write_output", 0, 0.1),
                                            ("relax", line_of("region: first"), 0.4)]:
        found = seconds(report, function=function, region_line=region_line, file=str(PHASES),
                        line=line_of(f"hot: {function}"))
        assert 0.5 * expected < found < 1.5 * expected
    assert not [row for row in report["hot_lines"] if "omp" in row["function"].lower() + row["place"]]
    if len(os.sched_getaffinity(0)) > 1:
        evidence = {finding["line"]: finding["evidence"] for finding in report["findings"]
                    if "before this region" in finding["title"]}
        assert "in read_input" in evidence[line_of("region: first")]
        assert "reorder" not in evidence[line_of("region: first")]
        assert "in reorder" in evidence[line_of("region: second")]
    assert f"phases.c:{line_of('hot: relax')}" in work.run("pomp", "report").stdout


def test_a_serial_finding_names_who_calls_a_library(work):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("serial code is no problem on one CPU")
    work.write("polls.c", "#include <omp.h>\n__attribute__((noinline)) void poll_clock(void) {\n"
               "for (int i = 0; i < 20000000; i++) omp_get_wtime(); }\n"
               "int main(void) { poll_clock();\n#pragma omp parallel\nomp_get_wtime(); }\n")
    serial, = [each for each in report_of(work, work.build("polls.c"))["findings"] if each["problem"] == "serial"]
    assert "called from poll_clock (hottest at polls.c:3)" in serial["evidence"]


def test_a_killed_run_keeps_its_samples(work, phases):
    report = report_of(work, phases, "kill", status=-signal.SIGKILL)
    assert seconds(report, function="relax") > 0.2
    assert any("after its last event" in note for note in report["notes"])


def test_lines_outlive_the_binary(work):
    program = work.build(PHASES, "-g0")
    work.run(program, env={"POMP_BACKEND": "trace"})
    Path(program).unlink()
    report = report_of(work, "true")
    assert seconds(report, function="relax", line=0) > 0.2
    assert any("-g" in note for note in report["notes"])


def test_the_program_notices_nothing(work, guest):
    assert work.run(guest, "disturbance").stdout == "interrupted 0, signals 0, own timer 1, descriptors 0, threads 1\n"
    assert seconds(report_of(work, "true"), function="measured") > 0.1


def test_a_forked_child_has_samples_of_its_own(work, guest):
    assert 0.4 < seconds(report_of(work, guest, "fork"), function="measured") < 0.8


def test_rings_go_with_their_threads(work, guest):
    assert int(work.run(guest, "churn").stdout) <= 2
    assert seconds(report_of(work, "true"), function="measured") > 0.15


def test_a_pause_is_left_out(work, guest):
    report = report_of(work, guest, "pause")
    assert seconds(report, function="measured") > 0.1 and seconds(report, function="left_out") == 0


def test_sampling_rests_while_a_thread_keeps_switching(work, guest):
    report = report_of(work, guest, "switches")
    assert any("left its CPU thousands of times" in note for note in report["notes"])
    assert 0.5 < seconds(report, function="measured") < 1.5
    assert sum(row["samples"] for row in report["hot_lines"]) > 15


def test_a_full_ring_is_scaled_up(work, guest):
    report = report_of(work, guest, "long", 6.5)
    assert 6 < seconds(report, function="measured") < 7
    assert any("too long for the ring" in note for note in report["notes"])


def test_a_refusal_is_reported(work, guest, phases):
    work.run(guest, "refuse", phases)
    report = work.report()
    assert not report["hot_lines"]
    assert any("refused perf_event_open: Operation not permitted" in note for note in report["notes"])


def test_sampling_can_be_off(work, guest):
    assert work.run(guest, "churn", env={"POMP_SAMPLING": " OFF"}).stdout == "0\n"
    report = work.report()
    assert not report["hot_lines"] and any("POMP_SAMPLING" in note for note in report["notes"])
