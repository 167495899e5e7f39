/* Declares, at the head of a unit, all that a writer's code has used. One thread at a time. */
#ifndef OPARI_C_DECLARATIONS_H
#define OPARI_C_DECLARATIONS_H

#include "opari-lite/c/writer.h"

void declarations_write(struct writer *writer);

#endif
