/* Clang's preprocessor does not count the lines inside a raw string, and makes up for them with as many empty lines
 * after it, so that all later lines seem to be further down. One thread at a time for each unit. */
#ifndef OPARI_C_RAW_STRINGS_H
#define OPARI_C_RAW_STRINGS_H

#include "opari-lite/source/unit.h"

/* Takes those empty lines out of the text and of the line map. */
void repair_raw_string_lines(struct unit *unit);

#endif
