#include "pomp/kinds.h"

const char *pomp_kind_name(enum pomp_kind kind)
{
    static const char *const names[] = {
#define POMP_KIND(constant, name) name,
#include "pomp/kinds.def"
#undef POMP_KIND
    };
    return names[(unsigned)kind < KIND_COUNT ? kind : KIND_UNKNOWN];
}
