/* Serial code follows the last parallel region. */
#include "planted.h"

int main(int argc, char **argv)
{
    (void)argv;
#pragma omp parallel
    work(30);
    /* PLANTED serial */
#pragma omp parallel
    work(argc > 1 ? 150 : 30);
    work(argc > 1 ? 0 : 240);
    return 0;
}
