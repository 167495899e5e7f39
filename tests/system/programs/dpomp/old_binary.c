/* Calls libgomp as GCC 4.3 did: the primary thread runs the body itself, and a nest lock has 8 bytes. */
#include <stdbool.h>
#include <stdio.h>

void GOMP_parallel_start(void (*body)(void *), void *data, unsigned threads);
void GOMP_parallel_loop_dynamic_start(void (*body)(void *), void *data, unsigned threads, long, long, long, long);
void GOMP_parallel_end(void);
bool GOMP_loop_dynamic_next(long *first, long *past);
void GOMP_loop_end_nowait(void);
void old_set(void *lock);
void old_unset(void *lock);
__asm__(".symver old_set, omp_set_nest_lock@OMP_1.0");
__asm__(".symver old_unset, omp_unset_nest_lock@OMP_1.0");

static struct {
    long lock, neighbour;
} guarded = {0, 42};
static long total;

static void body(void *data)
{
    old_set(&guarded);
    total += *(long *)data;
    old_unset(&guarded);
}

static void loop_body(void *data)
{
    for (long first, past; GOMP_loop_dynamic_next(&first, &past);) {
        body(data);
    }
    GOMP_loop_end_nowait();
}

int main(void)
{
    long step = 1;
    GOMP_parallel_start(body, &step, 2);
    body(&step);
    GOMP_parallel_end();
    GOMP_parallel_loop_dynamic_start(loop_body, &step, 2, 0, 5, 1, 1);
    loop_body(&step);
    GOMP_parallel_end();
    printf("%ld %ld\n", total, guarded.neighbour);
    return 0;
}
