"""pomp report: its text, CSV and JSON, how it finds an experiment, and what it does with a bad one."""
import math
import os
import pty
import shutil
import subprocess

import pytest
from harness import PROGRAMS, select, visits

ODD_NAMES = ['a,"b"', "=cmd|x", "<script>", "\x1b[2Jclear", "two\nlines", "漢字" * 150, os.fsdecode(b"\xff")]


@pytest.fixture(scope="module")
def phases(module_work):
    return module_work.build("reports/phases.c", output="phases")


@pytest.fixture
def run(work, phases):
    work.run(phases, 20, 20, 20, env={"POMP_OUTPUT": "run"})
    return work.folder / "run"


def error_of(work, *arguments):
    result = work.run("pomp", *arguments, status=2)
    assert result.stdout == "" and result.stderr.startswith("pomp: ") and result.stderr.count("\n") == 1
    return result.stderr


def test_csv_has_a_row_for_each_region_and_thread(work, run):
    rows = work.rows()
    assert [(row["kind"], row["thread"], row["visits"]) for row in select(rows, line=11)] == [
        ("parallel", "0", "1"), ("parallel", "1", "1"), ("loop", "0", "1"), ("loop", "1", "1")]
    for row in rows:
        assert row["file"].endswith("phases.c") and row["rank"] == "0"
        assert float(row["time_s"]) >= max(0.0099, float(row["wait_s"]))


def test_json_adds_up(work, run):
    report = work.report()
    whole, *factors = [efficiency["value"] for efficiency in report["efficiencies"]]
    assert math.prod(factors) == pytest.approx(whole)
    seconds = {metric["key"]: metric["time_s"] for metric in report["metrics"]}
    assert seconds["time"] == pytest.approx(2 * report["wall_s"])
    for key in {metric["parent"] for metric in report["metrics"]} - {None}:
        assert seconds[key] == pytest.approx(sum(m["time_s"] for m in report["metrics"] if m["parent"] == key))
    for path in report["paths"]:
        assert sum(path["by_thread"]["time_s"]) == pytest.approx(path["time_s"], abs=1e-6)
    assert report["ending"] == "normal" and report["blas"] == [] and report["overhead_s"] > 0


@pytest.mark.parametrize("threads", [2, 8, 70])
@pytest.mark.parametrize("columns", [50, 80, 120])
def test_text_fits_the_terminal(work, phases, threads, columns):
    work.run(phases, 30, 4, 4, env={"OMP_NUM_THREADS": str(threads)})
    text = work.run("pomp", "report", env={"COLUMNS": str(columns), "LC_ALL": "C.UTF-8"}, encoding="utf-8").stdout
    assert max(map(len, text.splitlines())) <= columns and "\x1b" not in text
    assert "phases.c:11" in text and "Parallel efficiency" in text and "Measuring cost" in text


def test_text_is_ascii_in_the_c_locale(work, run):
    assert work.run("pomp", "report", "--all", env={"LC_ALL": "C"}).stdout.isascii()


@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_on_a_terminal(work, run, no_color):
    near, far = pty.openpty()
    with work.start("pomp", "report", stdout=far, env={"TERM": "xterm", "NO_COLOR": no_color}):
        os.close(far)
        text = subprocess.run(["cat"], stdin=near, capture_output=True).stdout
    os.close(near)
    assert b"Hot regions" in text and (b"\x1b[" in text) != bool(no_color)


def test_names_stay_text(work):
    work.run("gcc", PROGRAMS / "reports/names.c", *work.link_flags(), "-o", "names")
    work.run("./names", *(f"0*type=user*name={name}*file={name}*slines=1**" for name in ODD_NAMES))
    assert [path["name"] for path in work.report()["paths"][1:]] == ODD_NAMES[:-1] + ["\ufffd"]
    assert [row["name"] for row in work.rows()] == [
        'a,"b"', "'=cmd|x", "<script>", "\ufffd[2Jclear", "two\nlines", ODD_NAMES[5], "\ufffd"]
    text = work.run("pomp", "report", "--all").stdout
    assert "\x1b" not in text and "two lines" in text


def test_runs_into_one_folder_are_summed(work, phases, run):
    work.run(phases, 0, 0, 0, env={"POMP_OUTPUT": "run"})
    assert visits(work.rows(), kind="loop", line=11, thread=1) == 2
    assert "sum of 2 runs" in work.run("pomp", "report", "--all").stdout


def test_the_newest_run_is_the_default_whatever_its_folder_was_used_for(work, phases, run):
    work.run(phases, 1, 2, 3)
    work.run("pomp", "report", "-o", "run/report.txt", "run")
    work.write("unrelated/login.profile", "export PATH\n")
    assert work.report()["command"].endswith("1 2 3")
    assert "run" in work.run("pomp", "report", env={"POMP_OUTPUT": "run"}).stdout.splitlines()[0]


def test_output_takes_its_format_from_its_ending(work, run):
    work.run("pomp", "report", "-o", "a b.CSV")
    assert (work.folder / "a b.CSV").read_text().startswith("kind,name,file,line,rank,thread,visits,time_s,wait_s")


def test_output_never_replaces_a_profile(work, run):
    [profile] = run.glob("*.profile")
    error_of(work, "report", "-o", profile)
    assert work.report()["wall_s"] > 0


def test_errors_say_what_to_do(work, run):
    (work.folder / "empty").mkdir()
    assert "nowhere does not exist" in error_of(work, "report", "nowhere")
    assert "holds no measurement" in error_of(work, "report", "empty")
    assert "csv" in error_of(work, "report", "--format=pdf")
    assert "POMP_BACKEND=trace" in error_of(work, "report", "--format=perfetto")
    assert "cannot write" in error_of(work, "report", "-o", "nowhere/report.txt")
    assert "No space" in error_of(work, "report", "-o", "/dev/full")
    assert "--help" in error_of(work, "report", "--colour")
    assert "--help" in error_of(work, "repot")
    shutil.rmtree(run)
    assert "pomp-cc" in error_of(work, "report")


@pytest.mark.parametrize("spoil", [lambda data: b"", lambda data: b"some text\n" * 100,
                                   lambda data: data[:8] + b"\x63" + data[9:]], ids=["empty", "foreign", "newer"])
def test_an_unreadable_file_is_named_and_the_rest_is_reported(work, run, spoil):
    [profile] = run.glob("*.profile")
    work.write("run/bad.profile", spoil(profile.read_bytes()))
    assert any("bad.profile" in warning for warning in work.report("run")["warnings"])
    assert "bad.profile" in work.run("pomp", "report", "--format=csv", "run").stderr
    assert visits(work.rows("run"), kind="loop") == 4
    profile.unlink()
    assert "bad.profile" in error_of(work, "report", "run")


def test_a_truncated_file_still_reports(work, run):
    [profile] = run.glob("*.profile")
    os.truncate(profile, profile.stat().st_size - 100)
    report = work.report("run")
    assert f"run/{profile.name} is truncated; what is intact is reported." in report["warnings"]
    assert report["regions"] and not report["healthy"]


@pytest.mark.parametrize("command", [[], ["report"], ["diff"], ["scale"], ["top"]])
def test_help_and_version(work, command):
    assert "Usage" in work.run("pomp", *command, "--help").stdout
    assert work.run("pomp", *command, "--version").stdout.startswith("pomp 0.")


@pytest.mark.parametrize("directive, is_a_cost", [("parallel for", True), ("parallel", False)])
def test_counting_a_flush_costs_time_unless_it_may_be_spinning(work, directive, is_a_cost):
    work.write("main.c", f"int main(void) {{\n#pragma omp {directive}\n"
               "for (int i = 0; i < 1000; i++) {\n#pragma omp flush\n}}")
    work.run(work.build("main.c"))
    flush, = (region for region in work.report()["regions"] if region["kind"] == "flush")
    assert (flush["overhead_s"] > 0) == is_a_cost
