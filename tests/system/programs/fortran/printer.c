/* A back end that prints some events. It never fills a handle, so each opening event must bring its string. */
#include <pomp.h>
#include <stdio.h>
#include <string.h>

void POMP_Loop_enter(POMP_handle_t *handle, int32_t thread, int64_t chunk, int64_t first, int64_t last, int64_t step,
                     const char *ctc)
{
    printf("%d loop %s\n", thread, strrchr(ctc, '*') + 1 - strlen("**"));
}

void POMP_Loop_chunk_begin(POMP_handle_t handle, int32_t thread, int64_t first, int64_t last)
{
    printf("%d chunk %d-%d\n", thread, (int)first, (int)last);
}

void POMP_Loop_chunk_end(POMP_handle_t handle, int32_t thread)
{
    printf("%d /chunk\n", thread);
}

void POMP_Loop_iter_begin(POMP_handle_t handle, int32_t thread, int64_t iteration)
{
    printf("%d iteration %d\n", thread, (int)iteration);
}

void POMP_Loop_iter_end(POMP_handle_t handle, int32_t thread)
{
    printf("%d /iteration\n", thread);
}

void POMP_Loop_exit(POMP_handle_t handle, int32_t thread)
{
    printf("%d /loop\n", thread);
}

void POMP_Set_num_threads_event(POMP_handle_t *handle, int32_t thread, int32_t value, const char *ctc)
{
    printf("%d threads %d\n", thread, value);
}
