/* Finds how one clock differs from the common one, from bounds on that difference. No state. */
#ifndef MEASURE_ANALYSIS_MPI_CLOCK_FIT_H
#define MEASURE_ANALYSIS_MPI_CLOCK_FIT_H

#include <glib.h>
#include <stdbool.h>

/* At this time of the clock, the difference was at least, or at most, this. */
struct clock_bound {
    double time_ns, difference_ns;
    bool is_upper;
};

/* The offsets at time 0 that keep all bounds, given a rate. The ends are infinite without bounds, and crossed when
 * there is no such offset. */
struct clock_range {
    double rate, lowest_ns, highest_ns;
};

struct clock_range clock_range_at(const GArray *bounds, double rate);

/* With rate 0 if that can be, and otherwise with the rate that leaves most room. */
struct clock_range clock_range_best(const GArray *bounds);

#endif
