/* Shows the warnings that the plain build would have given, after an instrumented build that succeeded. */
#ifndef WRAPPER_WARNINGS_H
#define WRAPPER_WARNINGS_H

#include "opari-lite/wrapper/plan.h"

/* The texts are what the two stages printed. Returns the compiler's verdict on the originals, as an exit status. */
int warnings_show(const struct plan *plan, const char *preprocessor_text, const char *compiler_text);

#endif
