/* Looks addresses up in binaries and sources. For one thread at a time. */
#ifndef MEASURE_SYMBOLS_RESOLVER_H
#define MEASURE_SYMBOLS_RESOLVER_H

#include "measure/symbols/address_table.h"
#include "measure/symbols/binary.h"

struct resolver;

/* `experiment` is a folder that may hold copies of binaries, or NULL. */
struct resolver *resolver_new(const char *experiment);
void resolver_free(struct resolver *resolver);

/* An open binary to try for a module that is no longer at its path. It must stay open. */
void resolver_add_spare(struct resolver *resolver, int descriptor);

/* Adds the address to the table and returns its entry. NULL when no file of that build is left. A binary is
 * opened for the depth of its first look-up. */
const struct address_entry *resolver_look_up(struct resolver *resolver, struct code_address address,
                                             enum lookup_depth depth, struct address_table *table);

/* Gives a fact of an entry, or NULL. If it lacked that, the table gets the entry with it. */
const char *resolver_add_fact(struct resolver *resolver, const struct address_entry *known, enum code_fact fact,
                              struct address_table *table);

/* As loop_identity. */
const void *resolver_find_loop(struct resolver *resolver, struct code_address address);

/* Whether a function or a variable covers the address. */
bool resolver_has_symbol(struct resolver *resolver, struct code_address address);

#endif
