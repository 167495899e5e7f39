/* What the scanner finds in a Fortran text: its statements, and how scopes, loops and constructs nest. A program
 * borrows its unit and owns the rest; one thread at a time. */
#ifndef OPARI_FORTRAN_PROGRAM_H
#define OPARI_FORTRAN_PROGRAM_H

#include "opari-lite/fortran/reader.h"
#include "opari-lite/rewrite/plan.h"

/* A statement or directive. Everything else refers to one by its index. */
struct item {
    struct span span;
    struct scope *scope;
    size_t end_if;        /* of ELSE and END IF: the END IF to which the branch before it leads; else 0 */
    bool starts_new_line; /* it followed a semicolon, and text is put there */
    char *replacement;
};

/* A program unit, a procedure or an interface body. */
struct scope {
    struct scope *parent;
    size_t first;
    char *name;           /* of a procedure, in lower case; else NULL */
    size_t prologue;      /* the item after which declarations may stand, */
    bool declares_before; /* or before which */
    bool pure, on_device; /* either forbids added code */
    bool saves_all;       /* its local variables are static */
    bool has_implicit, in_contains;
    int interface_depth, block_depth;
    struct sites *sites; /* NULL until code is added */
};

struct do_loop {
    struct do_loop *parent;
    size_t first, last;
    long label;            /* of its last statement; 0 if only END DO ends it */
    long own_label;        /* of its DO statement */
    struct do_loop *inner; /* the loop that its body starts with, or NULL */
    char *head;            /* of its DO statement, such as "rows: do 10 " */
    char *control;         /* "i = 1, n" or the like */
    bool counted;          /* it has a DO variable */
    bool pure;             /* it is DO CONCURRENT, or lies in one */
    bool heavy;            /* it holds a loop or a call */
    bool has_jumps;        /* an iteration may not reach the statement before `last` */
    bool loses_label;      /* its last statement is replaced by several */
    bool made_block;       /* its label was taken away */
};

struct omp_region {
    struct omp_region *parent;
    struct scope *scope;
    struct directive *directive, *end;
    struct node *node;
    size_t first, last;   /* its directive, and its END directive or else its last statement */
    struct do_loop *loop; /* the loop that it applies to, or NULL */
    int block_depth;      /* if its body is one BLOCK construct, the depth of that; else 0 */
    int depth;
    bool implied;    /* a first section with no directive of its own: `first` is that of the sections */
    bool has_no_end; /* a metadirective without BEGIN, which ends with the statement or construct after it */
    bool sealed;     /* nothing may be added inside it */
    bool muted;      /* by `noinstrument` */
    bool in_pure_loop;
    struct rewriting *rewriting; /* NULL outside regions_rewrite */
};

/* A statement that may call an OpenMP routine, or a `pomp` directive. */
struct mention {
    struct scope *scope;
    struct omp_region *region;
    struct do_loop *loop;
    struct do_loop *own_loop; /* the DO WHILE that it begins, or NULL */
    size_t item;
    long label;
    char *text;
    struct directive *directive;
};

struct program {
    struct unit *unit;
    struct tree *tree;
    char prefix[16];  /* of our variables' names; the text holds none that starts with it */
    bool binds_names; /* the text holds a name like those of the library's procedures, so they get the prefix too */
    GArray *items;
    GPtrArray *scopes, *loops, *regions; /* in the order of their beginnings */
    GArray *calls, *controls;            /* struct mention */
    GHashTable *procedures;              /* the names of its scopes */
    GArray *branch_ends;                 /* as the reader's */
    bool already_instrumented;
};

void program_init(struct program *program, struct unit *unit);
void program_clear(struct program *program);

/* Returns false, after a warning, if the text's structure cannot be followed. */
bool program_scan(struct program *program);

static inline struct item *program_item(const struct program *program, size_t index)
{
    return &g_array_index(program->items, struct item, index);
}

struct source_position program_locate(const struct program *program, size_t item);

/* For the CTC string of what reaches from one item to another. */
struct extent program_extent(const struct program *program, const struct scope *scope, size_t first, size_t last);

/* Whether code may be added at a place in this scope, directly inside this region, which may be NULL. */
bool program_admits_code(const struct scope *scope, const struct omp_region *around);

#endif
