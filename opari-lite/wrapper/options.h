/* The wrapper's own options. Values point into the invocation. */
#ifndef WRAPPER_OPTIONS_H
#define WRAPPER_OPTIONS_H

#include "opari-lite/wrapper/compiler.h"
#include "pomp/levels.h"

struct options {
    const char *backend; /* NULL for the default */
    struct pomp_levels levels;
    const char *keep; /* the folder for instrumented sources, or NULL */
    bool verbose;
    bool dry_run;
    bool help;
};

/* False after an error message. */
bool options_read(const struct invocation *call, struct options *options);

/* NULL without the option; else what follows the "=" of its last use, or "". */
const char *options_value(const struct invocation *call, const char *option);

void options_print_help(const struct wrapper *wrapper);

#endif
