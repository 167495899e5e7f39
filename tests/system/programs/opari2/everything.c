/* Each construct that OPARI2 knows. */
#include <omp.h>
#include <stdio.h>

int main(void)
{
    int sum = 0, i;
    omp_lock_t lock;
    omp_nest_lock_t nest;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest);
#pragma pomp inst init
#pragma pomp inst begin(all)
#pragma omp parallel for schedule(dynamic, 2 * 1) reduction(+ : sum) ordered
    for (i = 0; i < 4; i++) {
#pragma omp ordered
        sum += i;
    }
#pragma omp parallel
    {
        int own;
#pragma omp for reduction(+ : sum)
        for (i = 0; i < 4; i++) {
            sum += i;
        }
#pragma omp sections reduction(+ : sum)
        {
#pragma omp section
            sum++;
#pragma omp section
            sum++;
        }
#pragma omp single copyprivate(own)
        {
            own = 1;
#pragma omp task untied
            sum++;
#pragma omp taskwait
        }
#pragma omp critical(named)
        sum += own;
#pragma omp barrier
#pragma omp atomic
        sum++;
#pragma omp flush
#pragma omp barrier
        omp_set_lock(&lock);
        sum++;
        omp_unset_lock(&lock);
#pragma omp barrier
#pragma omp master
        {
            omp_set_nest_lock(&nest);
            sum += omp_test_nest_lock(&nest);
            omp_unset_nest_lock(&nest);
            omp_unset_nest_lock(&nest);
        }
    }
#pragma pomp inst end(all)
    omp_destroy_lock(&lock);
    printf("%d\n", sum);
    return 0;
}
