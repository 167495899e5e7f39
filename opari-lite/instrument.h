/* The instrumentor: source text in, source text with POMP events out. The caller owns every argument, and calls on
 * different arguments may run at the same time. */
#ifndef OPARI_INSTRUMENT_H
#define OPARI_INSTRUMENT_H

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

enum instrument_result {
    INSTRUMENT_CHANGED,   /* the output holds the new text */
    INSTRUMENT_UNCHANGED, /* there is nothing to instrument */
    INSTRUMENT_REFUSED,   /* the diagnostics say where and why; the original can still be compiled */
};

/* Preprocessed, optimised C with OpenMP for GCC, at the default levels. */
struct instrument_options instrument_defaults(const char *file_name);

/* `text[length]` must be NUL. Appends to `output`, only for INSTRUMENT_CHANGED, and whatever the result to
 * `diagnostics`: lines of the form "FILE:LINE: warning: TEXT". Relative file names count from the current folder. */
enum instrument_result instrument(const char *text, size_t length, const struct instrument_options *options,
                                  GString *output, GString *diagnostics);

struct text_sink {
    void (*write)(void *context, const char *text, size_t length);
    void *context;
};

/* The same, without a copy of the output in memory. */
enum instrument_result instrument_into(const char *text, size_t length, const struct instrument_options *options,
                                       struct text_sink output, GString *diagnostics);

#endif
