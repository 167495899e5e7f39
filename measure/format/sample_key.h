/* The keys of a DETAIL_SAMPLE record, and the facts that go with them. */
#ifndef MEASURE_FORMAT_SAMPLE_KEY_H
#define MEASURE_FORMAT_SAMPLE_KEY_H

#include <stdint.h>

/* "NUMBER BUILD PATH", for each module that has samples. BUILD is as the CTC key `build`, and may be empty. */
#define SAMPLED_MODULE_FACT "sampled_module"

/* The nanoseconds between samples, once a thread is being sampled; "off" where the user wanted none. */
#define SAMPLING_FACT "sampling"

enum {
    STRETCH_PARALLEL, /* not serial code */
    STRETCH_LAST,     /* serial code that no parallel region has followed */
    STRETCH_BEFORE    /* plus a region's number: serial code before that parallel region */
};

/* Marks the probable caller of a serial sample outside the executable. That sample also has a record of its own. */
enum { MODULE_OF_CALLER = 1 << 30 };

union sample_key {
    struct {
        uint64_t offset;
        uint32_t module; /* 0 for an address outside all modules; perhaps plus MODULE_OF_CALLER */
        uint32_t stretch;
    };
    uint64_t words[2];
};

#endif
