/* Reads the scalar arguments of a call. A plan is made once for a call site, and is constant afterwards. */
#ifndef MEASURE_SOURCES_BLAS_ARGUMENTS_H
#define MEASURE_SOURCES_BLAS_ARGUMENTS_H

#include "measure/sources/blas/entry.h"
#include "measure/sources/blas/routines.h"
#include "pomp/pomp.h"

enum { OPTION_LIMIT = 4, SCALAR_LIMIT = 10, NAMES_SIZE = 96 };

enum scalar_type { SCALAR_INTEGER, SCALAR_SINGLE, SCALAR_DOUBLE };

/* Integers are read as their low 32 bits, which serves LP64 and ILP64 alike. */
struct argument {
    uint16_t offset; /* in the frame; 0 for a size that the routine does not have */
    uint8_t type;    /* enum scalar_type */
    bool by_reference;
    uint8_t part; /* bytes to add to the reference: the imaginary part of a complex number */
};

struct argument_plan {
    double (*operations)(double m, double n, double k, double order);
    double operation_weight;
    enum blas_interface interface;
    uint8_t option_count, scalar_count;
    bool has_side;
    struct argument sizes[3], options[OPTION_LIMIT], workspace, scalars[SCALAR_LIMIT];
    char option_names[NAMES_SIZE], scalar_names[NAMES_SIZE]; /* separated by commas */
};

void plan_arguments(struct argument_plan *plan, const struct blas_spelling *spelling);

/* Whether this is a valid call of the routine, and not of a namesake. Safe whatever the frame holds, and slow. */
bool arguments_fit(const struct argument_plan *plan, const struct call_frame *frame);

/* Fills in the sizes, options and operations. */
void read_shape(const struct argument_plan *plan, const struct call_frame *frame, POMP_Blas_call *call);

void read_scalars(const struct argument_plan *plan, const struct call_frame *frame, double scalars[SCALAR_LIMIT]);

#endif
