#include "measure/sources/blas/machine.h"

#include "pomp/pomp.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

/* The whole number after a label in the first lines of a file, or 0. */
static long number_in(const char *path, const char *label)
{
    char text[1024] = "";
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return 0;
    }
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    const char *line = length > 0 ? strstr(text, label) : NULL;
    return line ? strtol(line + strcspn(line, "0123456789"), NULL, 10) : 0;
}

static long megahertz(void)
{
    long kilohertz = number_in("/sys/devices/system/cpu/cpu0/cpufreq/base_frequency", "");
    kilohertz = kilohertz ? kilohertz : number_in("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq", "");
    return kilohertz ? kilohertz / 1000 : number_in("/proc/cpuinfo", "cpu MHz");
}

struct vectors {
    const char *name, *flops_per_cycle;
};

/* Two units of the width that every such processor has. AVX-512 earns nothing: many split it into halves. */
static struct vectors vector_units(void)
{
#ifdef __x86_64__
    unsigned unused, features = 0;
    __get_cpuid(1, &unused, &unused, &features, &unused);
    return features & bit_FMA   ? (struct vectors){"256-bit FMA", "16"}
           : features & bit_AVX ? (struct vectors){"AVX", "8"}
                                : (struct vectors){"SSE2", "4"};
#else
    return (struct vectors){"128-bit FMA", "8"};
#endif
}

void machine_describe(void)
{
    static bool described;
    if (__atomic_exchange_n(&described, true, __ATOMIC_RELAXED)) {
        return;
    }
    char speed[24];
    snprintf(speed, sizeof speed, "%ld", megahertz());
    struct vectors vectors = vector_units();
    POMP_Process_fact("cpu_mhz", speed);
    POMP_Process_fact("cpu_vectors", vectors.name);
    POMP_Process_fact("cpu_flops_per_cycle", vectors.flops_per_cycle);
}
