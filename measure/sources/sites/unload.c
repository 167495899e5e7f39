/* Watches dlclose, because the next library may be loaded where the last one was. For shared libraries only. */
#include "measure/sources/sites/sites.h"

#include <dlfcn.h>
#include <link.h>

static int read_unloads(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = info->dlpi_subs;
    return 1;
}

static unsigned long long unloads(void)
{
    unsigned long long count = 0;
    dl_iterate_phdr(read_unloads, &count);
    return count;
}

POMP_API int dlclose(void *handle)
{
    static int (*known)(void *);
    int (*next)(void *) = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (!next) {
        next = dlsym(RTLD_NEXT, "dlclose");
        __atomic_store_n(&known, next, __ATOMIC_RELAXED);
    }
    unsigned long long before = unloads();
    int result = next(handle);
    if (unloads() != before) {
        sites_forget();
    }
    return result;
}
