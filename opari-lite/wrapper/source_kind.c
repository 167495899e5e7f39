#include "opari-lite/wrapper/source_kind.h"

#include <glib.h>
#include <string.h>

static const struct source_kind kinds[] = {
    {"c", " .c ", SOURCE_C, "cpp-output", false},
    {"cpp-output", " .i ", SOURCE_C, NULL, false},
    {"c++", " .cpp .cc .cxx .C .c++ .cp .CPP ", SOURCE_CXX, "c++-cpp-output", false},
    {"c++-cpp-output", " .ii ", SOURCE_CXX, NULL, false},
    {"f77-cpp-input", " .F .FOR .FTN .fpp .FPP ", SOURCE_FORTRAN, "f77", true},
    {"f77", " .f .for .ftn ", SOURCE_FORTRAN, NULL, true},
    {"f95-cpp-input", " .F90 .F95 .F03 .F08 ", SOURCE_FORTRAN, "f95", false},
    {"f95", " .f90 .f95 .f03 .f08 ", SOURCE_FORTRAN, NULL, false},
    {"c-header", " .h ", SOURCE_HEADER, NULL, false},
    {"c++-header", " .hh .H .hp .hxx .hpp .HPP .h++ .tcc ", SOURCE_HEADER, NULL, false},
    {"assembler", " .s .S .sx .m .mm .cu .hip .cppm .ll .bc ", SOURCE_OTHER, NULL, false},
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
