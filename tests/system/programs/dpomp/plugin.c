/* A library whose region reports its team size. With AT_LOAD its constructor forks a team too. */
#include <omp.h>
#include <unistd.h>

static int members;

static void count_member(void)
{
#pragma omp critical
    members++;
}

int team_size(void)
{
    int size = 0;
#pragma omp parallel num_threads(2)
    {
        usleep(omp_get_thread_num() ? 0 : 20000); /* the worker is the first to need each entry point */
#pragma omp barrier
        count_member();
#pragma omp master
        size = omp_get_num_threads();
#pragma omp barrier
    }
    return size;
}

#ifdef AT_LOAD
__attribute__((constructor)) static void at_load(void)
{
    team_size();
}
#endif
