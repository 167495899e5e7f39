/* What the instrumentor is told about a text, and what it answers. */
#ifndef OPARI_SOURCE_OPTIONS_H
#define OPARI_SOURCE_OPTIONS_H

#include "pomp/levels.h"

#include <glib.h>
#include <stdbool.h>

enum source_language { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_FORTRAN };

/* flang belongs to Clang's family. */
enum compiler_family { COMPILER_GCC, COMPILER_CLANG };

struct instrument_options {
    enum source_language language;
    enum compiler_family compiler;
    struct pomp_levels levels;
    const char *file_name; /* of the text, until a line marker names another */
    bool preprocessed;     /* the text comes from a preprocessor, and the output is compiled as such */
    bool openmp;           /* false: the compiler ignores OpenMP directives, so only `pomp` directives count */
    bool optimized;
    bool tunable;            /* loops take their schedules at run time, for `pomp tune` */
    bool is_for_our_library; /* the output may use pomp/events.h, and not only the published interface */

    /* For each construct and call in turn, why it is to be left alone, or NULL. The last entry also stands for all
     * later ones. May be NULL. */
    const GPtrArray *obstacles;

    /* Fortran only. */
    bool fixed_form;
    bool debug_lines;                   /* lines with D in column 1 are code */
    bool backslash;                     /* it escapes a character in strings */
    bool bare_symbols;                  /* the compiler appends no underscore to external names */
    bool fortran95;                     /* nothing newer is accepted */
    bool static_locals;                 /* every local variable is saved */
    int line_length;                    /* 0: the default of the form; -1: no limit */
    const char *const *include_folders; /* ends in NULL; may be NULL */
};

/* Ends Fortran text from which something was removed that a compiler may warn of. */
#define HIDES_WARNINGS_MARK "\n! The original may draw more warnings than this text.\n"

enum instrument_result {
    INSTRUMENT_CHANGED,   /* the output holds the new text */
    INSTRUMENT_UNCHANGED, /* there is nothing to instrument */
    INSTRUMENT_REFUSED,   /* the diagnostics say where and why; the original can still be compiled */
};

#endif
