/* A quick look at a C or C++ source and at every header that it might include, whatever #if says. It spares most units
 * that have nothing to instrument a second run of the preprocessor. Nothing here keeps state. */
#ifndef WRAPPER_SURVEY_H
#define WRAPPER_SURVEY_H

#include "opari-lite/wrapper/invocation.h"

/* With OpenMP, false is certain: any header that cannot be followed counts as holding directives. Without it, only our
 * own directives matter, and only the headers that can be followed. `text` is that of the source at `path`. */
bool survey_may_need_instrumenting(const struct invocation *call, const char *path, const char *text, size_t size);

#endif
