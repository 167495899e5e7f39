/* Sleeps for the milliseconds of its arguments: alone, then shared out in a first loop, then in a second. */
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 4) {
        return 3;
    }
    usleep(1000 * atoi(argv[1]));
#pragma omp parallel for
    for (int i = 0; i < 4; i++) {
        usleep(250 * atoi(argv[2]));
    }
#pragma omp parallel for
    for (int i = 0; i < 4; i++) {
        usleep(250 * atoi(argv[3]));
    }
    return 0;
}
