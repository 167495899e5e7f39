/* Programs with one planted problem each. With any argument a program runs its repaired form, so the true
 * gain of the repair is the difference of two run times. A comment "PLANTED problem" stands on the line
 * above the directive to blame; a program without one is healthy. */
#include <omp.h>
#include <unistd.h>

/* Keeps the thread busy for a time on the wall clock, so that results do not depend on the machine.
 * With SLEEPING it needs no CPU for that, so that they depend less on the machine's load as well. */
static inline void work(double milliseconds)
{
#ifdef SLEEPING
    if (milliseconds > 0) {
        usleep((useconds_t)(milliseconds * 1e3));
    }
#else
    double end = omp_get_wtime() + milliseconds / 1e3;
    while (omp_get_wtime() < end) {
    }
#endif
}
