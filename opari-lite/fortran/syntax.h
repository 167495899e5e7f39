/* Tells apart the few statements that give a program its shape. Fortran reserves no words, so each is recognised by
 * its whole form and by where it stands. Results point into the statement's text. */
#ifndef OPARI_FORTRAN_SYNTAX_H
#define OPARI_FORTRAN_SYNTAX_H

#include <stdbool.h>

enum syntax_kind {
    SYNTAX_OTHER,
    SYNTAX_UNIT, /* the first statement of a program, module or procedure */
    SYNTAX_END_UNIT,
    SYNTAX_CONTAINS,
    SYNTAX_END_TYPE,
    SYNTAX_INTERFACE,
    SYNTAX_END_INTERFACE,
    SYNTAX_USE, /* also IMPORT */
    SYNTAX_IMPLICIT,
    SYNTAX_INCLUDE,
    SYNTAX_SAVE_ALL,
    SYNTAX_DO,
    SYNTAX_END_DO,
    SYNTAX_BLOCK,
    SYNTAX_END_BLOCK,
};

/* The statements of an IF construct, whose kind is SYNTAX_OTHER. */
enum syntax_branch { BRANCH_NONE, BRANCH_IF, BRANCH_ELSE /* also ELSE IF */, BRANCH_END_IF };

enum syntax_place {
    PLACE_OUTSIDE,   /* between program units */
    PLACE_CONTAINS,  /* between the procedures of a unit */
    PLACE_INTERFACE, /* between the bodies of an interface block */
    PLACE_BODY,
    PLACE_BLOCK, /* in a BLOCK construct */
};

struct syntax {
    enum syntax_kind kind;
    enum syntax_branch branch;

    /* Of a unit. */
    const char *name; /* of a subroutine or function; else NULL */
    bool pure;

    /* Of a DO statement. */
    long label;
    const char *control;  /* what follows the label */
    const char *variable; /* "i = first, last"; NULL for the other forms */
    bool concurrent;
};

struct syntax syntax_of(const char *text, enum syntax_place place);

#endif
