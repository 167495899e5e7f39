#include "measure/sources/functions/planner/symbol_roles.h"

#include <fnmatch.h>
#include <string.h>

#define PATTERNS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* clang-format off */
static const char *const *const patterns[] = {
    [SYMBOL_GENERATED] = PATTERNS(
        "", "*._omp_*", "*.omp_*", "*.omp.*", "*..omp_par*", "*._loopfn*", "__omp_*", "_omp_reduction_*", "*.cold", "*.cold.*",
        "*.resolver", "*.__part.*", "_start", "_init", "_fini", "_dl_relocate_static_pie", "__libc_csu_*",
        "frame_dummy", "register_tm_clones", "deregister_tm_clones", "__do_global_dtors_aux", "__x86_*_thunk*",
        "__llvm_retpoline*", "__morestack*", "__clang_call_terminate", "__fentry__", "__stack_chk_fail_local",
        "__[amt]san*", "__interceptor_*", "___interceptor_*", "__sanitizer*", "_ZN11__sanitizer*", "_ZN6__[amt]san*",
        "POMP_*", "POMP2_*", "pomp_*", "__pomp*", "_ZL*pomp_*", "_ZT[hv]*"),
    [SYMBOL_NEEDED_BY_US] = PATTERNS(
        "malloc", "calloc", "realloc", "free", "posix_memalign", "aligned_alloc", "memalign", "mmap", "munmap",
        "memcpy", "memmove", "memset", "memcmp", "strlen", "strcmp", "pthread_mutex_*", "clock_gettime"),
    [SYMBOL_ASKS_CALLER] = PATTERNS(
        "dlopen", "dlmopen", "dlsym", "dlvsym", "dl_iterate_phdr", "vfork", "getcontext", "*setjmp"),
    [SYMBOL_LANDING] = PATTERNS("setjmp", "_setjmp", "__sigsetjmp", "__cxa_begin_catch"),
    [SYMBOL_SILENT] = PATTERNS(
        "__assert_fail", "__stack_chk_fail", "abort", "memcpy", "memmove", "memset", "memcmp", "strlen", "strcmp",
        "sqrt", "exp", "log", "pow", "sin", "cos", "sincos", "sqrtf", "expf", "logf", "powf", "sinf", "cosf"),
    [SYMBOL_MARKER] = PATTERNS("__fentry__"),
};
/* clang-format on */

bool symbol_is(const char *symbol, enum symbol_role role)
{
    for (const char *const *pattern = patterns[role]; *pattern; pattern++) {
        /* Every call in a binary comes here, and in a UTF-8 locale fnmatch is slow. */
        if ((**pattern == *symbol || **pattern == '*') && strncmp(*pattern, symbol, strcspn(*pattern, "*[")) == 0 &&
            fnmatch(*pattern, symbol, 0) == 0) {
            return true;
        }
    }
    return false;
}
