/* What the compiler's flags mean to the wrapper. Constant tables; nothing here keeps state. */
#ifndef WRAPPER_FLAGS_H
#define WRAPPER_FLAGS_H

enum role {
    ROLE_GENERAL,      /* goes to every stage, as does any flag that is not in the table */
    ROLE_PREPROCESSOR, /* has done its work once the source is preprocessed */
    ROLE_DEPENDENCIES, /* asks for a dependency file */
    ROLE_DEPENDENCY_FILE,
    ROLE_DEPENDENCY_TARGET,
    ROLE_AFTER_PREPROCESSOR, /* must not reach a command that only preprocesses or checks */
    ROLE_LINKER,
    ROLE_LIBRARY,
    ROLE_OUTPUT,
    ROLE_LANGUAGE,
    ROLE_NO_LINK,
    ROLE_NO_CODE, /* reads the sources but makes no code */
    ROLE_QUERY,   /* asks about the compiler */
    ROLE_VERBOSE,
    ROLE_STATIC,
    ROLE_SHARED,
    ROLE_RELOCATABLE,
    ROLE_OPENMP,
    ROLE_NO_OPENMP,
    ROLE_TARGET,
    ROLE_INPUT,
    ROLE_COUNT
};

enum spelling {
    ALONE,    /* -c */
    JOINED,   /* -Wl,x */
    SEPARATE, /* -Xlinker x */
    EITHER,   /* -Ix or -I x */
    LONG,     /* --output=x or --output x */
};

struct flag_match {
    enum role role;
    unsigned count;    /* of words taken */
    const char *value; /* points into them; NULL where the flag has none */
};

/* Reads the argument that starts the NULL-ended `words`. */
struct flag_match flag_match(char *const *words);

#endif
