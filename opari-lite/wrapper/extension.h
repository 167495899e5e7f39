/* What a source of events adds to the compiler's command line. A file extensions/NAME.c defines
 * `const struct extension NAME_extension`, and the build collects it. The wrapper has one thread. */
#ifndef WRAPPER_EXTENSION_H
#define WRAPPER_EXTENSION_H

#include "opari-lite/wrapper/invocation.h"

/* Words to add, each list made by words_new(). */
struct additions {
    GPtrArray *compile;    /* to every command that compiles a source */
    GPtrArray *link_first; /* before the user's arguments */
    GPtrArray *link_last;  /* after them, and before the POMP library */
};

/* Any member may be NULL. The functions are called for every command that they concern; `value` is NULL without the
 * option, and otherwise what follows its "=", if anything. Returning false stops the build, after wrapper_error(). */
struct extension {
    const char *option;   /* such as "--pomp-functions" */
    const char *argument; /* for --help, such as "[=LIST]" */
    const char *help;
    bool (*compile)(const struct invocation *call, const char *value, struct additions *additions);
    /* Name files through words_add_linker(): an earlier -x would turn a bare one into a source. */
    bool (*link)(const struct invocation *call, const char *value, struct additions *additions);
    /* Sees what was linked. If it adds words, the command is run once more. */
    void (*after_link)(const struct invocation *call, const char *output, struct additions *additions);
};

/* NULL-ended, in the order of their names. */
extern const struct extension *const extensions[];

#endif
