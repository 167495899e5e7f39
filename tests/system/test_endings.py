"""However a program ends, and whatever it runs on, it keeps its own result and its measurement."""
import os
import random
import resource
import signal
import subprocess
import time

import pytest
from harness import require, select, visits

REGION_LINE = 24


class Measured:
    """The endings program under one way of measuring."""

    def __init__(self, work, program, launcher, backend):
        self.work, self.backend = work, backend
        self.command = [*launcher, program]
        self.env = {"POMP_OUTPUT": "run", "POMP_BACKEND": backend}

    def run(self, how, before=(), **options):
        return self.work.run(*before, *self.command, how, env=self.env, **options)

    def start(self, output="run"):
        child = self.work.start(*self.command, "forever", env=self.env | {"POMP_OUTPUT": output})
        assert child.stdout.readline() == "running\n"
        return child

    def criticals(self, output="run"):
        return visits(self.work.rows(output), kind="critical")


@pytest.fixture(scope="module")
def builds(module_work):
    for name, wrapper in ("pomp-cc", ("pomp-cc",)), ("dpomp", ()):
        module_work.build("endings/endings.c", "-D_GNU_SOURCE", wrapper=wrapper, output=name)
        module_work.build("endings/plugin.c", "-shared", "-fPIC", wrapper=wrapper, output=f"{name}.so")
    return module_work.folder


@pytest.fixture(params=[(way, backend) for way in ("pomp-cc", "dpomp") for backend in ("profile", "trace")],
                ids="-".join)
def measured(request, work, builds):
    way, backend = request.param
    (work.folder / "libplugin.so").symlink_to(builds / f"{way}.so")
    return Measured(work, builds / way, ["dpomp"] if way == "dpomp" else [], backend)


def assert_consistent(work, output):
    report = work.report(output)
    rows = work.rows(output)
    assert abs(visits(rows, kind="critical") - visits(rows, kind="parallel")) <= 2
    assert visits(rows, kind="critical") >= 200
    for row in rows:
        assert 0 <= float(row["wait_s"]) <= float(row["time_s"]) * 1.00001 <= report["wall_s"] * 1.0001
    return report


@pytest.mark.parametrize("how, status", [("kill", -signal.SIGKILL), ("term", -signal.SIGTERM), ("_exit", 5),
                                         ("segv", -signal.SIGSEGV), ("abort", -signal.SIGABRT)])
def test_a_run_that_is_cut_short_reports_and_says_so(measured, how, status):
    measured.run(how, status=status)
    assert measured.criticals() == 200
    text = " ".join(measured.work.run("pomp", "report", "--all", "run").stdout.split())
    assert "did not end normally" in text and "endings.c:34" in text


def test_exit_inside_a_region(measured):
    measured.run("exit", status=5)
    assert measured.criticals() == 200


@pytest.mark.parametrize("how, criticals, processes", [("exec", 400, 2), ("fork", 270, 2), ("fork-exec", 420, 2),
                                                       ("daemon", 250, 2), ("chdir", 40200, 1), ("chdir-first", 200, 1),
                                                       ("dlclose", 206, 1)])
def test_every_process_of_a_run_is_counted_once(measured, how, criticals, processes):
    measured.run(how)
    assert measured.criticals() == criticals
    assert len(list((measured.work.folder / "run").glob("*.profile"))) == processes


def test_children_share_the_default_folder(measured):
    del measured.env["POMP_OUTPUT"]
    assert measured.run("fork-exec").stderr.count("\n") == 1
    [experiment] = measured.work.folder.glob("pomp-*")
    assert measured.criticals(experiment) == 420


@pytest.mark.parametrize("how, criticals", [("close", 40200), ("close-first", 40000)])
def test_a_program_may_close_and_reuse_every_descriptor(measured, how, criticals):
    measured.run(how)
    assert measured.criticals() == criticals
    assert [path.read_bytes() for path in measured.work.folder.glob("own?")] == [b""] * 3


def test_runs_killed_at_random_moments_report_consistently(measured):
    """Fifty for each of the four ways of measuring."""
    delays = random.Random(1)
    for run in range(50):
        with measured.start(f"run{run}") as child:
            time.sleep(delays.uniform(0, 0.02))
            child.kill()
        report = assert_consistent(measured.work, f"run{run}")
        assert not any("damaged" in warning for warning in report["warnings"])


def test_a_running_program_reports(measured):
    with measured.start() as child:
        try:
            first = measured.criticals()
            assert "still running" in measured.work.run("pomp", "report", "run").stdout
            assert measured.criticals() >= first >= 200
            child.send_signal(signal.SIGSTOP)
            os.waitid(os.P_PID, child.pid, os.WSTOPPED)
            assert abs(measured.criticals() - visits(measured.work.rows("run"), kind="parallel")) <= 2
        finally:
            child.kill()


def assert_unharmed(result):
    warnings = [line for line in result.stderr.splitlines() if "measuring into" not in line]
    assert result.stdout == "done\n" and len(warnings) == 1 and "cannot write" in warnings[0]


@pytest.mark.parametrize("limit", [0, 100, 4096])
def test_a_file_size_limit_harms_nothing(measured, limit):
    assert_unharmed(measured.run("long", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))))


def test_a_folder_that_cannot_be_made_harms_nothing(measured):
    mine = measured.work.write("run", "a file of the user's")
    assert_unharmed(measured.run("long"))
    assert mine.read_text() == "a file of the user's"


def on_own_disk(options, then):
    """Words that run a command with a small file system of its own at ./run."""
    require("unshare")
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("this system allows no mount namespaces")
    return ["unshare", "-rm", "sh", "-c", f'mkdir run && mount -t tmpfs -o {options} none run && "$@" && {then}', "-"]


def test_a_read_only_folder_harms_nothing(measured):
    assert_unharmed(measured.run("long", before=on_own_disk("ro", "true")))


def test_a_full_disk_harms_nothing(measured):
    assert_unharmed(measured.run("long", before=on_own_disk("size=8k", "true")))


def test_the_totals_survive_a_disk_that_the_trace_fills(work, builds):
    measured = Measured(work, builds / "pomp-cc", [], "trace")
    assert_unharmed(measured.run("long", before=on_own_disk("size=512k", "cp -r run copy")))
    assert measured.criticals("copy") == 40200
    assert any("Events are missing from" in warning for warning in work.report("copy")["warnings"])


def refusing_mmap(work, condition):
    """A library to preload, under which some mappings fail."""
    work.write("refuse.c", f"""
        #include <errno.h>
        #include <sys/mman.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        void *mmap(void *address, size_t length, int protection, int flags, int file, off_t offset)
        {{
            static int calls;
            if ({condition}) {{
                errno = file < 0 ? ENOMEM : ENODEV;
                return MAP_FAILED;
            }}
            return (void *)syscall(SYS_mmap, address, length, protection, flags, file, offset);
        }}""")
    return {"LD_PRELOAD": str(work.build("refuse.c", "-shared", "-fPIC", wrapper=(), output="refuse.so"))}


def test_without_shared_memory_the_profile_is_saved_at_exit(measured):
    measured.env |= refusing_mmap(measured.work, "file >= 0 && (flags & MAP_SHARED)")
    assert "cannot write" not in measured.run("long").stderr
    assert measured.criticals() == 40200


@pytest.mark.parametrize("allowed", [0, 1, 2, 3])
def test_low_memory_harms_nothing(measured, allowed):
    measured.env |= refusing_mmap(measured.work, f"calls++ >= {allowed}")
    result = measured.run("long")
    assert result.stdout == "done\n" and result.stderr.count("\n") <= 2


def test_a_closed_pipe_on_standard_error_harms_nothing(measured):
    reader, writer = os.pipe()
    os.close(reader)
    assert measured.run("normal", stderr=writer).stdout == "done\n"
    os.close(writer)
    assert len(select(measured.work.rows("run"), kind="parallel", line=REGION_LINE)) == 2


def test_a_thread_that_ends_after_the_saving_does_not_lengthen_the_run(work):
    """libomp ends its workers in its destructor, which runs after the names have been saved."""
    work.write("pool.c", """#include <pthread.h>
        #include <unistd.h>
        static pthread_t worker;
        static pthread_barrier_t meeting;
        static void *serve(void *unused) {
            #pragma omp parallel num_threads(1)
            pthread_barrier_wait(&meeting);
            pthread_barrier_wait(&meeting);
            return unused;
        }
        void start(void) {
            pthread_barrier_init(&meeting, NULL, 2);
            pthread_create(&worker, NULL, serve, NULL);
            pthread_barrier_wait(&meeting);
        }
        __attribute__((destructor)) static void stop(void) {
            sleep(1);
            pthread_barrier_wait(&meeting);
            pthread_join(worker, NULL);
        }""")
    work.write("main.c", "void start(void); int usleep(int); int main(void) { start(); return usleep(100000); }")
    program = work.build("main.c", work.build("pool.c", "-shared", "-fPIC", wrapper=(), output="pool.so"), wrapper=())
    start = time.monotonic()
    work.run("dpomp", program)
    elapsed = time.monotonic() - start
    assert work.report()["wall_s"] <= elapsed - 1
