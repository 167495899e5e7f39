/* Serial code that runs just before a short loop leaves the loop's data in the first thread's cache. That thread then
 * ends first, although the iterations are equal. Not thread-safe. */
#ifndef MEASURE_ANALYSIS_OPENMP_CACHED_DATA_H
#define MEASURE_ANALYSIS_OPENMP_CACHED_DATA_H

#include "measure/analysis/findings/findings.h"

/* For a finding on serial code, which has its line and takes `serial_s` of wall time before the parallel region. Claims
 * the waiting that it causes there in this way, and says so. */
void claim_wait_for_cached_data(struct finding *finding, const struct region *team, double serial_s);

#endif
