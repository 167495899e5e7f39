"""Fixtures for the system tests."""
import os
from pathlib import Path

import pytest
from harness import ROOT, TOOLCHAINS, Workspace, require

SKIPPED_STATUS = 77


def pytest_addoption(parser):
    parser.addoption("--prefix", type=Path, default=ROOT / "build", help="the build tree or installation to test")


def pytest_sessionfinish(session, exitstatus):
    """CTest sees one status for a file: any skipped test makes it show as skipped, and in CI as failed."""
    if exitstatus == 0 and session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped"):
        session.exitstatus = 1 if os.environ.get("CI") else SKIPPED_STATUS


@pytest.fixture(scope="session")
def prefix(request):
    return request.config.getoption("--prefix").resolve()


@pytest.fixture
def work(tmp_path, prefix):
    """An empty folder with our commands on PATH."""
    return Workspace(tmp_path, prefix)


@pytest.fixture(scope="module")
def module_work(tmp_path_factory, prefix):
    """As `work`, for what a whole file of tests shares."""
    return Workspace(tmp_path_factory.mktemp("shared"), prefix)


@pytest.fixture(scope="module", params=TOOLCHAINS)
def toolchain(request):
    """GCC with libgomp, then Clang with libomp."""
    require(TOOLCHAINS[request.param].cc)
    return TOOLCHAINS[request.param]
