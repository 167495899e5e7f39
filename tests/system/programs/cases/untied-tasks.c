// Hazard: an untied task may go on in another thread after each scheduling point.
#include <stdio.h>
int main(void)
{
    int done = 0;
#pragma omp parallel num_threads(4)
#pragma omp single
    for (int i = 0; i < 50; i++) {
#pragma omp task untied shared(done)
        {
#pragma omp task shared(done)
#pragma omp atomic
            done++;
#pragma omp taskyield
#pragma omp taskwait
        }
#pragma omp task untied shared(done)
#pragma omp taskgroup
        {
#pragma omp task shared(done)
#pragma omp atomic
            done++;
        }
    }
    printf("%d\n", done);
    return done != 100;
}
// EXPECT task 9 50
// EXPECT task 11 50
// EXPECT taskwait 15 50
// EXPECT task 17 50
// EXPECT taskgroup 18 50
