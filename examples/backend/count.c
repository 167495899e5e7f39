/* A back end that counts parallel regions and barriers. It defines only the events that it wants.
 *
 *     cc -shared -fPIC count.c $(pkg-config --cflags pomp) -o libcount.so
 *     POMP_BACKEND=./libcount.so ./program      # built with pomp-cc
 *     dpomp ./libcount.so ./program             # any program
 */
#include <pomp.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_long regions, barriers;

void POMP_Parallel_enter(POMP_handle_t *handle, int32_t thread, int32_t num_threads, int32_t if_result, const char *ctc)
{
    (void)handle, (void)thread, (void)num_threads, (void)if_result, (void)ctc;
    regions++;
}

void POMP_Barrier_enter(POMP_handle_t *handle, int32_t thread, const char *ctc)
{
    (void)handle, (void)ctc;
    barriers += thread == 0;
}

void POMP_Finalize(void)
{
    fprintf(stderr, "%ld parallel regions, %ld barriers\n", (long)regions, (long)barriers);
}
