/* The Fortran front end. One thread at a time for each unit. */
#ifndef OPARI_FORTRAN_FORTRAN_H
#define OPARI_FORTRAN_FORTRAN_H

#include "opari-lite/source/unit.h"

/* Fills the unit's edits. */
enum instrument_result fortran_instrument(struct unit *unit);

#endif
