/* Where source files use each name, and in which function or macro. This reads words and brackets, not the language:
 * functions with one name count as one. Not thread-safe. */
#ifndef MEASURE_ANALYSIS_OPENMP_MENTIONS_H
#define MEASURE_ANALYSIS_OPENMP_MENTIONS_H

#include "measure/analysis/openmp/source.h"

struct mention {
    const struct source *source;
    const char *owner; /* NULL in code that is not called by name, such as a lambda, an operator or an initialiser */
    uint32_t line;
    bool is_call;
};

enum definition { DEFINES_FUNCTION = 1, DEFINES_MACRO = 2, DEFINES_TYPE = 4 };

struct name_uses {
    unsigned definitions; /* enum definition */
    GArray *mentions;
};

struct mentions;

struct mentions *mentions_new(void);
void mentions_free(struct mentions *mentions);
void mentions_add(struct mentions *mentions, const struct source *source);

/* Names are the same in any case of letters and with any underscores at their end, as Fortran's are to the linker. One
 * that is never used gives no mentions. */
const struct name_uses *mentions_of(struct mentions *mentions, const char *name);

#endif
