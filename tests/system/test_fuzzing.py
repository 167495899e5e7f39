"""A short seeded run of each fuzzer."""
import pytest
from harness import ROOT, require


@pytest.mark.parametrize("target, runs", [("c", 5000), ("fortran", 5000), ("ctc", 20000), ("function_list", 20000),
                                          ("experiment", 300)])
def test_a_seeded_run_finds_nothing(module_work, target, runs):
    require("clang-19")
    result = module_work.run(ROOT / "tests/fuzz/run", module_work.folder, target, "-seed=1", f"-runs={runs}",
                             timeout=550)
    assert f"Done {runs} runs" in result.stderr
