"""Nanoseconds that profiling adds to one instance of each construct in Fortran (`programs/constructs.f90`, gfortran),
by the method of the C figures; and how fast the instrumentor reads Fortran, on 2,000 copies of that program.
"""
from bench_constructs import added_costs
from measuring import PROGRAMS, median_seconds

COPIES = 2000


def figures(work):
    source = PROGRAMS / "constructs.f90"
    commands = [[work.build(source, compiler="gfortran", wrapper=wrapper, output=name)]
                for name, wrapper in (("plain", ()), ("measured", ("pomp-fc",)))]
    for threads in 1, 2:
        for construct, cost in added_costs(work, commands, threads)[0].items():
            yield f"profile, gfortran, {threads} | {construct}", round(cost), "ns", ""
    large = work.write("large.f90", source.read_text() * COPIES)
    seconds, = median_seconds(work, [["opari-lite", large, "/dev/null"]], {}, 3)
    yield "Instrumenting Fortran that is dense with constructs", round(large.stat().st_size / seconds / 1e6), "MB/s", ""
