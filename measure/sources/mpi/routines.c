#include "measure/sources/mpi/routines.h"

#include <string.h>

static const struct mpi_routine routines[] = {
#define MPI_ROUTINE(name, action, roles) {"MPI_" #name, ACTION_##action, roles},
#include "measure/sources/mpi/routines.def"
#undef MPI_ROUTINE
};

/* What follows the name, or NULL. Letter case is compared by hand, since the program's locale may be Turkish. */
static const char *after_name(const char *symbol, const char *name)
{
    for (; *name; symbol++, name++) {
        if (!*symbol || (*symbol | ' ') != (*name | ' ')) {
            return NULL;
        }
    }
    return symbol;
}

static bool is_suffix(const char *text, bool is_c)
{
    return is_c ? !*text || strcmp(text, "_c") == 0
                : strcmp(text, "_") == 0 || strcmp(text, "__") == 0 || strncmp(text, "_f08", 4) == 0;
}

bool mpi_spelling_parse(const char *symbol, struct mpi_spelling *spelling)
{
    symbol += *symbol == 'P';
    bool is_c = *symbol == 'M';
    if (!after_name(symbol, "MPI_")) {
        return false;
    }
    for (const struct mpi_routine *routine = routines; routine < routines + sizeof routines / sizeof *routines;
         routine++) {
        const char *suffix = after_name(symbol, routine->name);
        if (suffix && is_suffix(suffix, is_c)) {
            *spelling = (struct mpi_spelling){routine, is_c, is_c && *suffix};
            return true;
        }
    }
    return false;
}
