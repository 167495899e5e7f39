#include <cstdio>

int main()
{
    int threads = 0;
#pragma omp parallel reduction(+ : threads) num_threads(2)
    threads++;
    std::printf("%d\n", threads);
}
