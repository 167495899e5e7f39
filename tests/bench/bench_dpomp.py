"""`dpomp` on unmodified programs. Start-up: medians of 200 runs that take turns. Diagnosis: the gain that the first
finding predicts, over the gain measured by running the plain program with and without its repair, on two bound threads.
"""
from harness import PROGRAMS, TOOLCHAINS
from measuring import fresh_run, median_seconds, team

PLANTED = ["rotating-imbalance", "wide-critical", "serial-stretch"]


def figures(work):
    work.write("empty.c", "int main(void) { return 0; }\n")
    empty = work.build("empty.c", wrapper=())
    before, after = median_seconds(work, [[empty], ["dpomp", empty]], team(work, 2), 200)
    yield "Added to the start of an empty program", (after - before) * 1e3, "ms", "≤ 1 ms"
    for toolchain in TOOLCHAINS.values():
        for name in PLANTED:
            plain = work.build(PROGRAMS / "diagnosis" / f"{name}.c", compiler=toolchain.cc, wrapper=())
            before, after = median_seconds(work, [[plain], [plain, "repaired"]], team(work, 2), 3)
            fresh_run(work, "dpomp", plain, env=team(work, 2))
            predicted = work.report("run")["findings"][0]["gain_s"]
            yield f"{name}, {toolchain.name}", predicted / (before - after), "×", "within 15% of 1"
