// Hazard: a C99 inline function may neither define nor use anything static.
#include <omp.h>
inline int count(omp_lock_t *lock)
{
    int n = 0;
#pragma omp parallel num_threads(2) default(none) shared(n, lock)
    {
        omp_set_lock(lock);
        n++;
        omp_unset_lock(lock);
    }
    return n;
}
extern int count(omp_lock_t *lock);
int main(void)
{
    omp_lock_t lock;
    int n = 0;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2) reduction(+ : n)
    n++;
    return count(&lock) + n != 4;
}
// FLAGS -std=c99 -pedantic-errors -Wall -Wextra -Werror
// EXPECT parallel 6 2
// EXPECT lock 8 2
// EXPECT parallel 20 2
