/* Carries out a plan. Whatever the plain compiler accepts is built, and whatever it rejects gets its own message. */
#ifndef WRAPPER_BUILD_H
#define WRAPPER_BUILD_H

#include "opari-lite/wrapper/plan.h"

/* Returns the exit status, unless the process becomes the compiler. */
int build_run(struct plan *plan);

#endif
