#include "measure/analysis/samples/library_calls.h"

#include <glib.h>

/* A name may have the prefixes of glibc's aliases and of other allocators, and a version or a list of parameters. */
#define NAMED(names) "^_*(GI_+)?(libc_|je_|tc_|mi_|scalable_)?(" names ")($|[@(.])"

static const struct {
    unsigned calls;
    const char *pattern;
} known[] = {
    {CALL_ALLOCATOR, NAMED("(int_)?(malloc|calloc|realloc|c?free|memalign)|posix_memalign|aligned_alloc|"
                           "operator (new|delete) ?(\\[\\])?|for_(de)?alloc\\w*")},
    /* A container that grows, with the copying of its elements. */
    {CALL_ALLOCATOR, "\\bstd::.*::(_M_realloc_(insert|append)|_M_mutate|__(push|emplace)_back_slow_path|__grow_by)"},
    {CALL_MAPPING, NAMED("mmap(64)?|munmap|mremap|madvise|s?brk")},
    {CALL_LOCK, NAMED("pthread_(mutex_\\w*lock|rwlock_\\w*lock|cond_|barrier_wait)\\w*|lll_\\w*lock\\w*|futex_\\w+|"
                      "(new_)?sem_(wait|timedwait|post)\\w*|mtx_\\w*lock")},
    {CALL_LOCK, NAMED("(sched|pthread|thrd)_yield")},
    {CALL_LOCK | CALL_SPIN_LOCK, NAMED("pthread_spin_\\w*lock")},
    {CALL_LOCK | CALL_RANDOM, NAMED("rand|random|gfortran_i?rand")},
    {CALL_RANDOM, NAMED("[dlm]rand48")},
    {CALL_STREAM,
     NAMED("IO_\\w+|v?f?printf\\w*|(isoc\\d+_)?v?f?scanf|f?put[sc]|putchar|fwrite|fread|fflush|f?get[sc]|"
           "getline|getdelim|gfortran_(st|transfer)_\\w+|gfortran_(f?putc|f?getc|flush)\\w*|FortranAio\\w+|"
           "for_(write|read)_\\w+")},
    {CALL_STREAM, "^(\\w+ )?std::(__1::)?((basic_)?([io]f?stream|f(ile|stream)|streambuf)|operator(<<|>>)|"
                  "(endl|flush|getline|v?print(ln)?|__ostream_insert|__put_character_sequence)\\b)"},
    {CALL_SLEEP, NAMED("u?sleep|(clock_)?nanosleep")},
    {CALL_CLOCK,
     NAMED("omp_get_wtime_?|clock_gettime|gettimeofday|timespec_get|gfortran_system_clock\\w*|std::chrono::.*::now")},
    {CALL_THROW,
     NAMED("cxa_((re)?throw|(allocate|free)_exception|end_catch)|Unwind_(RaiseException|Resume)|std::__throw_\\w+")},
    {CALL_SEEDING, NAMED("srand|srandom(_r)?|gfortran_random_seed\\w*|gsl_rng_set")},
    {CALL_SEEDING,
     "\\bstd::(__1::)?(random_device|seed_seq)::|\\bmersenne_twister_engine(<.*>)?::(seed|mersenne_twister_engine)\\b"},
    {CALL_REFILL, "\\bmersenne_twister_engine(<.*>)?::_M_gen_rand\\b"},
    {CALL_IMPORT, NAMED("PyImport_Import\\w*|Py_Initialize\\w*|pymain_init|dlopen|dl_(start\\w*|init|open)")},
    {CALL_SHUTDOWN, NAMED("Py_Finalize(Ex)?|finalize_modules|dl_fini|run_exit_handlers|exit")},
};

unsigned library_calls_of(const char *function)
{
    static GRegex *patterns[G_N_ELEMENTS(known)];
    unsigned calls = 0;
    for (size_t i = 0; function && i < G_N_ELEMENTS(known); i++) {
        if (g_once_init_enter(&patterns[i])) {
            g_once_init_leave(&patterns[i], g_regex_new(known[i].pattern, G_REGEX_RAW, 0, NULL));
        }
        calls |= g_regex_match(patterns[i], function, 0, NULL) ? known[i].calls : 0;
    }
    return calls;
}

const char *library_call_name(const char *function)
{
    static GRegex *affixes;
    if (g_once_init_enter(&affixes)) {
        g_once_init_leave(&affixes, g_regex_new("^(?:__GI_)?(?|(?:__libc_|_IO_new_|_IO_|__isoc\\d+_)(\\w+)|c(free)|"
                                                "([a-z]\\w+?)f(?:32x|64)|([a-z]\\w+f)32|"
                                                "__(?:ieee754_)?(\\w+?)_(?:avx|evex|s?sse|fma|erms)\\w*)$",
                                                G_REGEX_RAW, 0, NULL));
    }
    g_autofree char *name = g_regex_replace(affixes, function, -1, 0, "\\1", 0, NULL);
    return g_intern_string(name);
}
