/* The three ways to write a directive: #pragma, _Pragma, and an attribute. One thread at a time for each unit. */
#ifndef OPARI_C_SPELLINGS_H
#define OPARI_C_SPELLINGS_H

#include "opari-lite/c/lexer.h"

bool token_holds_directives(struct token token);

/* Adds the directives of such a token, from the outside in, to an array that takes them over. If one is unknown,
 * warns and adds none. */
void read_directives(struct unit *unit, struct token token, GPtrArray *directives);

#endif
