"""Causes that only call stacks and the kernel's accounts show, in real programs. Load on the machine may add findings,
so each test looks for its own. Exact gains are checked in tests/unit/scenarios."""
import platform

import pytest

PROGRAM = """#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#define FOR_A_WHILE while (clock() < CLOCKS_PER_SEC / 2) for (int i = 0; i < REPEATS; i++)
static void *(*volatile get)(size_t) = malloc;
static void (*volatile put)(void *) = free;
static inline void churn(void) { put(get(2000)); }
int main(void) {
%s
}
"""
FIRST_LINE = PROGRAM.splitlines().index("%s") + 1
TEAM = "#pragma omp parallel num_threads(2)\n"


def report_of(work, body, repeats=1, dpomp=False):
    source = work.write("main.c", PROGRAM % body)
    if dpomp:
        work.run("gcc", "-O2", "-g", "-fopenmp", f"-DREPEATS={repeats}", source, "-o", "plain")
        work.run("dpomp", "./plain")
    else:
        work.run(work.build(source, "-g", f"-DREPEATS={repeats}"))
    return work.report()


def lines_of(report, title):
    return [finding["line"] - FIRST_LINE for finding in report["findings"] if finding["title"] == title]


@pytest.mark.parametrize("dpomp", [False, True])
def test_frequent_allocation(work, dpomp):
    report = report_of(work, TEAM + "FOR_A_WHILE\nput(get(2000));", 100000, dpomp)
    assert lines_of(report, "Frequent allocation") == [2]


def test_an_inlined_helper_is_named_with_its_caller(work):
    report = report_of(work, TEAM + "FOR_A_WHILE\nchurn();", 100000)
    evidence, = (finding["evidence"] for finding in report["findings"] if finding["title"] == "Frequent allocation")
    assert f"(called from main.c:{FIRST_LINE + 2})" in evidence


@pytest.mark.skipif(platform.machine() != "x86_64", reason="page faults are told apart only on x86-64")
@pytest.mark.parametrize("is_repeated", [False, True])
def test_only_memory_that_is_touched_again_is_a_finding(work, is_repeated):
    body = "{ char *grid = get(1 << 26);\nmemset(grid, 1, 1 << 26);\nput(grid); }"
    no_huge_pages = "int prctl(int, ...); prctl(41, 1, 0, 0, 0);\n"
    report = report_of(work, no_huge_pages + TEAM + ("FOR_A_WHILE " if is_repeated else "") + body, 8)
    assert lines_of(report, "Memory is freed and faulted in again") == ([3] if is_repeated else [])


@pytest.mark.parametrize("is_repeated", [False, True])
def test_serial_allocation_counts_only_between_time_steps(work, is_repeated):
    body = "for (int step = 1; step <= %d; step++) {\nwhile (clock() < step * CLOCKS_PER_SEC / 2 / %d)\n" % (
        (20 if is_repeated else 1,) * 2)
    body += "for (int i = 0; i < REPEATS; i++) put(get(2000));\n" + TEAM + "getpid();\n}"
    report = report_of(work, body, 100000)
    assert lines_of(report, "Frequent allocation") == ([2] if is_repeated else [])


def test_a_lock_that_yields_is_no_io(work):
    report = report_of(work, "int sched_yield(void);\n" + TEAM + "FOR_A_WHILE\nsched_yield();", 100)
    assert lines_of(report, "Contended lock outside OpenMP") == [3]
    assert not lines_of(report, "I/O or other system calls")


def test_small_writes(work):
    body = TEAM + '{ FILE *log = fopen("/dev/null", "w");\nFOR_A_WHILE\nfputc(1, log), fflush(log); }'
    assert lines_of(report_of(work, body, 10000), "I/O or other system calls") == [3]


def test_threads_that_sleep_are_not_healthy(work):
    report = report_of(work, TEAM + "{\n// sleep(1) would be too long\nusleep(900000);\n}")
    assert lines_of(report, "Asleep or blocked") == [3] and not report["healthy"]


def test_a_suspended_job_is_told_so(work):
    report = report_of(work, TEAM + "getpid();\nif (!fork()) sleep(2), kill(getppid(), SIGCONT), _exit(0);\n"
                       "raise(SIGSTOP);\n" + TEAM + "getpid();")
    assert any("suspended" in warning for warning in report["warnings"])
    assert not [f for f in report["findings"] if f["problem"] == "serial" and f["gain_s"] > 0.3]


CXX_PROGRAM = """#include <chrono>
#include <ctime>
#include <omp.h>
#include <random>
#include <string>
static volatile double sink;
int main() {
while (clock() < CLOCKS_PER_SEC / 2)
#pragma omp parallel for num_threads(2)
for (int i = 0; i < %d; i++) {
%s
}}
"""


@pytest.mark.parametrize("count, statement, titles", [
    (10000, "sink = std::mt19937(i)();", ["Random generator is seeded too often"]),
    (10000, "static thread_local std::mt19937 draw(i); for (int k = 0; k < 1000; k++) sink = draw();", []),
    (10000, 'try { sink = std::stod("NA"); } catch (...) {}', ["Frequent exceptions"]),
    (1000000, "sink = omp_get_wtime();", ["Clock is read too often"]),
    (10000, "for (double end = omp_get_wtime() + 1e-6; omp_get_wtime() < end;) {}", []),
])
def test_costly_calls(work, count, statement, titles):
    source = work.write("main.cpp", CXX_PROGRAM % (count, statement))
    work.run(work.build(source, "-g", compiler="g++", wrapper=("pomp-c++",)))
    found = [(each["title"], each["line"]) for each in work.report()["findings"] if each["problem"] == "costly_call"]
    assert found == [(title, CXX_PROGRAM.splitlines().index("%s") + 1) for title in titles]
