/* Measures BLAS and LAPACK calls, unless --pomp-levels turns their group off. */
#include "opari-lite/wrapper/interposers.h"
#include "opari-lite/wrapper/options.h"

static bool is_wanted(const struct invocation *call)
{
    struct options options;
    return options_read(call, &options) && options.levels.of[GROUP_BLAS];
}

static bool add_interposer(const struct invocation *call, const char *value, struct additions *additions)
{
    (void)value;
    if (is_wanted(call) && !call->last[ROLE_SHARED]) {
        interposer_load_first(call, "blas", additions);
    }
    return true;
}

static void add_stubs(const struct invocation *call, const char *output, struct additions *additions)
{
    if (is_wanted(call)) {
        /* A program's own function called `dgemm` is no reason to link again. A library has decorated names too. */
        interposer_wrap(call, "blas", "_", output, additions);
    }
}

const struct extension blas_extension = {.link = add_interposer, .after_link = add_stubs};
