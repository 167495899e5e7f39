/* An if clause keeps a long region on one thread. */
#include "planted.h"

int main(int argc, char **argv)
{
    (void)argv;
#pragma omp parallel
    work(30);
    /* PLANTED serial */
#pragma omp parallel for if (argc > 1)
    for (int i = 0; i < 100; i++) {
        work(3);
    }
    return 0;
}
