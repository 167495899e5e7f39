/* Puts a report where the user asked for it. A report that fails leaves what was there before. */
#ifndef MEASURE_CLI_OUTPUT_H
#define MEASURE_CLI_OUTPUT_H

#include "measure/reports/format.h"

/* `path` is NULL for the format's usual place, or "-" for standard output. Returns the exit status. */
int write_report(const struct report_format *format, struct model *model, const char *path);

#endif
