/* Programs with one planted problem each. With any argument a program runs its repaired form, so the true
 * gain of the repair is the difference of two run times. A comment "PLANTED problem" stands on the line
 * above the directive to blame; a program without one is healthy. */
#include <omp.h>

/* Keeps the thread busy for a time on the wall clock, so that results do not depend on the machine. */
static inline void work(double milliseconds)
{
    double end = omp_get_wtime() + milliseconds / 1e3;
    while (omp_get_wtime() < end) {
    }
}
