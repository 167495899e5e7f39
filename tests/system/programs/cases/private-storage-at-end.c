// Hazard: the barrier of a team's last loop keeps alive the private arrays that other threads still read.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
static void wipe(int (*array)[1])
{
    *(volatile int *)*array = -100;
}
int main(void)
{
    int *lent[2], sum = 0;
#pragma omp parallel num_threads(2)
    {
        int mine[1] __attribute__((cleanup(wipe))) = {omp_get_thread_num() + 1};
        lent[omp_get_thread_num()] = mine;
#pragma omp barrier
#pragma omp for reduction(+ : sum) schedule(static)
        for (int i = 0; i < 2; i++) {
            usleep(i * 20000);
            sum += *lent[1 - i];
        }
    }
    printf("%d\n", sum);
    return sum != 3;
}
// EXPECT loop 18 2
