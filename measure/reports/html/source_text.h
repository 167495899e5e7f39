/* Reads a source file, but only if it is still the one that was measured. Thread-safe. */
#ifndef MEASURE_REPORTS_HTML_SOURCE_TEXT_H
#define MEASURE_REPORTS_HTML_SOURCE_TEXT_H

#include <stdbool.h>
#include <time.h>

enum { SOURCE_MOST_BYTES = 8 << 20 };

struct source_claim {
    const char *file;
    const char *checksum;   /* SHA-1 when it was compiled, or NULL */
    const char *moved_near; /* NULL, or a folder under which the file may now lie; needs a checksum */
    struct timespec built;  /* without a checksum: the latest time at which it can have been compiled */
};

/* The text in valid UTF-8, which the caller frees, or NULL. `remark` is set to a constant sentence on why there is no
 * text or why it is not certain, or to "". */
char *source_text_read(const struct source_claim *claim, const char **remark);

bool source_is_later(struct timespec time, struct timespec than);

#endif
