/* The state of program_scan, shared by the files that it is made of. */
#ifndef OPARI_FORTRAN_SCANNER_H
#define OPARI_FORTRAN_SCANNER_H

#include "opari-lite/fortran/program.h"

struct scanner {
    struct program *program;
    const struct statement *statement;
    size_t item;
    struct scope *scope; /* the innermost that is open, as with the next two; or NULL */
    struct do_loop *loop;
    struct omp_region *region;
    GPtrArray *just_closed;   /* regions whose optional END directive may come next, from the inside out */
    GArray *open_branches;    /* 0 for each open IF construct, followed by the items of its ELSE statements */
    GHashTable *device_names; /* names, in lower case, that `declare target` lists */
    bool declares_target, muted, refused;
    bool has_lost_branches; /* an IF construct may be cut by the preprocessor or by a file that is not read */
};

void scanner_refuse(struct scanner *scanner, size_t item, const char *reason);
struct mention scanner_mention(const struct scanner *scanner);

/* Begins a main program that has no PROGRAM statement, unless a scope is open. */
void scanner_need_scope(struct scanner *scanner);

void nesting_directive(struct scanner *scanner);
void nesting_control(struct scanner *scanner);

/* For each statement; `loop` is the one that it begins, or NULL. */
void nesting_statement(struct scanner *scanner, struct do_loop *loop);

void nesting_loop_ends(struct scanner *scanner, const struct do_loop *loop);
void nesting_block_begins(struct scanner *scanner);
void nesting_block_ends(struct scanner *scanner);

/* For each statement inside a construct, in lower case. */
void note_statement_uses(const struct scanner *scanner, const char *statement);

/* For a text that has been read to its end. */
void device_seal_procedures(struct scanner *scanner);
void conditionals_check(struct scanner *scanner);
void complete_tree(const struct program *program);

#endif
