"""Building, running and reading back programs, as a user would."""
import csv
import io
import json
import os
import re
import shutil
import subprocess
from collections import Counter, namedtuple
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(__file__).resolve().parent / "programs"

Toolchain = namedtuple("Toolchain", "name cc cxx")
TOOLCHAINS = {"gcc": Toolchain("gcc", "gcc", "g++"), "clang": Toolchain("clang", "clang-19", "clang++-19")}


def require(*commands):
    for command in commands:
        if not shutil.which(command):
            pytest.skip(f"{command} is not installed")


def visits(rows, **wanted):
    """The sum of visits over the CSV rows that have these column values."""
    return sum(int(row["visits"]) for row in select(rows, **wanted))


def vector_arithmetic(assembly):
    """How often each instruction stands in it that adds, subtracts or multiplies the lanes of a vector."""
    on_x86 = r"v?(?:p(?:add|sub|mul)\w+|(?:add|sub|mul)p[sd])(?=\s)"
    on_arm = r"f?(?:add|sub|mul|mla)(?=\s+[vz]\d+\.)"
    return Counter(re.findall(rf"^\s+({on_x86}|{on_arm})", assembly, re.MULTILINE))


def data_warnings(report):
    """Without those on other jobs, which tell of the machine that runs the tests."""
    return [warning for warning in report["warnings"] if "measure again on a quiet machine" not in warning]


def select(rows, **wanted):
    return [row for row in rows if all(row[column] == str(value) for column, value in wanted.items())]


class Workspace:
    def __init__(self, folder, prefix):
        self.folder = folder
        self.prefix = prefix
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("POMP_", "OMP_"))}
        self.env |= {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "OMP_NUM_THREADS": "2",
                     "OMP_WAIT_POLICY": "passive"}

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def start(self, *command, env=None, **options):
        options = {"cwd": self.folder, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True,
                   "errors": "replace"} | options
        return subprocess.Popen([str(word) for word in command], env=self.env | (env or {}), **options)

    def run(self, *command, env=None, status=0, input="", timeout=300, **options):
        """Runs a command and asserts its exit status, unless `status` is None."""
        with self.start(*command, env=env, stdin=subprocess.PIPE, **options) as child:
            try:
                out, err = child.communicate(input, timeout)
            except subprocess.TimeoutExpired:
                child.kill()
                raise
        assert status in (None, child.returncode), f"{command} ended with {child.returncode}:\n{out}\n{err}"
        return subprocess.CompletedProcess(command, child.returncode, out, err)

    def build(self, source, *flags, compiler="gcc", wrapper=("pomp-cc",), output="program"):
        """Builds an OpenMP program from a file of this folder, of PROGRAMS, or at an absolute path."""
        path = source if (self.folder / source).exists() else PROGRAMS / source
        self.run(*wrapper, compiler, "-O2", "-g", "-fopenmp", path, *flags, "-o", output)
        return self.folder / output

    def link_flags(self, library="pomp"):
        """For programs that call POMP by hand."""
        return [f"-I{self.prefix}/include", f"-L{self.prefix}/lib", f"-Wl,-rpath,{self.prefix}/lib", f"-l{library}"]

    def rows(self, *experiment):
        return list(csv.DictReader(io.StringIO(self.run("pomp", "report", "--format=csv", *experiment).stdout)))

    def report(self, *experiment):
        return json.loads(self.run("pomp", "report", "--format=json", *experiment).stdout)
