/* The functions of one binary that a list can name. A catalogue owns its binary, and is for one thread. */
#ifndef MEASURE_SOURCES_FUNCTIONS_PLANNER_CATALOGUE_H
#define MEASURE_SOURCES_FUNCTIONS_PLANNER_CATALOGUE_H

#include "measure/sources/functions/planner/binary.h"

/* The first of a function's spellings. */
enum {
    SPELLING_REPORTED, /* as reports show it */
    SPELLING_LISTED,   /* the same, with the parameters of a C++ function */
};

struct catalogue {
    struct binary *binary;
    GArray *positions;    /* for each function, its piece */
    GPtrArray *spellings; /* for each function, the NULL-ended names that select it */
};

/* An executable without a symbol table has no functions; a library still has those that it exports. */
struct catalogue *catalogue_open(const char *path, bool is_executable, GError **error);
void catalogue_free(struct catalogue *catalogue);
typedef struct catalogue catalogue_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(catalogue_t, catalogue_free)

static inline guint catalogue_piece(const struct catalogue *catalogue, guint function)
{
    return g_array_index(catalogue->positions, guint, function);
}

static inline const char *catalogue_name(const struct catalogue *catalogue, guint function, int spelling)
{
    return ((char **)catalogue->spellings->pdata[function])[spelling];
}

#endif
