#include "measure/analysis/cpus.h"

#include <math.h>

static double number_fact(const struct stored_process *process, const char *key)
{
    const char *text = stored_fact(process, key);
    double number = text ? g_ascii_strtod(text, NULL) : 0;
    return number > 0 ? number : INFINITY;
}

struct cpus cpus_of(const struct stored_process *process)
{
    int allowed = 0;
    for (int word = 0; word < CPU_MASK_WORDS; word++) {
        uint64_t any = 0;
        for (uint32_t i = 0; i < process->thread_count; i++) {
            any |= process->threads[i].cpus[word];
        }
        allowed += __builtin_popcountll(any);
    }
    double online = number_fact(process, "cpus_online"), quota = MAX(1, number_fact(process, "cpu_quota"));
    bool fits_mask = allowed > 0 && allowed < 64 * CPU_MASK_WORDS;
    return (struct cpus){fits_mask ? (double)allowed : INFINITY, MIN(online, quota), quota < online};
}
