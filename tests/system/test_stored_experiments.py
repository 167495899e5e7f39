"""Experiments written by released versions, one of each kind for each format version, must keep opening whole."""
import csv
import re
import shutil

import pytest
from harness import ROOT

STORED = ROOT / "tests/system/experiments"


@pytest.mark.parametrize("name", sorted(path.stem for path in STORED.glob("*.csv")))
def test_a_stored_experiment_gives_the_figures_that_it_gave(work, name):
    shutil.copytree(STORED / name, work.folder / name)
    with (STORED / f"{name}.csv").open() as file:
        expected = list(csv.DictReader(file))
    assert [{column: row[column] for column in expected[0]} for row in work.rows(name)] == expected
    report = work.report(name)
    assert report["ending"] == "normal"
    assert not any(".profile" in text or ".trace" in text for text in report["warnings"])
    assert report["trace_size"][0]["events"] > 50 if name.endswith("trace") else report["blas"][0]["m"] == 64


def test_the_current_format_version_has_stored_experiments():
    version = re.search(r"FORMAT_VERSION = (\d+)", (ROOT / "measure/format/layout.h").read_text())[1]
    assert {path.name for path in STORED.glob(f"{version}-*.csv")} == {f"{version}-profile.csv", f"{version}-trace.csv"}
