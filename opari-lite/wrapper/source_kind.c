#include "opari-lite/wrapper/source_kind.h"

#include <glib.h>
#include <string.h>

static const struct source_kind kinds[] = {
    {"c", " .c ", "cpp-output", SOURCE_C, false},
    {"cpp-output", " .i ", NULL, SOURCE_C, false},
    {"c++", " .cpp .cc .cxx .C .c++ .cp .CPP ", "c++-cpp-output", SOURCE_CXX, false},
    {"c++-cpp-output", " .ii ", NULL, SOURCE_CXX, false},
    {"f77-cpp-input", " .F .FOR .FTN .fpp .FPP ", "f77", SOURCE_FORTRAN, true},
    {"f77", " .f .for .ftn ", NULL, SOURCE_FORTRAN, true},
    {"f95-cpp-input", " .F90 .F95 .F03 .F08 ", "f95", SOURCE_FORTRAN, false},
    {"f95", " .f90 .f95 .f03 .f08 ", NULL, SOURCE_FORTRAN, false},
    {"c-header", " .h ", NULL, SOURCE_HEADER, false},
    {"c++-header", " .hh .H .hp .hxx .hpp .HPP .h++ .tcc ", NULL, SOURCE_HEADER, false},
    {"assembler", " .s .S .sx .m .mm .cu .hip .cppm .ll .bc ", NULL, SOURCE_OTHER, false},
};

static const struct source_kind *kind_named(const char *name)
{
    const struct source_kind *kind = kinds;
    while (kind->language != SOURCE_OTHER && strcmp(kind->name, name) != 0) {
        kind++;
    }
    return kind;
}

const char *path_suffix(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : path + strlen(path);
}

const struct source_kind *source_kind_of(const char *path, const char *language)
{
    if (language) {
        return kind_named(language);
    }
    g_autofree char *suffix = g_strconcat(" ", path_suffix(path), " ", NULL);
    for (const struct source_kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        if (strstr(kind->suffixes, suffix)) {
            return kind;
        }
    }
    return NULL;
}

char *source_kind_rename(const char *path, const struct source_kind *kind)
{
    g_autofree char *name = g_path_get_basename(path);
    const char *suffix = kind->suffixes + 1;
    return g_strdup_printf("%.*s%.*s", (int)(path_suffix(name) - name), name, (int)strcspn(suffix, " "), suffix);
}
