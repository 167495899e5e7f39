/* POMP calls written by hand, rightly and wrongly: by_hand NAME. */
#include <errno.h>
#include <fenv.h>
#include <omp.h>
#include <pomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static POMP_handle_t outer, inner;
static const char outer_ctc[] = "0*type=user*name=outer*file=by_hand.c*slines=1,1**";
static const char inner_ctc[] = "0*type=user*name=inner*file=by_hand.c*slines=2,2**";

static void visit(POMP_handle_t *handle, const char *ctc, long times, long pause_ms)
{
    for (long i = 0; i < times; i++) {
        POMP_User_region_enter(handle, 0, ctc);
        if (pause_ms) {
            nanosleep(&(struct timespec){.tv_nsec = pause_ms * 1000000}, NULL);
        }
        POMP_User_region_exit(*handle, 0);
    }
}

static void rare_long_visit(void)
{
    visit(&inner, inner_ctc, 5000000, 0);
    visit(&inner, inner_ctc, 1, 200);
    visit(&inner, inner_ctc, 5000000, 0);
}

static void unbalanced(void)
{
    POMP_User_region_enter(&outer, 0, outer_ctc);
    POMP_User_region_enter(&inner, 0, inner_ctc);
    POMP_User_region_exit(outer, 0);
    POMP_User_region_exit(outer, 0);
    POMP_Parallel_end(NULL, 0);
    POMP_Parallel_exit(inner, 0);
    POMP_Parallel_begin(inner, 1);
    POMP_Critical_begin(outer, 0);
    visit(&outer, outer_ctc, 2, 0);
}

static void on_and_off(void)
{
    visit(&inner, inner_ctc, 2, 0);
    POMP_Off();
    visit(&inner, inner_ctc, 3, 0);
    visit(&outer, outer_ctc, 1, 900);
    POMP_On();
    visit(&inner, inner_ctc, 4, 0);
    POMP_Finalize();
    POMP_Finalize();
    visit(&inner, inner_ctc, 5, 0);
}

static void snapshots(void)
{
    visit(&inner, inner_ctc, 2, 0);
    POMP_Snapshot("warm");
    visit(&inner, inner_ctc, 3, 0);
    POMP_Snapshot("warm");
    POMP_Snapshot("../up");
    visit(&inner, inner_ctc, 4, 0);
}

static void many_regions(void)
{
    enum { REGIONS = 70000 };
    static POMP_handle_t handles[REGIONS];
    for (int i = 0; i < 2 * REGIONS; i++) {
        char ctc[100];
        snprintf(ctc, sizeof ctc, "0*type=user*name=r%d*file=many.c*slines=%d,0**", i % REGIONS, i % REGIONS + 1);
        visit(&handles[i % REGIONS], ctc, 1, 0);
    }
}

static void deep(void)
{
    enum { DEPTH = 100000 };
    for (int i = 0; i < DEPTH; i++) {
        POMP_User_region_enter(i % 2 ? &inner : &outer, 0, i % 2 ? inner_ctc : outer_ctc);
    }
    for (int i = DEPTH; i-- > 0;) {
        POMP_User_region_exit(i % 2 ? inner : outer, 0);
    }
}

static void untouched_state(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    errno = EDOM;
    visit(&inner, inner_ctc, 100000, 0);
    POMP_Snapshot("state");
    if (errno != EDOM || fetestexcept(FE_ALL_EXCEPT)) {
        exit(3);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"rare", rare_long_visit}, {"unbalanced", unbalanced}, {"off", on_and_off},
                 {"snapshots", snapshots},  {"many", many_regions},     {"deep", deep},
                 {"state", untouched_state}};
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
        }
    }
    puts("done");
    return 0;
}
