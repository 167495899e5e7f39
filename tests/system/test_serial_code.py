"""Serial time goes to the code that ran, and the advice is one that its user can follow."""
import os
import sys

import pytest
from harness import PROGRAMS, require

STAGES = PROGRAMS / "serial/stages.c"
BURN = "import time\nend = time.process_time() + 0.3\nwhile time.process_time() < end:\n    sum(range(20000))\n"
pytestmark = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="serial code is no problem on one CPU")


def serial_findings(report: dict) -> dict[str, list[dict]]:
    found: dict[str, list[dict]] = {}
    for finding in report["findings"]:
        found.setdefault(finding["title"].removeprefix("Serial code in "), []).append(finding)
    return found


@pytest.fixture(scope="module")
def stages(module_work) -> dict[str, list[dict]]:
    module_work.run(module_work.build(STAGES), env={"POMP_OUTPUT": "stages"})
    return serial_findings(module_work.report("stages"))


@pytest.fixture(scope="module")
def script(module_work) -> dict:
    (module_work.folder / "site-packages/shape").mkdir(parents=True)
    library = "site-packages/shape/_core.abi3.so"
    module_work.build("serial/package.c", "-shared", "-fPIC", "-g0", "-s", wrapper=(), output=library)
    module_work.write("slow_import.py", BURN)
    module_work.write("main.py", f"import ctypes, slow_import\n{BURN}core = ctypes.CDLL('./{library}')\n"
                                 "core.prepare()\ncore.solve()\n")
    module_work.run("dpomp", sys.executable, "main.py", env={"POMP_OUTPUT": "script"})
    return module_work.report("script")


def test_a_function_is_one_finding_whatever_region_follows(stages):
    finding, = stages["mix"]
    assert "a = a /" in STAGES.read_text().splitlines()[finding["line"] - 1]
    assert finding["figures"]["alone_s"] > 0.3


def test_the_advice_knows_what_threads_cannot_share(stages):
    assert "own generator" in stages["draw"][0]["advice"]
    assert "binary" in stages["print"][0]["advice"] and "Parallelise" not in stages["print"][0]["advice"]
    assert "is called at stages.c:" in stages["draw"][0]["evidence"]


def test_imports_the_script_and_a_library_are_kept_apart(script):
    found = serial_findings(script)
    imports = sum(row["time_s"] for row in script["hot_lines"] if row["place"] == "start-up")
    assert imports > 0.15 and "Start-up (imports" in script["verdict"]
    assert 0.15 < found["the script"][0]["figures"]["alone_s"] < 0.5
    assert "in prepare" in found["shape._core"][0]["evidence"]


def test_nobody_is_told_to_edit_or_rebuild_a_package(script):
    assert "solve" in [region["label"] for region in script["regions"]]
    for finding in script["findings"]:
        assert finding["problem"] != "imbalance" or "inside shape._core" in finding["advice"]
    for text in [finding["advice"] for finding in script["findings"]] + script["notes"]:
        assert "Parallelise" not in text and "--pomp-functions" not in text and "with -g" not in text


WRITERS = {
    "a.f90": ("gfortran", """program writer
  real(8) :: a(400000)
  !$omp parallel do
  do i = 1, size(a)
    a(i) = i
  end do
  open(10, file='a.txt')
  do i = 1, size(a)
    write(10, '(2i9)') i, &
      int(a(i))
    write(10, *) i
  end do
end program
"""),
    "a.cpp": ("g++", """#include <fstream>
int main() {
#pragma omp parallel
    asm volatile("");
    std::ofstream file("/dev/null");
    for (int i = 0; i < 40000000; i++) file << (char)i;
}
""")}


@pytest.mark.parametrize("name", WRITERS)
def test_a_loop_that_writes_a_file_is_not_to_be_parallelised(work, name):
    compiler, text = WRITERS[name]
    require(compiler)
    work.run(work.build(work.write(name, text), compiler=compiler))
    finding = next(finding for finding in work.report()["findings"] if finding["problem"] == "serial")
    assert "keep the I/O in order" in finding["advice"] and "Parallelise" not in finding["advice"]
