/* What the user's source says, where the measurement does not: directives that the compiler never saw, and the clauses
 * of a construct in a binary. Not thread-safe. */
#ifndef MEASURE_ANALYSIS_OPENMP_SOURCE_H
#define MEASURE_ANALYSIS_OPENMP_SOURCE_H

#include "measure/analysis/model/model.h"

struct source {
    char **lines; /* in C and C++, comments and the insides of literals are blanks */
    uint32_t line_count;
    bool is_fortran;
    GHashTable *first_lines; /* the answers of source_first, by pattern */
};

/* A file is read once, and belongs to the model. One that cannot be read, or that has changed since the program was
 * built or run, has no lines. */
const struct source *source_of(const struct model *model, const char *file);

/* The SHA-1 of a file that is known to be as it was compiled, or NULL. The caller frees it. */
char *source_compiled_checksum(const struct model *model, const char *file);

/* Lines count from 1. Outside the file there is "". */
const char *source_line(const struct source *source, uint32_t line);

/* The first line from `first` to `last` that matches, in any case of letters, or 0. Fortran's comments are skipped. */
uint32_t source_find(const struct source *source, const char *pattern, uint32_t first, uint32_t last);

/* The same for a whole file from source_of, and much faster, for a pattern that matches only lines with this word. */
uint32_t source_first(const struct source *source, const char *word, const char *pattern);

/* The first line of the Fortran statement that a line belongs to. */
uint32_t source_statement_start(const struct source *source, uint32_t line);

/* The last line of the directive that starts on a line, and of the loop or block that follows it; 0 if unknown. */
uint32_t source_directive_end(const struct source *source, uint32_t line);
uint32_t source_construct_end(const struct source *source, uint32_t line);

/* The last line of a region's construct, as measured or else as in the source; 0 if unknown. */
uint32_t source_region_end(const struct source *source, const struct region *region);

/* The region's directive, as measured or else as in the source; "" if unknown. The caller frees it. */
char *source_directive_of(const struct source *source, const struct region *region);

/* In any case of letters. */
bool text_matches(const char *text, const char *pattern);

/* The same, but gives what the pattern's first group matched, or NULL. The caller frees it. */
char *text_group(const char *text, const char *pattern);

/* A line of Fortran without its comment, or the !$ that makes it conditional. The caller frees it. */
char *source_fortran_code(const char *line);

#endif
