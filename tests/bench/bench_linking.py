"""Nanoseconds that a profile adds to each construct for each way of linking, with GCC and one thread; measured as the
constructs are.
"""
from bench_constructs import added_costs
from measuring import PROGRAMS


def figures(work):
    source = PROGRAMS / "constructs.c"

    def link(output, flags, library):
        work.build(source, "-c", *flags, output="constructs.o")
        work.run("gcc", "-O2", "-fopenmp", "constructs.o", *flags, *work.link_flags(library), "-o", output)
        return [f"./{output}"]

    ways = {"shared (default; POMP calls skip the PLT)": link("shared", [], "pomp"),
            "shared, all with `-fno-plt`": link("no-plt", ["-fno-plt"], "pomp"),
            "`libpomp-profile.a`": link("static", ["-fno-lto"], "pomp-profile"),
            "`libpomp-profile.a` with `-flto`": link("lto", ["-flto"], "pomp-profile"),
            "`POMP_BACKEND=null`": ["env", "POMP_BACKEND=null", "./shared"]}
    plain = [work.build(source, wrapper=(), output="plain")]
    for way, added in zip(ways, added_costs(work, [plain, *ways.values()], 1)):
        for construct, cost in added.items():
            yield f"{way} | {construct}", round(cost), "ns", ""
