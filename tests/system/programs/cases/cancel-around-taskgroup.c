// Hazard: inside a taskgroup, only an implicit barrier notices that the team was cancelled.
#include <omp.h>
int main(void)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp cancel parallel if (omp_get_thread_num() == 0)
#pragma omp taskgroup
#pragma omp for
        for (int i = 0; i < 4; i++)
            ;
    }
    return 0;
}
// ENV OMP_CANCELLATION=true
// ONLY gcc
// EXPECT parallel 5 2
