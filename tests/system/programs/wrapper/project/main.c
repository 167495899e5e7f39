#include "sum.h"

#include <stdio.h>

int main(void)
{
    printf("%d\n", sum_below(10));
    return 0;
}
