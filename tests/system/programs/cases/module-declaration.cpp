// Hazard: nothing may stand before the declaration of a module.
export module counting;
extern "C++" int main()
{
    int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
    threads++;
    return threads - 2;
}
/* EXPECT parallel 6 2 */
/* ONLY clang */
/* FLAGS -std=c++20 */
