"""Reporting on a large job. A program with 100 regions and 64 threads runs 4,096 times, each time as another task of
srun, so that the real back end writes every file. The report's time and peak memory are of one run, with as much of the
experiment in the page cache as fits. This takes minutes and 7 GB of disk; RANKS in the environment sets another size.
"""
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

RANKS, THREADS, REGIONS = int(os.environ.get("RANKS", 4096)), 64, 100
DISK_FOR_A_RANK = 1.7e6

LOOP = "#pragma omp for nowait\nfor (int i = 0; i < 640; i++) { __asm__ volatile(\"\"); }\n"
SOURCE = f"int main(void) {{\n#pragma omp parallel\n{{\n{LOOP * (REGIONS - 1)}}}\n}}\n"


def write_experiment(work):
    work.write("main.c", SOURCE)
    work.build("main.c")
    job = {"OMP_NUM_THREADS": str(THREADS), "POMP_OUTPUT": "job", "SLURM_JOB_ID": "1", "SLURM_STEP_ID": "0",
           "SLURM_STEP_NUM_TASKS": str(RANKS)}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda rank: work.run("./program", env=job | {"SLURM_PROCID": str(rank)}), range(RANKS)))


def figures(work):
    assert shutil.disk_usage(work.folder).free > RANKS * DISK_FOR_A_RANK, "not enough disk"
    write_experiment(work)
    os.sync()
    start = time.monotonic()
    with work.start("pomp", "report", "job") as child:
        text = child.stdout.read()
        usage = os.wait4(child.pid, 0)[2]
    seconds = time.monotonic() - start
    assert f"{RANKS:,} ranks" in text, text
    job = f"{RANKS:,} ranks × {THREADS} threads × {REGIONS} regions"
    yield f"Report on {job}", seconds, "s", "under 10"
    yield "Its peak memory", usage.ru_maxrss * 1024 / 1e9, "GB", "under 2"
    yield "Its text", text.count("\n"), "lines", "one screen"
    yield "The experiment", sum(path.stat().st_size for path in (work.folder / "job").iterdir()) / 1e9, "GB", ""
