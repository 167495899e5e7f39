/* From a sample's call stack to the line that its time is given to. Not thread-safe. */
#ifndef MEASURE_ANALYSIS_SAMPLES_ATTRIBUTION_H
#define MEASURE_ANALYSIS_SAMPLES_ATTRIBUTION_H

#include "measure/analysis/model/model.h"
#include "measure/analysis/samples/library_calls.h"
#include "measure/symbols/symbols.h"

/* Who can change the code. */
enum code_origin {
    ORIGIN_USER,        /* or unknown */
    ORIGIN_LIBRARY,     /* which the user did not build */
    ORIGIN_INTERPRETER, /* which runs the user's script */
    ORIGIN_START_UP,    /* stands for all that runs while modules are loaded or the process ends */
};

/* Its strings are interned, so that equal names are equal pointers. */
struct code_line {
    const char *function; /* never empty */
    const char *host;     /* the function that `function` was inlined into, or itself */
    const char *file;     /* "" without line information */
    const char *place;    /* "solver.c:12", or a module's name */
    const char *module;   /* its short name */
    uint32_t line;
    enum code_origin origin;
    bool is_users;       /* a line of the user's own source */
    const char *problem; /* NULL, or a sentence on why a module of the user's has no lines */
};

enum code_owner { OWNER_USER, OWNER_LIBRARY, OWNER_RUNTIME };

struct attribution {
    /* Whose code was running. The runtime is OpenMP's or ours, with what it calls; its time goes to no line. */
    enum code_owner owner;
    const struct code_line *line;
    const char *callee;             /* the function of a library or header that the line had called, or NULL */
    unsigned calls;                 /* enum library_call, of all functions between the line and the sample */
    const struct code_line *caller; /* the user's line that called the line's function, or NULL */
};

/* The place at which the line's function was inlined, or NULL. */
const char *attribution_inlined_at(const struct attribution *found);

/* Whether the module at this path is an OpenMP runtime, or one of ours. */
bool module_is_runtime(const char *path);

/* Whether it is a library of C, C++ or Fortran, or the loader. */
bool module_is_language(const char *path);

/* False for the system's headers, and for the sources of the compiler's runtime and of ours. */
bool file_is_users(const char *path);

/* What is known of each address. It and its lines belong to the model, which frees it. */
struct code_index *code_index_of(struct model *model);
void code_index_free(struct code_index *index);

/* Adds copies of the paths of the user's modules that samples have met. */
void code_index_add_user_modules(const struct code_index *index, GPtrArray *paths);

/* module_is_runtime, for a frame's module. */
bool code_index_is_in_runtime(struct code_index *index, const struct stored_frame *frame);

/* For a search of the user's lines: the libraries of the languages and of OpenMP may give only their symbols. */
struct symbol_place code_index_place(struct code_index *index, const struct stored_frame *frame);

/* The line is the innermost one in the user's source. Without any, it is the innermost function outside the C, C++ and
 * Fortran libraries, preferably one with a name; or it stands for start-up. */
struct attribution code_index_attribute(struct code_index *index, const struct stored_frame *innermost);

#endif
