/* The function behind a wrapper. Thread-safe and slow: keep the result in a site. */
#ifndef MEASURE_SOURCES_SITES_REAL_H
#define MEASURE_SOURCES_SITES_REAL_H

/* What the code at `caller` would have been bound to if the object that holds this code did not define `symbol`:
 * the next global definition, else one among the caller's own libraries, else any that is loaded, else NULL. */
void *real_function(const void *caller, const char *symbol);

#endif
