/* Finds the constructs in which atomics and flushes can be tallied with exact counts. That needs a body which cannot
 * end the program, fork, jump by longjmp or pause the measurement. One thread at a time for each unit. */
#ifndef OPARI_C_PLAIN_BODIES_H
#define OPARI_C_PLAIN_BODIES_H

#include "opari-lite/c/functions.h"
#include "opari-lite/c/sites.h"

/* Sets `has_plain_body` of each site that has points. */
void find_plain_bodies(struct functions *functions, GPtrArray *sites);

#endif
