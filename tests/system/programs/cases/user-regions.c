/* Hazard: a plain compiler ignores pomp directives, so they must not take the place of a statement. */
#include <stdio.h>
static int find(int wanted)
{
#pragma pomp inst begin(search)
    int i;
    for (i = 0; i < 4; i++)
        if (i == wanted)
#pragma pomp inst altend(search)
            return i;
#pragma pomp inst end(search)
    return -1;
}
int main(void)
{
    int n = find(2) + find(9);
#pragma pomp noinstrument
#pragma omp parallel num_threads(2) reduction(+ : n) default(none)
    {
#pragma pomp instrument
#pragma omp critical
        n++;
    }
#pragma pomp inst off
    n += find(1);
#pragma pomp inst on
    printf("%d\n", n);
    return n != 4;
}
/*
FLAGS -std=c89 -pedantic -Wall -Wno-unknown-pragmas -Werror
EXPECT user 5 2
EXPECT parallel 18 0
EXPECT critical 21 2
*/
