/* A program that calls POMP by hand, in both published styles.
 *
 *     cc -fopenmp demo.c $(pkg-config --cflags --libs pomp) -o demo && ./demo && pomp report
 */
#include <omp.h>
#include <pomp.h>
#include <stdio.h>

int main(void)
{
    POMP_handle_t first = 0, second = 0;
    int members = 0;
    POMP_Init();

    /* The opening event fills the handle from the string. */
    POMP_Parallel_enter(&first, 0, -1, 1, "53*type=pregion*file=demo.c*slines=17,17*elines=22,22**");
#pragma omp parallel reduction(+ : members)
    {
        POMP_Parallel_begin(first, omp_get_thread_num());
        members++;
        POMP_Parallel_end(first, omp_get_thread_num());
    }
    POMP_Parallel_exit(first, 0);

    /* Or the handle is filled beforehand, and the event needs no string. */
    POMP_Get_handle(&second, "53*type=pregion*file=demo.c*slines=28,28*elines=33,33**");
    POMP_Parallel_enter(&second, 0, -1, 1, NULL);
#pragma omp parallel reduction(+ : members)
    {
        POMP_Parallel_begin(second, omp_get_thread_num());
        members++;
        POMP_Parallel_end(second, omp_get_thread_num());
    }
    POMP_Parallel_exit(second, 0);

    POMP_Finalize();
    printf("%d threads took part\n", members);
    return 0;
}
