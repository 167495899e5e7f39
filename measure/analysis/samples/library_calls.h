/* What well-known functions of the system's libraries do. No state. */
#ifndef MEASURE_ANALYSIS_SAMPLES_LIBRARY_CALLS_H
#define MEASURE_ANALYSIS_SAMPLES_LIBRARY_CALLS_H

enum library_call {
    CALL_ALLOCATOR = 1 << 0,
    CALL_MAPPING = 1 << 1, /* takes memory from the kernel, or gives it back */
    CALL_LOCK = 1 << 2,    /* or another way in which threads wait for each other */
    CALL_SPIN_LOCK = 1 << 3,
    CALL_RANDOM = 1 << 4, /* a generator with one state for all threads */
    CALL_STREAM = 1 << 5, /* buffered I/O */
    CALL_SLEEP = 1 << 6,
    CALL_INTERPRETER = 1 << 7, /* told by its module, not by its name */
    CALL_IMPORT = 1 << 8,      /* loads a module or a library */
    CALL_SHUTDOWN = 1 << 9,    /* ends the process or an interpreter */
    CALL_CLOCK = 1 << 10,
    CALL_THROW = 1 << 11,
    CALL_SEEDING = 1 << 12, /* of a random generator */
    CALL_REFILL = 1 << 13,  /* of its state */
};

/* The flags of a function's demangled name, which may be NULL. */
unsigned library_calls_of(const char *function);

/* "printf" for glibc's alias "_IO_printf", "memcpy" for "__memcpy_avx2". The result is interned. */
const char *library_call_name(const char *function);

#endif
