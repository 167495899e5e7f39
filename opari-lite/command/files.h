/* The command's input and output. Neither is copied in memory, since that would take longer than instrumenting.
 * "-" is the standard stream. One thread at a time. */
#ifndef OPARI_COMMAND_FILES_H
#define OPARI_COMMAND_FILES_H

#include <glib.h>
#include <stdio.h>

/* The content, with a NUL after its end; or NULL. The caller releases it. */
GBytes *input_read(const char *path, GError **error);

/* The file is made at the first write, so a refusal leaves an older one alone. */
struct output {
    const char *path; /* NULL is as "-" */
    FILE *file;
    int error;
};

void output_write(void *output, const char *text, size_t length);

/* 0, or the errno of the first failure. */
int output_close(struct output *output);

#endif
