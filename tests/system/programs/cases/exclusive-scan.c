// Hazard: in an exclusive scan the half after the directive runs first.
#include <stdio.h>
int main(void)
{
    int run = 0, prefix[8];
    for (int round = 0; round < 3; round++) {
#pragma omp parallel for num_threads(2) default(none) shared(prefix) reduction(inscan, + : run)
        for (int i = 0; i < 8; i++) {
            prefix[i] = run;
#pragma omp scan exclusive(run)
            run += i + 1;
        }
    }
    printf("%d %d\n", prefix[7], run);
    return 0;
}
// EXPECT parallel 7 6
// EXPECT loop 7 6
