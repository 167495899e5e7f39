/* The default back end: totals for each thread and call path. */
#define BACKEND profile
#define TRACING false
#include "measure/backends/entry_points.h"
