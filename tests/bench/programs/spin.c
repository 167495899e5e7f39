/* Runs equal slices of arithmetic, and prints the share of their time that went to interruptions. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 40000, SLICES_TO_COMPARE = 50 };

int main(int argc, char **argv)
{
    int slices = argc > 1 ? atoi(argv[1]) : 0;
    double all = 0, undisturbed = 0;
#pragma omp parallel num_threads(1)
    for (int done = 0; done < slices; done += SLICES_TO_COMPARE) {
        double best = 1;
        for (int slice = 0; slice < SLICES_TO_COMPARE; slice++) {
            double start = omp_get_wtime();
            for (unsigned long step = 0, value = 1; step < STEPS; step++) {
                value *= 2654435761;
                __asm__ volatile("" : "+r"(value));
            }
            double length = omp_get_wtime() - start;
            all += length;
            best = length < best ? length : best;
        }
        undisturbed += best * SLICES_TO_COMPARE;
    }
    printf("%f\n", slices ? 1 - undisturbed / all : 0);
    return 0;
}
