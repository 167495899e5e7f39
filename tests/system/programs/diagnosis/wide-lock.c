/* A lock is held over work that needs no protection. */
#include "planted.h"

int main(int argc, char **argv)
{
    (void)argv;
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel for
    for (int i = 0; i < 300; i++) {
        work(argc > 1 ? 1 : 0);
        /* PLANTED contention */
        omp_set_lock(&lock);
        work(argc > 1 ? 0 : 1);
        omp_unset_lock(&lock);
    }
    omp_destroy_lock(&lock);
    return 0;
}
