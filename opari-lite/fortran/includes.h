/* The first step for Fortran: one text out of a file and those that its INCLUDE lines name. */
#ifndef OPARI_FORTRAN_INCLUDES_H
#define OPARI_FORTRAN_INCLUDES_H

#include "opari-lite/source/unit.h"

/* Appends the unit's text, with line markers, without byte order marks, and with each file that can be found in place
 * of its INCLUDE line. The others are the compiler's own, or its error. Lines with the sentinel "!P$" become code,
 * and `revealed` says if there were any. Returns false after a warning. */
bool includes_expand(struct unit *unit, GString *output, bool *revealed);

#endif
