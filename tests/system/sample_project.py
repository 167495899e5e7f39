"""The small project that the tests of the wrappers and of the installation build."""
import shutil
import tempfile
from pathlib import Path

from harness import PROGRAMS, visits

# program: what it prints, and the file and line of its parallel region
EXPECTED = {"main": ("45", "sum.c", 6), "count": ("2", "count.cpp", 6), "team": ("4", "team.F90", 11)}


def copy_project(work, folder="."):
    shutil.copytree(PROGRAMS / "wrapper/project", work.folder / folder, dirs_exist_ok=True)


def measure(work, program, env=None):
    """Runs a program and returns what it printed and the rows of its profile."""
    experiment = Path(tempfile.mkdtemp(dir=work.folder)) / "experiment"
    printed = work.run(work.folder / program, env={"POMP_OUTPUT": str(experiment)} | (env or {})).stdout
    return printed.strip(), work.rows(experiment)


def assert_measured(work, program, env=None):
    wanted, file, line = EXPECTED[Path(program).name]
    printed, rows = measure(work, program, env)
    assert printed == wanted
    assert visits([row for row in rows if Path(row["file"]).name == file], kind="parallel", line=line) == 2


def experiments(folder):
    return [path for path in folder.rglob("pomp-*") if path.is_dir()]
