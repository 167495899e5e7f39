/* What the names of some symbols tell about them. Thread-safe. */
#ifndef MEASURE_SOURCES_FUNCTIONS_PLANNER_SYMBOL_ROLES_H
#define MEASURE_SOURCES_FUNCTIONS_PLANNER_SYMBOL_ROLES_H

#include <stdbool.h>

enum symbol_role {
    SYMBOL_GENERATED,    /* the user did not write it as a function */
    SYMBOL_NEEDED_BY_US, /* it replaces a part of the C library that back ends call */
    SYMBOL_ASKS_CALLER,  /* what it does depends on its return address */
    SYMBOL_LANDING,      /* its call is the first to return after a longjmp or an exception */
    SYMBOL_SILENT,       /* it raises no event before it returns, and takes no argument on the stack */
    SYMBOL_MARKER,       /* --pomp-functions has each function call it first */
};

bool symbol_is(const char *symbol, enum symbol_role role);

#endif
