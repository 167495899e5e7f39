/* Measures MPI calls, unless --pomp-levels turns their group off. What does not use MPI is linked as before. */
#include "opari-lite/wrapper/interposers.h"
#include "opari-lite/wrapper/options.h"

static bool is_wanted(const struct invocation *call)
{
    struct options options;
    return options_read(call, &options) && options.levels.of[GROUP_MPI];
}

static bool matches_any(const GPtrArray *words, const char *pattern)
{
    for (guint i = 0; i < words->len; i++) {
        if (strstr(words->pdata[i], "mpi") && g_regex_match_simple(pattern, words->pdata[i], G_REGEX_RAW, 0)) {
            return true;
        }
    }
    return false;
}

/* Saves a second link, and covers a program that leaves all its calls to a library. */
static bool names_mpi(const struct invocation *call)
{
    return matches_any(call->compiler, "(^|/)mpi[^/]*$") || matches_any(call->words, "(^-l|/lib)mpi(ch)?(\\.so|$)");
}

static bool add_interposer(const struct invocation *call, const char *value, struct additions *additions)
{
    (void)value;
    if (is_wanted(call) && names_mpi(call)) {
        interposer_load_first(call, "mpi", additions);
    }
    return true;
}

/* A shared library gets no stubs of its own: a process has one table of requests and communicators. */
static void add_what_is_missing(const struct invocation *call, const char *output, struct additions *additions)
{
    if (!is_wanted(call)) {
        return;
    }
    if (interposer_is_needed(call, "mpi", output)) {
        if (!names_mpi(call)) {
            interposer_load_first(call, "mpi", additions);
        }
    } else if (!call->last[ROLE_SHARED]) {
        interposer_wrap(call, "mpi", "PMPI_", output, additions);
    }
}

const struct extension mpi_extension = {.link = add_interposer, .after_link = add_what_is_missing};
