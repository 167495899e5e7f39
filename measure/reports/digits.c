#include "measure/reports/digits.h"

char *digits_count(char *out, uint64_t count)
{
    char reversed[DIGITS_SIZE], *end = reversed;
    do {
        *end++ = (char)('0' + count % 10);
        count /= 10;
    } while (count);
    while (end > reversed) {
        *out++ = *--end;
    }
    return out;
}

char *digits_seconds(char *out, double seconds)
{
    enum { MOST_DECIMALS = 9 };
    const double seven_digits = 1e7, largest = 1e18;
    if (!(seconds > 0)) {
        *out = '0';
        return out + 1;
    }
    uint64_t scale = 1000000000;
    int decimals = MOST_DECIMALS;
    for (; decimals && seconds * (double)scale >= seven_digits; decimals--) {
        scale /= 10;
    }
    uint64_t units = seconds < largest ? (uint64_t)(2 * seconds * (double)scale + 1) / 2 : (uint64_t)largest;
    uint32_t fraction = units < scale ? units : units % scale;
    out = digits_count(out, units < scale ? 0 : units / scale);
    if (!fraction) {
        return out;
    }
    for (; fraction % 10 == 0; decimals--) {
        fraction /= 10;
    }
    *out++ = '.';
    for (int i = decimals; i-- > 0; fraction /= 10) {
        out[i] = (char)('0' + fraction % 10);
    }
    return out + decimals;
}
