/* What the linker sees of the interposer. It has none of the routines, so the link resolves them as it would without
 * us. Naming this variable makes a program with stubs of its own share it with the interposer. */
#include "pomp/pomp.h"

POMP_API __attribute__((weak)) __thread void *POMP_Blas_open[2];
