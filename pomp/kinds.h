/* The kinds of region. Thread-safe. */
#ifndef POMP_KINDS_H
#define POMP_KINDS_H

enum pomp_kind {
#define POMP_KIND(constant, name) KIND_##constant,
#include "pomp/kinds.def"
#undef POMP_KIND
    KIND_COUNT
};

const char *pomp_kind_name(enum pomp_kind kind);

#endif
