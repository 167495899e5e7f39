"""The cost of measuring a user function, and of sampling for hot lines.

A call: programs/calls.c calls an empty function, and prints its best batch; the plain build's figure is subtracted.
The profile soon stops reading the clock for such a function; POMP_TIMING=exact and a trace read it at each event.

Sampling: programs/spin.c runs a fixed chain of arithmetic on one thread, with POMP_SAMPLING on and off. The chain is
timed in slices shorter than the period, and the figure is the time lost in slices that were interrupted, with
sampling less without, as a share of the run; the best of five runs of each. Start-up is that of the same program
with no work; medians of 200 runs that take turns.
"""
import statistics

from measuring import PROGRAMS, fresh_run, team


def printed(work, *command, env, runs):
    return min(float(fresh_run(work, *command, env=env)[0].stdout) for _ in range(runs))


def call_costs(work, env):
    work.build(PROGRAMS / "calls.c", wrapper=(), output="plain")
    work.build(PROGRAMS / "calls.c", wrapper=("pomp-cc", "--pomp-functions"), output="built")
    work.write("list", "callee\n")
    plain = printed(work, "./plain", env=env, runs=3)
    for way, command in ("--pomp-functions", ["./built"]), ("dpomp -f", ["dpomp", "-f", "list", "./plain"]):
        for mode, setting, target in [("", {}, "at most 25"), (", every call timed", {"POMP_TIMING": "exact"}, ""),
                                      (", traced", {"POMP_BACKEND": "trace"}, "")]:
            yield f"A call, {way}{mode}", printed(work, *command, env=env | setting, runs=3) - plain, "ns", target


def sampling_costs(work, env):
    work.build(PROGRAMS / "spin.c", output="spin")
    settings = [env | {"POMP_SAMPLING": choice} for choice in ("on", "off")]
    on, off = (printed(work, "./spin", 20000, env=setting, runs=5) for setting in settings)
    yield "Sampling, share of a thread's time", 100 * (on - off), "%", "under 1"
    rounds = [[fresh_run(work, "./spin", 0, env=setting)[1] for setting in settings] for _ in range(200)]
    on, off = (statistics.median(column) for column in zip(*rounds))
    yield "Sampling, start-up and exit", 1000 * (on - off), "ms", "at most 1"


def figures(work):
    env = team(work, 1)
    yield from call_costs(work, env)
    yield from sampling_costs(work, env)
