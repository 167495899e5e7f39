/* Two unbalanced nowait loops cancel out. */
#include "planted.h"

int main(int argc, char **argv)
{
    (void)argv;
    (void)argc;
#pragma omp parallel
    for (int step = 0; step < 10; step++) {
#pragma omp for nowait
        for (int i = 0; i < 2; i++) {
            work(5 + 15 * i);
        }
#pragma omp for
        for (int i = 0; i < 2; i++) {
            work(20 - 15 * i);
        }
    }
    return 0;
}
