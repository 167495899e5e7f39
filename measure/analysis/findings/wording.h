/* Numbers and places as people read them. Results are small values, used in place: printf("%s", say_seconds(t).text).
 * Thread-safe. */
#ifndef MEASURE_ANALYSIS_FINDINGS_WORDING_H
#define MEASURE_ANALYSIS_FINDINGS_WORDING_H

#include "measure/analysis/model/model.h"

struct words {
    char text[256];
};

/* As printf, cut to fit. */
G_GNUC_PRINTF(1, 2) struct words say(const char *format, ...);

struct words say_seconds(double seconds);  /* "1.23 s", "45.6 ms" */
struct words say_estimate(double seconds); /* "1.2 s", "46 ms": for a prediction, or a time from samples */
struct words say_share(double share);      /* "12%", "0.4%" */
struct words say_count(uint64_t count);    /* "1,234,567" */
struct words say_bytes(uint64_t bytes);    /* "1.2 MB" */
struct words say_number(double number);    /* three significant digits */

/* A gain as an estimate, and as a share of the run. Neither is rounded up to the whole run. */
struct words say_gain(const struct model *model, double gain_s);
struct words say_gain_share(const struct model *model, double gain_s);

/* "1 thread", "2 threads". */
struct words say_counted(uint64_t count, const char *noun);

struct words say_place(const struct region *region);     /* "solver.c:42", "a.out+0x11a9", or "" */
struct words say_what(const struct region *region);      /* "loop", "critical sum", "dgemm"; for NULL, "program" */
struct words say_region(const struct region *region);    /* "loop at solver.c:42" */
struct words say_in_tables(const struct region *region); /* the same; for NULL, "serial code" */

struct finding;
struct words say_finding_place(const struct finding *finding);

struct words say_position(const struct position *position); /* "waiting in loop", "idle" */

#endif
