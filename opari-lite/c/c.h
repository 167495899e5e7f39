/* The front end for C and C++. One thread at a time for each unit. */
#ifndef OPARI_C_H
#define OPARI_C_H

#include "opari-lite/source/unit.h"

/* Fills the unit's edits. */
enum instrument_result c_instrument(struct unit *unit);

#endif
