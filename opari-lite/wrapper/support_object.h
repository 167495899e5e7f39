/* Small objects that the wrapper makes to add to a link. */
#ifndef WRAPPER_SUPPORT_OBJECT_H
#define WRAPPER_SUPPORT_OBJECT_H

#include "opari-lite/wrapper/invocation.h"

/* Compiles C text into a temporary object and returns its path, which stays ours; NULL after an error message. */
const char *support_object(const struct invocation *call, const char *text);

/* Appends the bytes as a C string literal. */
void support_append_literal(GString *text, const char *bytes, size_t size);

#endif
