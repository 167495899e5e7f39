/* From a source to its instrumented text in a temporary file. */
#ifndef WRAPPER_TRANSLATE_H
#define WRAPPER_TRANSLATE_H

#include "opari-lite/wrapper/plan.h"

/* What is held back until the build has shown which messages are the right ones. */
struct remarks {
    GString *preprocessor;
    GString *instrumentor;
};

/* Sets the unit's replacement, if it has anything to instrument. Returns false if the preprocessor failed. */
bool translate_unit(struct plan *plan, struct unit *unit, bool without_warnings, struct remarks *remarks);

#endif
