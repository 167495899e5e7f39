/* About 100 million events on two threads, in steps of which one is slow. */
enum { STEPS = 2000, LOOPS = 12500, SLOW_STEP = 1234 };

static void spin(int turns)
{
    for (volatile int turn = 0; turn < turns; turn++) {
    }
}

int main(void)
{
    for (int step = 0; step < STEPS; step++) {
#pragma omp parallel num_threads(2)
        {
            for (int loop = 0; loop < LOOPS; loop++) {
#pragma omp for nowait
                for (int i = 0; i < 2; i++) {
                    spin(4);
                }
            }
#pragma omp master
            spin(step == SLOW_STEP ? 20000000 : 20000);
        }
    }
    return 0;
}
