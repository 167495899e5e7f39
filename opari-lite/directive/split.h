/* Splits a combined construct into nested ones that mean the same. Nothing here keeps state. */
#ifndef OPARI_DIRECTIVE_SPLIT_H
#define OPARI_DIRECTIVE_SPLIT_H

#include "opari-lite/directive/directive.h"

enum { MOST_PARTS = 3 };

/* A composite such as `for simd` stays one part, known by its first construct. */
struct split_part {
    enum construct construct;
    bool simd;
    GString *clauses; /* each after a blank; the caller frees it */
};

/* Variables, declared by the caller ahead of the construct, that stand for an expression which would otherwise be
 * evaluated more than once. A NULL name leaves the expression where it is. */
struct split_variables {
    const char *condition; /* for split_shared_condition */
    const char *chunk;     /* for split_chunk */
    /* The user's own: the loops' counters that outlive the construct, between commas. NULL if they are not known. */
    const char *counters;
};

/* Whether the directive is combined, and its parts can be written so that they mean the same. */
bool split_is_possible(const struct directive *directive, struct split_variables variables);

/* Whether the loops' counters are written back past a `default` clause that would make them private. */
bool split_needs_counters(const struct directive *directive);

/* The expression of an `if` clause that applies to more than one part, or NULL. */
const char *split_shared_condition(const struct directive *directive);

/* The chunk size in the `schedule` clause, or NULL. */
const char *split_chunk(const struct directive *directive);

/* Fills the parts from the outside in, and returns their number. */
int split_directive(const struct directive *directive, struct split_variables variables,
                    struct split_part parts[MOST_PARTS]);

#endif
