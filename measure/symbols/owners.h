/* Names for the code of stripped binaries. For one thread at a time. */
#ifndef MEASURE_SYMBOLS_OWNERS_H
#define MEASURE_SYMBOLS_OWNERS_H

#include "measure/symbols/binary.h"

/* The symbol of the one function through which the nameless code at `offset` is reached. NULL when there are none or
 * several, for processors other than x86-64, and for very large binaries. */
const char *owner_of(struct binary *binary, uint64_t offset);

#endif
