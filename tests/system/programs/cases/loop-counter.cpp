// Hazard: the counter of a generic loop may be an object, and may be read after the loop.
#include <cstdio>
#include <vector>
int main()
{
    std::vector<int> v(4);
    std::vector<int>::iterator p = v.begin();
#pragma omp parallel loop num_threads(2) bind(parallel)
    for (p = v.begin(); p < v.end(); ++p)
        *p += 1;
#pragma omp parallel loop num_threads(2)
    for (int &x : v)
        x *= 3;
    std::printf("%d %d\n", v[3], int(p - v.begin()));
    return v[3] != 3;
}
// EXPECT parallel 8 2
// EXPECT loop 8 2
// EXPECT loop 11 2
// ONLY gcc
