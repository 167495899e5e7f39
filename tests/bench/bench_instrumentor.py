"""Reading speed of the instrumentor.

The input is `g++ -E` of a C++ file that includes the whole standard library and has one parallel loop, repeated to
about 50 and 200 MB; the second size shows that time is linear. The dense input is all small OpenMP functions. Each
figure is the input's size over the least wall time, in three runs, of `opari-lite IN /dev/null`, start-up included.
"""
import time

LOOP = """double sum(const double *v, int n)
{
    double total = 0;
#pragma omp parallel for reduction(+ : total)
    for (int i = 0; i < n; i++) {
        total += v[i];
    }
    return total;
}
"""


def speed(work, text, megabytes):
    path = work.write("input.ii", text * (megabytes * 10**6 // len(text)))
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        work.run("opari-lite", path, "/dev/null")
        seconds.append(time.perf_counter() - start)
    size = path.stat().st_size
    path.unlink()
    return size / 1e6 / min(seconds)


def figures(work):
    work.write("unit.cpp", "#include <bits/stdc++.h>\n" + LOOP)
    text = work.run("g++", "-fopenmp", "-E", "unit.cpp").stdout.encode()
    for megabytes in (50, 200):
        yield f"opari-lite, {megabytes} MB of preprocessed C++", speed(work, text, megabytes), "MB/s", "at least 200"
    yield "opari-lite, a construct every 9 lines", speed(work, LOOP.encode(), 5), "MB/s", ""
