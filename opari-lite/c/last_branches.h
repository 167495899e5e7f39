/* Finds the constructs that end the branches of an `if` at the end of a construct's body. One thread at a time for each
 * unit. */
#ifndef OPARI_C_LAST_BRANCHES_H
#define OPARI_C_LAST_BRANCHES_H

#include "opari-lite/c/sites.h"

/* Tells the tree. The sites after `index` are all those inside the construct. */
void note_last_branches(struct unit *unit, const GPtrArray *sites, guint index);

#endif
