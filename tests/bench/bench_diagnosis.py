"""The gain that the first finding predicts, over the gain measured by running the plain program with and without its
repair, on two bound threads with GCC: for the example solver, and for some of `tests/system/programs/diagnosis`.
"""
from harness import PROGRAMS, ROOT
from measuring import fresh_run, median_seconds, team

PLANTED = {"rotating-imbalance": 15, "wait-after-nowait": 15, "long-master": 15, "wide-critical": 15,
           "serial-stretch": 15, "one-long-task": 15, "tiny-regions": 40}


def predicted_over_measured(work, measured, slow, repaired):
    fresh_run(work, measured, env=team(work, 2))
    predicted = work.report("run")["findings"][0]["gain_s"]
    before, after = median_seconds(work, [slow, repaired], team(work, 2), 3)
    return predicted / (before - after)


def figures(work):
    solver, libraries = ROOT / "examples/solver/solver.c", ("-lopenblas", "-lm")
    work.write("fixed.c", solver.read_text().replace("schedule(static)", "schedule(dynamic)"))
    yield "The example", predicted_over_measured(
        work, work.build(solver, *libraries), [work.build(solver, *libraries, wrapper=(), output="plain")],
        [work.build("fixed.c", *libraries, wrapper=(), output="fixed")]), "×", "within 15% of 1"
    for name, percent in PLANTED.items():
        source = PROGRAMS / "diagnosis" / f"{name}.c"
        plain = work.build(source, wrapper=(), output="plain")
        yield (name, predicted_over_measured(work, work.build(source), [plain], [plain, "repaired"]), "×",
               f"within {percent}% of 1")
