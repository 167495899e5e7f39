// Exceptions that pass through measured functions, inside and outside a parallel region.
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#define CALLED __attribute__((noinline))

namespace shapes
{

int destroyed;

struct Guard {
    CALLED ~Guard()
    {
#pragma omp atomic
        destroyed++;
    }
};

CALLED int check(int value)
{
    if (value % 3 == 0) {
        throw std::runtime_error("multiple of three: " + std::to_string(value));
    }
    return value;
}

CALLED int check(const char *text, int *length)
{
    return *length = check(std::stoi(text));
}

CALLED int forward(int value)
{
    return check(value + destroyed / 1000000);
}

template <typename T> CALLED T guarded(T value)
{
    Guard guard;
    try {
        return forward(value) + 1;
    } catch (const std::logic_error &) {
        return -1;
    } catch (...) {
        throw;
    }
}

} // namespace shapes

CALLED long attempt(int value, long a, long b, long c)
{
    try {
        return shapes::guarded(value) + a + b + c;
    } catch (const std::exception &error) {
        return a * b * c + static_cast<long>(std::string(error.what()).size());
    }
}

int main(int argc, char **)
{
    int length = 0;
    try {
        shapes::check("9", &length);
    } catch (const std::runtime_error &error) {
        std::puts(error.what());
    }
    std::vector<long> results(30);
#pragma omp parallel for schedule(static)
    for (int i = 0; i < 30; i++) {
        results[i] = attempt(i, i + argc, 2 * i, 3 + argc);
    }
    long sum = 0;
    for (long result : results) {
        sum = 3 * sum % 1000003 + result;
    }
    std::printf("%ld %d\n", sum, shapes::destroyed);
}
