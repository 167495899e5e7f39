/* The keys of a DETAIL_SHAPE record: three sizes of 32 bits, three option letters, and how they were grouped. */
#ifndef MEASURE_FORMAT_SHAPE_KEY_H
#define MEASURE_FORMAT_SHAPE_KEY_H

#include <stdint.h>

enum shape_grouping {
    SHAPE_EXACT,
    SHAPE_ROUNDED, /* each size stands for all sizes up to this power of two and above half of it */
    SHAPE_OTHER,   /* all the rest; sizes are 0 */
};

union shape_key {
    struct {
        uint32_t m, n, k;
        char options[3];
        uint8_t grouping;
    };
    uint64_t words[2];
};

#endif
