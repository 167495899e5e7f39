"""An installed tree: moved, used by others, found by build systems, and packaged."""
import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from harness import ROOT, Workspace, require, visits
from sample_project import assert_measured, copy_project

NOBODY = 65534


@pytest.fixture(scope="module")
def build_tree(prefix):
    if not (prefix / "CMakeCache.txt").exists():
        pytest.skip("these tests install from a build tree")
    return prefix


@pytest.fixture(scope="module")
def installed(build_tree):
    """Outside pytest's own folder, which other users may not enter."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        Workspace(folder, build_tree).run("cmake", "--install", build_tree, "--prefix", folder / "first", umask=0o022)
        yield (folder / "first").rename(folder / "moved here")


@pytest.fixture
def work(installed):
    folder = Path(tempfile.mkdtemp(dir=installed.parent))
    work = Workspace(folder, installed)
    copy_project(work)
    return work


def test_nothing_installed_looks_into_the_checkout(work, build_tree):
    for path in work.prefix.rglob("*"):
        if path.is_file() and not path.is_symlink():
            content = path.read_bytes()
            if content.startswith(b"\x7fELF"):
                content = work.run("readelf", "-d", "-p", ".rodata", path).stdout.encode()
                # The names of sources stand in assertions, and are never opened.
                content = re.sub(rb"\S+\.[ch]\b", b"", content)
            elif path.suffix == ".a":
                continue
            assert os.fsencode(build_tree) not in content and os.fsencode(ROOT) + b"/" not in content, path


def test_the_main_job_runs_for_a_user_who_is_not_root(work):
    user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
    work.folder.chmod(0o777)
    work.run("pomp-cc", "-fopenmp", "main.c", "sum.c", "-o", "main", **user)
    work.run("cc", "-g", "-fopenmp", "main.c", "sum.c", "-o", "plain", **user)
    assert f"{work.prefix}/" in work.run("ldd", "main").stdout
    for name, command in ("built", ["./main"]), ("launched", ["dpomp", "./plain"]):
        assert work.run(*command, env={"POMP_OUTPUT": name}, **user).stdout == "45\n"
        assert "sum.c:6" in work.run("pomp", "report", name, **user).stdout
        assert visits(work.rows(name), kind="parallel") == 2


def test_find_package_instruments_targets(work):
    require("g++", "gfortran", "ninja")
    work.env["PATH"] = os.environ["PATH"]
    work.run("cmake", "-S", ".", "-B", "out", "-GNinja", f"-DCMAKE_PREFIX_PATH={work.prefix}", "-DUSE_PACKAGE=ON",
             "-DALL_LANGUAGES=ON")
    work.run("cmake", "--build", "out")
    work.env["PATH"] += f":{work.prefix}/bin"
    for program in "main", "count", "team":
        assert_measured(work, f"out/{program}")
    assert len(list(work.folder.rglob("*.trace"))) > 0


@pytest.mark.parametrize("library", ["pomp", "pomp-null"])
def test_pkg_config(work, library):
    work.write("api.c", "#include <pomp.h>\nint main(void) { POMP_Finalize(); }\n")
    work.run("sh", "-c", f'eval "cc api.c $(pkg-config --cflags --libs {library})" && ./a.out',
             env={"PKG_CONFIG_PATH": f"{work.prefix}/lib/pkgconfig"})
    assert f"lib{library}.so" in work.run("ldd", "a.out").stdout


def test_the_packages_hold_a_working_tree(work, build_tree):
    require("cpack", "dpkg-shlibdeps", "file")
    work.run("cpack", "--config", build_tree / "CPackConfig.cmake", "-B", work.folder / "packages")
    [deb], [tarball] = [list(work.folder.glob(f"packages/*.{suffix}")) for suffix in ("deb", "tar.gz")]
    needs = work.run("dpkg-deb", "--field", deb, "Depends").stdout
    assert "libc6" in needs and "libglib2.0" in needs and "pomp" not in needs
    work.run("dpkg-deb", "--extract", deb, "deb")
    shutil.unpack_archive(tarball, work.folder / "tarball")
    for prefix in work.folder / "deb/usr", *work.folder.glob("tarball/*"):
        unpacked = Workspace(work.folder, prefix)
        unpacked.run("pomp-cc", "-fopenmp", "main.c", "sum.c", "-o", "main")
        assert_measured(unpacked, "main")
