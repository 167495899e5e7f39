// Hazard: constructs in lambdas, members, initialisers and constant expressions, with members in their clauses.
#include <cstdio>
#include <omp.h>
#include <utility>
struct Lock {
    omp_lock_t lock;
    bool held;
    Lock() : held((omp_init_lock(&lock), omp_test_lock(&lock))) { omp_unset_lock(*this); }
    operator omp_lock_t *() { return &lock; }
};
struct Sum {
    long total = 0, scale = 1'000;
    template <class F> void add(F f)
    {
#pragma omp parallel for num_threads(2) firstprivate(scale) reduction(+ : total) schedule(static, 1'0 / 5)
        for (int i = 0; i < 4; i++)
            total += [&] { return f(i) * scale; }();
    }
};
static int early = [] {
    int n = 0;
#pragma omp parallel num_threads(2) reduction(+ : n)
    n += 1;
    return n;
}();
int main()
{
    Lock lock;
    Sum sum;
    int calls = 0;
    sum.add([&](auto i) {
#pragma omp atomic
        calls++;
        return i;
    });
    std::printf("%ld %d %d\n", sum.total, calls, early);
    return !(sum.total == 6000 && calls == 4 && early == 2 && lock.held);
}
// FLAGS -Wall -Wextra -Wold-style-cast -Wzero-as-null-pointer-constant -pedantic -Werror
// EXPECT loop 15 2
// EXPECT parallel 22 2
// EXPECT atomic 32 4
