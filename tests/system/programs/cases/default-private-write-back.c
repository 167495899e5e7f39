#include <omp.h>
#include <stdio.h>
/* Hazard: counters and linear variables are written back although `default` makes all else private. */
int main(void)
{
    int sum = 0, offset = 0, step = 2, i = -1, j = -1;
#pragma omp parallel for num_threads(2) default(firstprivate) linear(offset : step) reduction(+ : sum)
    for (int k = 0; k < 4; k++) {
        sum += offset;
        offset += step;
    }
#pragma omp parallel for simd num_threads(2) default(private) collapse(2) reduction(+ : sum)
    for (i = 0; i < 4; i++) {
        for (j = 0; j < 3; j++) {
            sum += j;
        }
    }
    printf("%d %d %d %d\n", sum, offset, i, j);
    return 0;
}
/* EXPECT parallel 7 2 */
/* EXPECT loop 7 2 */
/* EXPECT parallel 12 2 */
/* EXPECT loop 12 2 */
