"""Runtimes and libraries that are loaded late, twice or under another name, and the names of their code."""
import random
import shutil
from pathlib import Path

import pytest
from harness import PROGRAMS, require, select, visits

PLUGIN = PROGRAMS / "dpomp" / "plugin.c"
REGION_LINE = 16
MAIN = "int team_size(void);\nint main(void) { return team_size() != 2; }\n"


@pytest.fixture(scope="module")
def host(module_work):
    module_work.run("gcc", PROGRAMS / "dpomp" / "host.c", "-o", "host")
    return module_work.folder / "host"


def library(work, name, *flags, compiler="gcc", source=PLUGIN):
    return work.build(source, "-shared", "-fPIC", *flags, compiler=compiler, wrapper=(), output=name)


def program(work, *flags, compiler="gcc"):
    shutil.copy(PLUGIN, work.folder)
    work.write("main.c", MAIN)
    return work.build("plugin.c", "main.c", *flags, compiler=compiler, wrapper=())


def places(rows, kind="parallel"):
    return {(Path(row["file"]).name, int(row["line"])) for row in select(rows, kind=kind)}


@pytest.mark.parametrize("flags", [(), ("-fno-plt", "-Wl,-z,now"), ("-fcf-protection", "-Wl,--hash-style=sysv")])
def test_a_runtime_behind_rtld_local(work, toolchain, host, flags):
    assert work.run("dpomp", host, library(work, "a.so", *flags, compiler=toolchain.cc)).stdout == "2\n"
    rows = work.rows()
    assert places(rows) == {("plugin.c", REGION_LINE)} and places(rows, "critical") == {("plugin.c", 9)}


def test_a_constructor_may_fork_a_team_inside_dlopen(work, toolchain, host):
    plugin = library(work, "a.so", "-DAT_LOAD", compiler=toolchain.cc)
    assert work.run("dpomp", host, plugin, timeout=60).stdout == "2\n"
    assert visits(work.rows(), kind="barrier") == 8


@pytest.mark.parametrize("flags", [(), ("-DAT_LOAD",)])
def test_each_library_keeps_its_own_copy_of_libgomp(work, host, flags):
    original = Path(work.run("gcc", "-print-file-name=libgomp.so.1").stdout.strip())
    copy = work.write("libgomq.so.1", original.read_bytes().replace(b"libgomp.so.1\0", b"libgomq.so.1\0"))
    work.run("gcc", "-O2", "-g", "-fopenmp", "-fPIC", *flags, "-c", PLUGIN, "-o", "b.o")
    work.run("gcc", "-shared", "b.o", copy, f"-Wl,-rpath,{work.folder}", "-o", "b.so")
    first = library(work, "a.so", *flags)
    assert work.run("dpomp", host, first, "./b.so", first, timeout=60).stdout == "2\n2\n2\n"
    assert visits(work.rows(), kind="critical") == (10 if flags else 6)


def test_a_library_loaded_where_another_was_has_its_own_name(work, host):
    for name in "ab":
        library(work, f"{name}.so", source=shutil.copy(PLUGIN, work.folder / f"{name}.c"))
    work.run("dpomp", host, "+libgomp.so.1", "./a.so", "-", "./b.so", "-", "./a.so", "-")
    rows = work.rows()
    assert [visits(rows, kind="critical", file=work.folder / name) for name in ("a.c", "b.c")] == [4, 2]


def test_the_reserve_of_static_tls_is_left_to_the_program(work, host):
    work.write("tls.c", '__thread char block[1400] __attribute__((tls_model("initial-exec")));\n'
                        "int team_size(void) { return block[0]; }\n")
    assert work.run("dpomp", host, library(work, "tls.so", source="tls.c"), library(work, "a.so")).stdout == "0\n2\n"


def test_beside_an_audit_library(work):
    work.write("audit.c", "unsigned la_version(unsigned version) { return version; }\n")
    work.run("gcc", "-shared", "-fPIC", "audit.c", "-o", "audit.so")
    work.run("dpomp", program(work), env={"LD_AUDIT": str(work.folder / "audit.so")})
    assert visits(work.rows(), kind="parallel") == 2


@pytest.mark.parametrize("flags", [("-no-pie",), ("-O0",), ("-gdwarf-4",), ("-gsplit-dwarf",)])
def test_lines_of_an_executable(work, toolchain, flags):
    work.run("dpomp", program(work, *flags, compiler=toolchain.cc))
    assert places(work.rows()) == {("plugin.c", REGION_LINE)}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_build_without_optimisation_is_noticed(work, toolchain, level):
    work.write("a.c", "#include <unistd.h>\nint main(void) {\n#pragma omp parallel\nusleep(200000);\n}\n")
    work.run("dpomp", work.build("a.c", level, compiler=toolchain.cc, wrapper=()))
    assert ("optimi" in work.run("pomp", "report").stdout) == (level == "-O0")


def test_lines_from_a_separate_debug_file(work):
    path = program(work)
    work.run("objcopy", "--only-keep-debug", path, "program.debug")
    work.run("objcopy", "--strip-all", "--add-gnu-debuglink=program.debug", path)
    work.run("dpomp", path)
    assert places(work.rows()) == {("plugin.c", REGION_LINE)}


@pytest.mark.parametrize("flag, label", [("-g0", "team_size._omp_fn.0+0x0"), ("-s", "program+0x")])
def test_names_without_debug_information(work, flag, label):
    work.run("dpomp", program(work, flag))
    report = work.run("pomp", "report", "--format=json").stdout
    assert label in report and "compile it with -g" in report


def test_a_region_of_a_stripped_library_is_named_by_the_function_that_forks_it(work, toolchain, host):
    work.run("dpomp", host, library(work, "a.so", "-s", compiler=toolchain.cc))
    assert " in team_size" in work.run("pomp", "report", "--format=json").stdout


def test_each_of_many_regions_far_apart_in_a_stripped_library_has_its_own_name(work, host):
    """The first are found by searching the code, and the rest in an index."""
    count = 40
    parts = "".join(f"""void part{i}_(void) {{
        __asm__ volatile("jmp 1f; .skip {5000 * i}; 1:");
        _Pragma("omp parallel num_threads(2)") sink = {i};
    }}\n""" for i in range(count))
    calls = "".join(f"part{i}_(); " for i in range(count))
    source = work.write("parts.c", f"static volatile int sink;\n{parts}int team_size(void) {{ {calls}return 2; }}\n")
    work.run("dpomp", host, library(work, "a.so", "-s", source=source))
    report = work.run("pomp", "report", "--format=json").stdout
    assert [i for i in range(count) if f" in part{i}_" not in report] == []


def test_fasttree(work):
    require("fasttreeMP")
    draw = random.Random(1)
    ancestor = draw.choices("ACGT", k=200)
    sequences = ["".join(draw.choice("ACGT") if draw.random() < 0.2 else base for base in ancestor) for _ in range(20)]
    work.write("a.fasta", "".join(f">s{number}\n{text}\n" for number, text in enumerate(sequences)))
    command = ["fasttreeMP", "-nt", "-quiet", "-notop", "a.fasta"]
    assert work.run("dpomp", *command).stdout == work.run(*command).stdout
    assert visits(work.rows(), kind="parallel") > 0


def test_imagemagick(work):
    require("convert")
    command = ["convert", "-size", "600x600", "gradient:", "-blur", "0x2", "-resize", "50%"]
    work.run(*command, "plain.ppm")
    work.run("dpomp", *command, "measured.ppm")
    assert (work.folder / "plain.ppm").read_bytes() == (work.folder / "measured.ppm").read_bytes()
    assert any(name.startswith("libMagickCore") for name, _ in places(work.rows()))


@pytest.mark.parametrize("lookup, note", [('dlsym(RTLD_NEXT, "GOMP_barrier")', "RTLD_NEXT"),
                                          ('dlmopen(LM_ID_NEWLM, "libm.so.6", RTLD_NOW)', "dlmopen to load libm.so.6")])
def test_calls_that_cannot_be_followed_get_one_note(work, lookup, note):
    work.write("a.c", "#define _GNU_SOURCE\n#include <dlfcn.h>\nvolatile int v;\nint main(void) {\n"
                      f"#pragma omp parallel\nv = 1;\nreturn !{lookup};\n}}\n")
    work.run("dpomp", work.build("a.c", wrapper=()))
    assert sum(note in each for each in work.report()["notes"]) == 1
