/* One thread keeps a lock and waits at a barrier; the other wants the lock. */
#include <omp.h>
#include <stdio.h>

int main(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 0) {
            omp_set_lock(&lock);
        }
#pragma omp barrier
        if (omp_get_thread_num() == 1) {
            puts("stuck");
            fflush(stdout);
            omp_set_lock(&lock); /* thread 1 stays here */
        }
#pragma omp barrier /* thread 0 stays here */
    }
    return 0;
}
