"""The script that installs missing packages, against a mock of Debian's tools."""
import shutil

import pytest
from harness import ROOT

MOCKS = {
    "dpkg-query": r"printf 'installed gcc, c-compiler\ninstalled nodejs, npm (= 9)\nconfig-files cmake, \n'",
    "apt-get": 'echo "apt-get $*" >> log',
    "sudo": 'printf "sudo " >> log; exec "$@"',
    "id": 'echo "$MOCK_USER"',
}


def install(work, wanted, user):
    shutil.copy(ROOT / ".ci/install-packages", work.folder)
    work.write("packages/some.txt", wanted)
    for name, script in MOCKS.items():
        work.write(f"mocks/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
    env = {"PATH": f"{work.folder}/mocks:{work.env['PATH']}", "MOCK_USER": str(user)}
    return work.run("./install-packages", "some", env=env).stdout


@pytest.mark.parametrize("user, start", [(0, "apt-get "), (1000, "sudo apt-get ")])
def test_only_missing_packages_are_installed_and_named(work, user, start):
    assert install(work, "gcc\r\ncmake\n\n# a comment\nnpm\nmake", user).endswith("apt-get: cmake make\n")
    update, installation = (work.folder / "log").read_text().splitlines()
    assert update.startswith(start) and update.endswith(" update")
    assert installation.startswith(start) and installation.endswith(" cmake make")


def test_nothing_is_run_when_nothing_is_missing(work):
    assert install(work, "gcc\nnpm\n", 1000) == ""
    assert not (work.folder / "log").exists()
