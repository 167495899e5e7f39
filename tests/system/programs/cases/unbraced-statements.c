// Hazard: every sort of statement as a body, with labels, digraphs and constructs inside expressions.
#include <stdio.h>
int main(void)
{
    int n = 0, k = 1;
#pragma omp critical
    switch (k)
    case 0 ? 2 : 1:
        if (n)
            n = 100;
        else if (k)
            n += 1;
        else
            n = 200;
#pragma omp critical
again:
    while (n < 3)
        n++;
#pragma omp critical
    <% n += '}' - '}' + (int)sizeof ";" - 1; %>
    n += ({
        int inner = 0;
#pragma omp parallel num_threads(2) reduction(+ : inner)
        inner += (int[]){1, 2}[1];
        inner;
    });
    for (k = 0; k < 2; k++)
#pragma omp single
        ;
    if (!n)
#pragma omp master
        if (k)
            n = 300;
        else
            n = 400;
    else
#pragma omp master
        __asm__ volatile("" ::: "memory");
    printf("%d\n", n);
    return n != 8;
}
// EXPECT critical 6 1
// EXPECT critical 15 1
// EXPECT critical 19 1
// EXPECT parallel 23 2
// EXPECT single 28 2
// EXPECT master 31 0
// EXPECT master 37 1
