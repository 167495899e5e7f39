/* dlsym, so that a routine found in a library's own handle is measured, and one that only we define is not found.
 * Any other name goes on by a jump, because the meaning of RTLD_NEXT and RTLD_DEFAULT depends on the caller. */
#include "measure/sources/blas/interposer/thunks.h"
#include "measure/sources/blas/routines.h"
#include "measure/sources/sites/entry.h"
#include "measure/sources/sites/real.h"

#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>

#ifdef __x86_64__
#define FIRST_LIBC_VERSION "GLIBC_2.2.5"
#else
#define FIRST_LIBC_VERSION "GLIBC_2.17"
#endif

typedef void *(*lookup)(void *handle, const char *symbol);

__asm__(ASM_FUNCTION("dlsym", ASM_LANDING ASM_DISPATCH("dlsym_dispatch")));

static lookup real_dlsym(void)
{
    static lookup known;
    lookup real = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (!real) {
        real = (lookup)dlvsym(RTLD_NEXT, "dlsym", FIRST_LIBC_VERSION);
        __atomic_store_n(&known, real, __ATOMIC_RELAXED);
    }
    return real;
}

/* Returns false where only the loader, asked by the caller itself, has the answer. */
static bool find_routine(void *handle, const char *symbol, const void *caller, void **found)
{
    *found = real_dlsym()(handle == RTLD_NEXT ? RTLD_DEFAULT : handle, symbol);
    if (is_ours(*found)) {
        *found = real_function(caller, symbol);
        if (!*found) {
            *found = real_dlsym()(RTLD_NEXT, symbol); /* fails, and leaves the message for dlerror */
            return true;
        }
    }
    if (!*found || handle == RTLD_NEXT) {
        return false;
    }
    *found = thunk_for(symbol, *found);
    return true;
}

__attribute__((used)) static void *dlsym_dispatch(struct call_frame *frame)
{
    const void *caller = frame_return_address(frame);
    const char *symbol = (const char *)frame->words[1];
    struct blas_spelling spelling;
    if (is_ours(caller) || !blas_spelling_parse(symbol, &spelling)) {
        return (void *)real_dlsym();
    }
    int saved_errno = errno;
    void *found = NULL;
    bool answered = find_routine((void *)frame->words[0], symbol, caller, &found);
    errno = saved_errno;
    frame->result = (uintptr_t)found;
    return answered ? NULL : (void *)real_dlsym();
}
