// Hazard: nothing may stand before the `module;` that opens a unit.
module;
#include <stdio.h>
export module counting;
export int count()
{
    int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
    threads++;
    return threads;
}
extern "C++" int main()
{
    printf("%d\n", count());
}
/* EXPECT parallel 8 2 */
/* ONLY gcc */
/* FLAGS -std=c++20 -fmodules-ts */
