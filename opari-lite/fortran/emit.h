/* The steps that add code to a scanned program. Each places its code through writer.h; run them in this order. */
#ifndef OPARI_FORTRAN_EMIT_H
#define OPARI_FORTRAN_EMIT_H

#include "opari-lite/fortran/program.h"

/* `pomp` directives. */
void controls_rewrite(struct program *program);

/* Calls of OpenMP routines. */
void calls_rewrite(struct program *program);

/* OpenMP constructs, which must know whether their scope has any site. */
void regions_rewrite(struct program *program);

#endif
