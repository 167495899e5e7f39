// Hazard: a variable hides an OpenMP routine.
#include <omp.h>
int main()
{
    int sum = 0;
    auto omp_set_lock = [&](int amount) { sum += amount; };
    omp_set_lock(2);
#pragma omp parallel num_threads(2) reduction(+ : sum)
    sum++;
    return sum != 4;
}
// EXPECT parallel 8 2
