/* The kinds of source file, by suffix or by the name that -x gives them. Constant tables. */
#ifndef WRAPPER_SOURCE_KIND_H
#define WRAPPER_SOURCE_KIND_H

#include <stdbool.h>

enum source_class { SOURCE_C, SOURCE_CXX, SOURCE_FORTRAN, SOURCE_HEADER, SOURCE_OTHER };

struct source_kind {
    const char *name;         /* after -x */
    const char *suffixes;     /* each between spaces */
    const char *preprocessed; /* the name of the kind that preprocessing makes of it; NULL if it needs none */
    enum source_class language;
    bool fixed_form;
};

/* `language` is the -x in force, or NULL. Returns NULL for what goes straight to the linker. */
const struct source_kind *source_kind_of(const char *path, const char *language);

/* The file's name without its folder, and with the suffix of `kind`. The caller frees it. */
char *source_kind_rename(const char *path, const struct source_kind *kind);

/* Where the suffix of the file's name starts, or its end. */
const char *path_suffix(const char *path);

#endif
