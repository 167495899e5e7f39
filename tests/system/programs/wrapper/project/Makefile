CFLAGS = -O2 -g -fopenmp -MMD -MP -Wall -Wextra -pedantic -Werror
LDFLAGS = -fopenmp

main: main.o sum.o

-include main.d sum.d
