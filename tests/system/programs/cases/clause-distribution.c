// Hazard: each clause of a combined construct must land on the right part.
#include <stdio.h>
static int calls;
static int counted(int value)
{
    return __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED), value;
}
int main(void)
{
    int i, seed = 5, last = 0, step = 0, bins[4] = {0}, n = 4, a = 0, b = 0, total = 0;
#pragma omp parallel for num_threads(counted(2)) default(none) firstprivate(seed) lastprivate(seed, last)
    for (i = 0; i < 4; i++)
        last = seed + i;
#pragma omp parallel for simd num_threads(2) default(none) if (counted(1)) linear(step : 2) reduction(+ : total)
    for (i = 0; i < 8; i++)
        total += step, step += 2;
#pragma omp parallel for num_threads(2) default(none) shared(n) reduction(+ : bins [0:n])
    for (int k = 0; k < 8; k++)
        bins[k % n]++;
#pragma omp parallel sections num_threads(2) default(none) reduction(+ : a) lastprivate(b)
    {
        a += 1;
#pragma omp section
        {
            a += 2;
            b = 7;
        }
    }
#pragma omp parallel master taskloop num_threads(2) default(none) if (counted(1)) firstprivate(n) reduction(+ : total)
    for (int k = 0; k < 4; k++)
        total += n;
#pragma omp parallel for num_threads(2) reduction(task, + : a)
    for (int k = 0; k < 4; k++) {
#pragma omp task in_reduction(+ : a)
        a += 10;
    }
    printf("%d %d %d %d %d %d %d\n", seed, last, i, bins[3], a, b, total);
    return !(calls >= 3 && last == 8 && i == 8 && bins[3] == 2 && a == 43 && b == 7 && total == 72);
}
// EXPECT loop 11 2
// EXPECT loop 14 2
// EXPECT loop 17 2
// EXPECT sections 20 2
// EXPECT section 22 1
// EXPECT section 23 1
// EXPECT taskloop 29 1
// EXPECT loop 32 2
// EXPECT task 34 4
