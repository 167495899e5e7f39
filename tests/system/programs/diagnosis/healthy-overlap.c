/* A dynamic loop makes up for the single block before it. */
#include "planted.h"

int main(int argc, char **argv)
{
    (void)argv;
    (void)argc;
#pragma omp parallel
    for (int step = 0; step < 10; step++) {
#pragma omp single nowait
        work(10);
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 200; i++) {
            work(0.2);
        }
    }
    return 0;
}
