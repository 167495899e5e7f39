"""The wrappers under Make, CMake, Meson and Autotools, with no change to the project."""
import pytest
from harness import require
from sample_project import assert_measured, copy_project, experiments


@pytest.fixture(autouse=True)
def project(work):
    copy_project(work)


@pytest.mark.parametrize("compiler", ["pomp-cc", "pomp-cc clang-19"])
def test_make_builds_and_tracks_headers(work, compiler):
    require("make", compiler.split()[-1].replace("pomp-cc", "cc"))
    assert work.run("make", "-j2", f"CC={compiler}").stderr == ""
    assert_measured(work, "main")
    work.run("make", "-q")
    assert "sum.c" in work.run("make", "-n", "-W", "sum.h").stdout


def cmake(work, *options, env=None):
    require("cmake", "ninja")
    work.run("cmake", "-S", ".", "-B", "out", *options, env=env)
    built = work.run("cmake", "--build", "out", "--parallel", "2", env=env)
    assert "warning" not in (built.stdout + built.stderr).lower()
    assert experiments(work.folder) == []


def test_cmake_takes_the_wrappers_as_its_three_compilers(work):
    require("g++", "gfortran")
    cmake(work, "-GNinja", "-DALL_LANGUAGES=ON", env={"CC": "pomp-cc", "CXX": "pomp-c++", "FC": "pomp-fc"})
    for program in "main", "count", "team":
        assert_measured(work, f"out/{program}")
    assert "no work to do" in work.run("cmake", "--build", "out").stdout


def test_cmake_takes_the_wrapper_as_a_launcher_and_installs(work, toolchain):
    cmake(work, f"-DCMAKE_C_COMPILER={toolchain.cc}", "-DCMAKE_C_COMPILER_LAUNCHER=pomp-cc", "-DBUILD_SHARED_LIBS=ON",
          "-DCMAKE_C_LINKER_LAUNCHER=pomp-cc", "-DCMAKE_INSTALL_RPATH=$ORIGIN/../lib", "-DCMAKE_INSTALL_LIBDIR=lib")
    assert_measured(work, "out/main")
    work.run("cmake", "--install", "out", "--prefix", work.folder / "installed")
    assert_measured(work, "installed/bin/main")


def test_meson(work, toolchain):
    require("meson", "ninja")
    # Meson 1.0 rejects versions of OpenMP that it has not heard of.
    env = {"CC": "pomp-cc", "POMP_CC": toolchain.cc + (" -fopenmp-version=45" if toolchain.name == "clang" else "")}
    assert f"({toolchain.name} " in work.run("meson", "setup", "out", env=env).stdout
    work.run("ninja", "-C", "out", env=env)
    assert experiments(work.folder) == []
    assert_measured(work, "out/main")


def test_autotools_with_libtool(work):
    require("autoreconf", "automake", "libtoolize", "make")
    work.run("autoreconf", "--install")
    found = work.run("./configure", "CC=pomp-cc", f"--prefix={work.folder}/installed").stdout
    assert "for dgemm_... no" in found and "for printf... yes" in found
    assert "dependency style of pomp-cc... gcc3" in found
    work.run("make", "-j2", "install")
    assert experiments(work.folder) == []
    assert_measured(work, "main")
    assert_measured(work, "installed/bin/main")
