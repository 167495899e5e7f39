/* BURN uses CPU time on the line where it stands, however loaded the machine is. */
#include <time.h>

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#define BURN(seconds, step)                                                                                            \
    for (double end = cpu_seconds() + (seconds); cpu_seconds() < end;)                                                 \
        for (volatile long i = 0; i < 200000; i += (step))
