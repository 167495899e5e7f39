#include <omp.h>
#include <stdio.h>
/* Hazard: constructs after a metadirective that stands alone, and under one that takes a loop. */
int main(void)
{
    int sum = 0;
#pragma omp parallel num_threads(2)
    {
#pragma omp metadirective when(user = {condition(1)} : barrier) default(nothing)
#pragma omp critical
        sum++;
    }
#pragma omp metadirective when(user = {condition(1)} : parallel for num_threads(2)) default(nothing)
    for (int i = 0; i < 4; i++) {
#pragma omp atomic
        sum++;
    }
    printf("%d\n", sum);
    return 0;
}
/* EXPECT parallel 7 2 */
/* EXPECT critical 10 2 */
/* EXPECT atomic 15 4 */
/* ONLY clang */
