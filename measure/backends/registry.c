#include "pomp/backend.h"

#include <stddef.h>

static void select_nothing(void)
{
}

static const struct pomp_backend nothing = {.name = "null", .select = select_nothing};
const struct pomp_backend *const pomp_backends[] = {&nothing, NULL};
