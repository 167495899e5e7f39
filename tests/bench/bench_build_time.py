"""Processor time that the wrappers add to a build.

Each unit is compiled with -O2 -g -fopenmp, by the compiler alone and through pomp-cc in turn, three times; the figure
compares the least user plus system time of each. The units are a C file of 40 numerical kernels, each with one
parallel loop; the same file with no directive; and a C++ file that uses the standard containers, with and without a
parallel loop. The first is a worst case: the calls that are added to each construct must be compiled too.
"""
import resource

ROUNDS = 3
DIRECTIVE = "#pragma omp parallel for reduction(+ : sum)"

C_HEAD = "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
C_KERNEL = """
double kernel_NUMBER(int n, const double *a, double *b)
{
    double sum = 0;
    double *work = malloc(n * sizeof *work);
    for (int i = 0; i < n; i++) {
        work[i] = a[i] > NUMBER ? sqrt(a[i]) : exp(-a[i]);
    }
    for (int i = 1; i < n; i++) {
        for (int j = i; j > 0 && work[j - 1] > work[j]; j--) {
            double kept = work[j];
            work[j] = work[j - 1];
            work[j - 1] = kept;
        }
    }
DIRECTIVE
    for (int i = 1; i < n - 1; i++) {
        for (int j = 1; j < n - 1; j++) {
            b[i * n + j] = work[j] * (a[(i - 1) * n + j] + a[(i + 1) * n + j] + a[i * n + j - 1] + a[i * n + j + 1]);
            sum += fabs(b[i * n + j] - NUMBER);
        }
    }
    printf("%d: %g\\n", NUMBER, sum);
    free(work);
    return sum;
}
"""
CXX_UNIT = """#include <algorithm>
#include <iostream>
#include <map>
#include <string>
#include <vector>
double total(const std::map<std::string, std::vector<double>> &table)
{
    std::vector<double> all;
    std::map<double, std::string> names;
    for (const auto &[name, values] : table) {
        all.insert(all.end(), values.begin(), values.end());
        names[values.front()] = name;
    }
    std::sort(all.begin(), all.end());
    double sum = 0;
DIRECTIVE
    for (size_t i = 0; i < all.size(); i++) {
        sum += all[i] * i;
    }
    std::cout << names.begin()->second << sum << std::endl;
    return sum;
}
"""
UNITS = [("C", "gcc", "unit.c", C_HEAD + "".join(C_KERNEL.replace("NUMBER", str(n)) for n in range(40))),
         ("C++", "g++", "unit.cpp", CXX_UNIT)]


def processor_time(work, command):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    work.run(*command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def figures(work):
    for language, compiler, name, text in UNITS:
        for kind, directive in ("a parallel loop in each function", DIRECTIVE), ("no directive", ""):
            work.write(name, text.replace("DIRECTIVE", directive))
            command = [compiler, "-O2", "-g", "-fopenmp", "-c", name]
            rounds = [[processor_time(work, front + command) for front in ([], ["pomp-cc"])] for _ in range(ROUNDS)]
            plain, wrapped = map(min, zip(*rounds))
            yield f"Build time added, {language}, {kind}", 100 * (wrapped / plain - 1), "%", "at most 10% of a project"
