/* Visits of one region among many, at a depth, in a team: width REGIONS DEPTH VISITS. */
#include <omp.h>
#include <pomp.h>
#include <stdio.h>
#include <stdlib.h>

static void enter(POMP_handle_t *handles, long i)
{
    char ctc[64];
    snprintf(ctc, sizeof ctc, "0*type=user*name=r%ld**", i);
    POMP_User_region_enter(&handles[i], 0, ctc);
}

/* The part whose instructions are counted. */
__attribute__((noinline)) void counted_visits(POMP_handle_t *handles, long regions, long visits)
{
    for (long i = 0; i < visits; i++) {
        POMP_User_region_enter(&handles[i % regions], 0, NULL);
        POMP_User_region_exit(handles[i % regions], 0);
    }
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        return 2;
    }
    long regions = strtol(argv[1], NULL, 10), depth = strtol(argv[2], NULL, 10), visits = strtol(argv[3], NULL, 10);
    POMP_handle_t *handles = calloc(regions + depth, sizeof *handles);
#pragma omp parallel
    {
        for (long i = 0; i < depth + regions; i++) {
            enter(handles, i);
            if (i >= depth) {
                POMP_User_region_exit(handles[i], 0);
            }
        }
#pragma omp barrier
        if (omp_get_thread_num() == 0) {
            counted_visits(handles + depth, regions, visits);
        }
        for (long i = depth; i-- > 0;) {
            POMP_User_region_exit(handles[i], 0);
        }
    }
    free(handles);
    return 0;
}
