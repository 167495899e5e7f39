/* One of each thing that a trace holds. Thread 1 makes the loop long, and one of its instances longest. */
#include <omp.h>
#include <stdio.h>
#include <time.h>

static void pause_ms(long milliseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, NULL);
}

int main(void)
{
    int total = 0;
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    {
        for (int step = 0; step < 3; step++) {
#pragma omp for schedule(static)
            for (int i = 0; i < 2; i++) {
                pause_ms(i * (step == 1 ? 400L : 50L));
            }
        }
#pragma omp critical(sum)
        total++;
#pragma omp barrier
        omp_set_lock(&lock);
        total++;
        omp_unset_lock(&lock);
#pragma omp barrier
#pragma omp single
        for (int i = 0; i < 5; i++) {
#pragma omp task
            {
#pragma omp atomic
                total++;
            }
        }
    }
    omp_destroy_lock(&lock);
    printf("%d\n", total);
    return 0;
}
