/* Sleeps in the place that the argument names, so that the report must put the time there. */
#include <omp.h>
#include <string.h>
#include <unistd.h>

enum { NAP = 300000 };

int main(int argc, char **argv)
{
    const char *place = argv[argc - 1];
#pragma omp parallel
    usleep(strcmp(place, "join") == 0 && omp_get_thread_num() == 0 ? NAP : 0);
    usleep(strcmp(place, "serial") == 0 ? NAP : 0);
#pragma omp parallel
    {
#pragma omp single nowait
        usleep(0);
        usleep(strcmp(place, "after-nowait") == 0 ? NAP : 0);
#pragma omp barrier
#pragma omp single
        usleep(strcmp(place, "single") == 0 ? NAP : 0);
        usleep(0);
    }
    return 0;
}
