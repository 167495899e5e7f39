/* Each thread of one team visits REGIONS user regions, in groups of 50: many_regions REGIONS. */
#include <omp.h>
#include <pomp.h>
#include <stdio.h>
#include <stdlib.h>

enum { GROUP = 50 };

int main(int argc, char **argv)
{
    int count = argc > 1 ? atoi(argv[1]) / GROUP * GROUP : GROUP;
    POMP_handle_t *handles = calloc((size_t)count, sizeof *handles);
    for (int i = 0; i < count; i++) {
        char ctc[128];
        snprintf(ctc, sizeof ctc, "0*type=user*name=step_%d*file=part%d.c*slines=%d**", i, i / GROUP, i % GROUP + 1);
        POMP_Get_handle(&handles[i], ctc);
    }
#pragma omp parallel
    for (int group = 0, thread = omp_get_thread_num(); group < count; group += GROUP) {
        POMP_User_region_enter(&handles[group], thread, NULL);
        for (int i = group + 1; i < group + GROUP; i++) {
            POMP_User_region_enter(&handles[i], thread, NULL);
            for (volatile int spin = 0; spin < (i * 7 + thread) % 200; spin++) {
            }
            POMP_User_region_exit(handles[i], thread);
        }
        POMP_User_region_exit(handles[group], thread);
    }
    free(handles);
    return 0;
}
