// Hazard: cancellation leaves tasks and sections without passing the end of their bodies.
#include <stdio.h>
int main(void)
{
    int ran = 0;
#pragma omp parallel num_threads(2)
    {
#pragma omp sections
        {
#pragma omp section
            {
#pragma omp cancel sections
                ran++;
            }
        }
#pragma omp single
        for (int i = 0; i < 3; i++) {
#pragma omp taskgroup
#pragma omp task shared(ran)
            {
#pragma omp cancel taskgroup
                ran++;
            }
        }
    }
    printf("%d\n", ran);
    return ran != 0;
}
// ENV OMP_CANCELLATION=true
// FLAGS -Wall -Werror
// EXPECT sections 8 2
// EXPECT section 10 1
// EXPECT taskgroup 18 3
// EXPECT task 19 3
