#include "measure/sources/sites/real.h"

#include "measure/sources/sites/dynamic.h"

#include <dlfcn.h>
#include <stddef.h>

struct definitions {
    const char *symbol;
    int count;
    void *first; /* NULL when it needs a resolver, which only the loader may run */
    const char *first_object;
};

static int count_definition(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct definitions *found = context;
    struct loaded_object object = loaded_object_of(info);
    const ElfW(Sym) *symbol = dynamic_symbol(&object, found->symbol);
    if (loaded_object_holds(&object, (const void *)count_definition)) {
        /* What comes before us has been passed over, or is a wrapper that called us. */
        *found = (struct definitions){.symbol = found->symbol};
    } else if (symbol && found->count++ == 0) {
        found->first =
            ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ? NULL : (void *)(object.bias + symbol->st_value);
        found->first_object = object.name;
    }
    return 0;
}

static void *find_from(const char *library, const char *symbol)
{
    void *handle = library && library[0] ? dlopen(library, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!handle) {
        return NULL;
    }
    void *function = dlsym(handle, symbol);
    dlclose(handle);
    struct loaded_object us;
    return loaded_object_at((const void *)find_from, &us) && loaded_object_holds(&us, function) ? NULL : function;
}

static void *ask_loader(const void *caller, const struct definitions *found)
{
    struct loaded_object object;
    void *function = dlsym(RTLD_NEXT, found->symbol);
    if (!function && loaded_object_at(caller, &object)) {
        function = find_from(object.name, found->symbol);
    }
    function = function ? function : find_from(found->first_object, found->symbol);
    dlerror();
    return function;
}

void *real_function(const void *caller, const char *symbol)
{
    struct definitions found = {.symbol = symbol};
    dl_iterate_phdr(count_definition, &found);
    return found.count == 1 && found.first ? found.first : ask_loader(caller, &found);
}
