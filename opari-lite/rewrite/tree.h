/* The constructs of a unit, as the scanner of any language finds them. The tree owns its nodes and their loop headers,
 * and borrows the directives; one thread at a time. A place is a number that grows along the text. */
#ifndef OPARI_REWRITE_TREE_H
#define OPARI_REWRITE_TREE_H

#include "opari-lite/directive/directive.h"

enum name_use {
    USE_ASSIGNED,
    USE_ADDRESSED, /* with C's `&` */
    USE_EXPOSED,   /* in any way that may give away its address */
    USE_DECAYS,    /* in a way that gives away the address of a C array */
    USE_COUNT
};

/* Any of its texts may be NULL. */
struct loop_header {
    char *counter;        /* in Fortran, in lower case */
    char *first, *limit;  /* in C the limit is the whole test, or the range */
    char *step;           /* its size, with either sign */
    bool counts_integers; /* false where that is not known */
};

struct node {
    const struct tree *tree;
    struct node *parent;
    const struct directive *directive;
    const struct directive *end; /* Fortran's END directive, or NULL */
    struct node *last_inner;     /* a list of the constructs directly inside it that have `is_last` */
    struct node *next_last;
    struct node *points; /* a list of the first few atomics and flushes directly inside it */
    struct node *next_point;
    int point_number;            /* from 1 in that list; 0 if it is in none */
    int tally_site;              /* for an emitter: where it has put a point that is tallied */
    GArray *loops;               /* struct loop_header, from the outside in; NULL unless all are known */
    size_t body_start, body_end; /* of a nest of loops, those of the innermost */
    bool is_last;                /* after it, a thread goes straight to the end of its parent's body */
    bool cancelled;              /* a directive with TRAIT_CANCELS stands directly inside it */
    bool has_scan, has_tasks;
    bool tasks_share_all; /* one of its tasks may share a variable that it does not list */
    bool has_functions;   /* it may hold a lambda */
    bool silent;          /* it is to have no events */
};

struct tree *tree_new(void);
void tree_free(struct tree *tree);
typedef struct tree Tree;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, tree_free)

/* Adds a directive, and tells the constructs around it. `parent` may be NULL. */
struct node *tree_add(struct tree *tree, struct node *parent, const struct directive *directive, size_t place);

void node_note_last(struct node *node);

/* Takes over the header's texts. */
void node_add_loop(struct node *node, struct loop_header header);

/* Each in the order of the text. Fortran's names are in lower case. */
void tree_note_use(struct tree *tree, enum name_use use, const char *name, size_t length, size_t place);
void tree_note_call(struct tree *tree, size_t place);

void tree_note_threadprivate(struct tree *tree, const struct directive *directive);
bool tree_has_threadprivate(const struct tree *tree, const char *name);

bool body_uses(const struct node *node, enum name_use use, const char *name);
bool body_calls(const struct node *node);

/* Whether it is this construct alone; `node` may be NULL. */
bool node_is(const struct node *node, enum construct construct);

/* On either of its directives. */
bool node_has_clause(const struct node *node, const char *name);

static inline const struct loop_header *node_loop(const struct node *node, guint index)
{
    return &g_array_index(node->loops, struct loop_header, index);
}

#endif
