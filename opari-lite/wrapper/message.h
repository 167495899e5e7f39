/* The wrapper's own lines on standard error, headed by its name. */
#ifndef WRAPPER_MESSAGE_H
#define WRAPPER_MESSAGE_H

#include <glib.h>
#include <stdbool.h>

void wrapper_warning(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Returns false, for the caller to pass on. */
bool wrapper_error(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
