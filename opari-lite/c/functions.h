/* The functions that a unit defines, by their unqualified names. The index is made on first use.
 * It borrows the unit and owns the rest; one thread at a time. */
#ifndef OPARI_C_FUNCTIONS_H
#define OPARI_C_FUNCTIONS_H

#include "opari-lite/c/lexer.h"

struct range {
    size_t start, end;
};

void ranges_add(GArray *ranges, size_t start, size_t end);

struct functions {
    struct unit *unit;
    GHashTable *index;   /* starts as NULL */
    GArray *definitions; /* in the order of the text */
};

void functions_clear(struct functions *functions);

/* The ranges of all bodies that go by this name, or NULL. */
const GArray *functions_named(struct functions *functions, const char *name);

/* The name of the function whose body holds an offset, with the qualifiers that were written; or NULL. */
const char *functions_name_at(struct functions *functions, size_t offset);

/* What stands between the name and the body of the function that holds an offset, which must be in one. */
struct range functions_head_at(struct functions *functions, size_t offset);

#endif
