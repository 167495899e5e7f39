/* Joins lines into statements and directives. The reader borrows the unit, and tells its line map of each marker;
 * one thread at a time. */
#ifndef OPARI_FORTRAN_READER_H
#define OPARI_FORTRAN_READER_H

#include "opari-lite/fortran/line.h"
#include "opari-lite/source/unit.h"

/* Where a statement or directive lies in the text. */
struct span {
    size_t start, end;           /* its first character, which may be its label's, and just after its last */
    size_t line_start, line_end; /* of its first line, and just after its last line */
    size_t column;               /* of its first character, from 0 */
    bool starts_line, ends_line; /* no other statement shares that line */
    /* In text that is not yet preprocessed: */
    size_t branch; /* the #if, #elif or #else that it lies in, by the end of that line; 0 for none */
    bool is_cut;   /* by one of those lines, or by #endif */
};

struct statement {
    enum line_kind kind;
    struct span span;
    long label;
    /* Without label, sentinels, comments and continuation. Outside strings, each run of blanks is one space, or
     * nothing in a statement of fixed form. */
    GString *text;
};

struct reader {
    struct unit *unit;
    struct statement statement; /* the last one read */
    struct line line;
    GArray *branches;    /* of the conditionals that are open */
    GArray *branch_ends; /* the offset after each #elif, #else and #endif */
    size_t noted;        /* the offset after the last line that either was told of */
    size_t at;
    bool inside_line;
    char quote;
    size_t hollerith; /* characters left of such a constant */
};

void reader_init(struct reader *reader, struct unit *unit);
void reader_clear(struct reader *reader);

/* Returns false at the end of the text. */
bool reader_next(struct reader *reader);

#endif
