"""One binary, any back end."""
import re

import pytest
from harness import ROOT, visits

PROGRAM = "trace/everything.c"


@pytest.fixture(scope="module")
def program(module_work):
    return module_work.build(PROGRAM)


@pytest.fixture(scope="module")
def counter(module_work):
    return module_work.build(ROOT / "examples/backend/count.c", "-shared", "-fPIC", f"-I{module_work.prefix}/include",
                             wrapper=(), output="libcount.so")


def experiments(work):
    return list(work.folder.glob("pomp-*"))


def test_a_users_library_hears_the_events_that_it_defines(work, program, counter):
    result = work.run(program, env={"POMP_BACKEND": str(counter)})
    assert (result.stdout, result.stderr, experiments(work)) == ("9\n", "1 parallel regions, 2 barriers\n", [])


def test_the_variable_overrides_the_choice_at_link_time(work, counter):
    linked = work.build(PROGRAM, wrapper=("pomp-cc", f"--pomp-backend={counter}"))
    assert "1 parallel regions" in work.run(linked).stderr
    assert (work.run(linked, env={"POMP_BACKEND": "null"}).stderr, experiments(work)) == ("", [])
    work.run(linked, env={"POMP_BACKEND": " Trace\r"})
    assert work.report()["trace_size"][0]["events"] > 50


@pytest.mark.parametrize("backend, cause", [("./nowhere.so", "No such file"), ("libm.so.6", "exports no POMP function"),
                                            ("profil", "is not profile, trace, null")])
def test_a_wrong_back_end_is_explained_and_the_program_runs(work, program, backend, cause):
    result = work.run(program, env={"POMP_BACKEND": backend})
    assert result.stdout == "9\n" and result.stderr.count("\n") == 1 and cause in result.stderr


@pytest.mark.parametrize("backend", ["profile", "trace"])
def test_a_static_archive_links_with_lto(work, backend):
    work.build(PROGRAM, "-c", "-flto", output="program.o")
    work.run("gcc", "-O2", "-flto", "-fopenmp", "program.o", *work.link_flags(f"pomp-{backend}"), "-o", "program")
    assert "libpomp" not in work.run("readelf", "-d", "program").stdout
    work.run("./program")
    assert visits(work.rows(), kind="task") == 5
    assert ("trace_size" in work.report()) == (backend == "trace")


@pytest.mark.parametrize("library", ["libpomp.so", "libpomp-null.so"])
def test_a_library_exports_the_table_of_events_and_needs_only_libc(work, library):
    events = set(re.findall(r"(?m)^POMP_EVENT\(\d+, *(\w+),", (ROOT / "pomp/events.def").read_text()))
    symbols = work.run("nm", "-D", "--defined-only", work.prefix / "lib" / library).stdout
    exported = set(re.findall(r"(?m) [TW] (\w+)@@POMP_1$", symbols))
    assert {f"POMP_{event}" for event in events} <= exported
    assert all(name.startswith(("POMP_", "pomp_")) for name in exported)
    dynamic = work.run("readelf", "-d", work.prefix / "lib" / library).stdout
    assert all(name.startswith(("libc.", "ld-linux")) for name in re.findall(r"Shared library: \[(.*)]", dynamic))
    assert "TEXTREL" not in dynamic
