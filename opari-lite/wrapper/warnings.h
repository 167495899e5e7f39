/* Shows the warnings that the plain build would have given, after an instrumented build that succeeded. */
#ifndef WRAPPER_WARNINGS_H
#define WRAPPER_WARNINGS_H

#include "opari-lite/wrapper/plan.h"

/* Runs a command as process_run() does, holding back its messages as they would have looked on our standard error. */
int warnings_capture(const struct plan *plan, GPtrArray *command, GBytes **errors);

/* The texts are what the two stages printed. Returns false, and shows nothing, if the compiler rejects an original. */
bool warnings_show(const struct plan *plan, const char *preprocessor_text, const char *compiler_text);

#endif
