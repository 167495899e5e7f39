#include <omp.h>
#include <stdio.h>
// Hazard: lock calls where C++ allows no statement expression, and with arguments that are no single expression.
omp_nest_lock_t lock;
int ready = (omp_init_nest_lock(&lock), 1);
int first = omp_test_nest_lock(&lock);
struct Holder {
    int depth = omp_test_nest_lock(&lock);
};
int by_default(int depth = ::omp_test_nest_lock(&lock))
{
    return depth;
}
template <class T>
concept Lock = requires(T t) { omp_set_lock(t); };
template <class... Locks> void cycle(Locks... locks)
{
    (omp_set_lock(locks), ...);
    omp_unset_lock(locks...);
}
int main()
{
    omp_lock_t plain;
    omp_init_lock({&plain});
    cycle(&plain);
    int depth = Holder().depth;
    printf("%d %d %d %d %d\n", first, depth, by_default(), Lock<int *>, Lock<omp_lock_t *>);
}
/* EXPECT lock 18 1 */
/* FLAGS -std=c++20 */
