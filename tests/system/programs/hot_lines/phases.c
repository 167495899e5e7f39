/* Serial and parallel phases that each burn a known amount of CPU time on one marked line. */
#include <omp.h>
#include <signal.h>
#include <string.h>

#include "burn.h"

__attribute__((noinline)) void read_input(double seconds)
{
    BURN(seconds, 1); /* hot: read_input */
}

__attribute__((noinline)) void relax(double seconds)
{
    BURN(seconds, 2); /* hot: relax */
}

__attribute__((noinline)) void reorder(double seconds)
{
    BURN(seconds, 3); /* hot: reorder */
}

__attribute__((noinline)) void write_output(double seconds)
{
    BURN(seconds, 4); /* hot: write_output */
}

int main(int argc, char **argv)
{
    const char *ending = argc > 1 ? argv[1] : "";
    read_input(0.4);
#pragma omp parallel num_threads(2) /* region: first */
    relax(omp_get_thread_num() ? 0.3 : 0.1);
    reorder(0.2);
#pragma omp parallel num_threads(2) /* region: second */
    relax(0.01);
    if (strcmp(ending, "kill") == 0) {
        raise(SIGKILL);
    }
    write_output(0.1);
    return 0;
}
