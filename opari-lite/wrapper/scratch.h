/* Temporary files. They live until scratch_remove(), which the wrapper calls however it ends. One thread. */
#ifndef WRAPPER_SCRATCH_H
#define WRAPPER_SCRATCH_H

#include <stdbool.h>
#include <stddef.h>

/* A new path that ends in `name`, alone in its folder; NULL after a warning. It stays ours. */
const char *scratch_path(const char *name);

/* The same, with the file written. */
const char *scratch_write(const char *name, const char *bytes, size_t size);

bool scratch_exists(void);
void scratch_remove(void);

#endif
