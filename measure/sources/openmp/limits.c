#include "measure/sources/openmp/limits.h"

#include "measure/sources/openmp/code.h"
#include "pomp/pomp.h"

/* A limit applies to a module that imports a function from each of its lists. The report shows equal texts once. */
static const struct {
    const char *imports[2];
    const char *text;
} limits[] = {
    {{"GOMP_", "omp_get_thread_num"},
     "dpomp cannot see loops with a static schedule or master blocks in code from GCC: their time is part of the "
     "construct around them, and the end of such a loop shows as a barrier. A build with pomp-cc measures them."},
    {{"GOMP_doacross_ __kmpc_doacross_wait", NULL},
     "dpomp cannot see the waiting at 'ordered depend', which counts as work. A build with pomp-cc measures it."},
    {{"GOMP_parallel __kmpc_fork_call", NULL},
     "dpomp cannot see atomic constructs that compile to plain instructions, if there are any. A build with pomp-cc "
     "counts them."},
};

enum { MOST_MODULES = 256 };

static bool is_first_time(const struct loaded_module *module)
{
    static const struct loaded_module *told[MOST_MODULES];
    for (size_t i = 0; i < MOST_MODULES; i++) {
        const struct loaded_module *known = NULL;
        if (__atomic_compare_exchange_n(&told[i], &known, module, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
            return true;
        }
        if (known == module) {
            break;
        }
    }
    return false;
}

static bool imports_any(const void *address, const char *names)
{
    struct imports imports;
    return !names || imports_collect(&imports, address, import_starts_with, names);
}

void limits_announce(const void *address)
{
    const struct loaded_module *module = loaded_module_at(address);
    if (!module || !is_first_time(module)) {
        return;
    }
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        if (imports_any(address, limits[i].imports[0]) && imports_any(address, limits[i].imports[1])) {
            POMP_Process_fact("limit", limits[i].text);
        }
    }
}
