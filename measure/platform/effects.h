/* What one machine instruction does, in terms that fit any processor. For commands, never for the measured process.
 * Thread-safe. */
#ifndef MEASURE_PLATFORM_EFFECTS_H
#define MEASURE_PLATFORM_EFFECTS_H

#include "measure/platform/nearby_code.h"

/* The numbers of all these enumerations are stored. */
enum flow { FLOW_NEXT, FLOW_BRANCH, FLOW_JUMP, FLOW_CALL, FLOW_END };

/* INTEGER_ADDRESS gives the address of the memory operand. A comparison is a subtraction without a result. */
enum integer_operation {
    INTEGER_OTHER,
    INTEGER_MOVE,
    INTEGER_ADDRESS,
    INTEGER_ADD,
    INTEGER_SUBTRACT,
    INTEGER_MULTIPLY,
    INTEGER_SHIFT_LEFT,
    INTEGER_SHIFT_RIGHT,
    INTEGER_DIVIDE,       /* the other register that it writes gets the remainder */
    INTEGER_MULTIPLY_WIDE /* the other gets the high half */
};

/* Beside the numbers of general registers, and REGISTER_NONE. */
enum { OPERAND_MEMORY = REGISTER_STALE + 1, OPERAND_CONSTANT };

enum effect_trait {
    EFFECT_LOADS = 1,
    EFFECT_STORES = 2,
    EFFECT_ON_STACK = 4,      /* its memory operand is relative to the stack pointer */
    EFFECT_GATHERS = 8,       /* its addresses are in a vector register */
    EFFECT_THREAD_LOCAL = 16, /* it uses the thread's own variables, or what else differs between threads */
    EFFECT_SYNCHRONISES = 32, /* an atomic operation, a system call, or the pause of a spinning loop */
    EFFECT_FLOATING = 64,     /* floating-point arithmetic */
    EFFECT_DIVIDES = 128,     /* or takes a square root */
    EFFECT_MASKED = 256,      /* it works on some lanes only */
    EFFECT_MULTIPLIES = 512,  /* or divides floating-point numbers, in an instruction that does not add as well */
};

/* In a set of registers, the general ones come first. */
#define FLAGS_REGISTER (UINT64_C(1) << 63)
#define GENERAL_REGISTERS ((UINT64_C(1) << SAMPLED_REGISTER_COUNT) - 1)

/* Its fields are narrow, since a process waits at its exit while tens of thousands of these are made. */
struct effect {
    uint64_t reads, writes; /* sets of registers; those of an address are read */
    int32_t target;         /* from the start of this instruction */
    bool has_target;
    uint8_t length;
    uint8_t flow;  /* an enum flow */
    uint8_t lanes; /* how many numbers its arithmetic works on at once; 0 if it does none in vector registers */
    uint16_t traits;

    /* result = left OPERATION right */
    uint8_t operation; /* an enum integer_operation */
    uint8_t result, left, right;

    /* Of its memory operand. With the base REGISTER_INSTRUCTION, the displacement counts from its own start. */
    uint8_t base, index, scale;
    uint16_t size;
    int64_t displacement;

    int64_t constant; /* the operand OPERAND_CONSTANT */
};

/* The bytes at the end of an instruction that have no bearing on its effect, or only as a signed number that is added
 * to its displacement, or else to its target and its constant. */
struct last_field {
    uint8_t size;
    uint8_t scale; /* what that number is multiplied by; 0 for no bearing */
};

extern const struct calling_convention {
    uint64_t arguments, results, clobbered; /* sets of registers; the lowest result holds an integer */
    uint64_t single_results;                /* those of a function that returns one number */
    unsigned stack_pointer;
} calling_convention;

/* False if there is no valid instruction, or no decoder. */
bool effect_decode(const uint8_t *bytes, size_t size, struct effect *effect, struct last_field *field);

/* The same, but quicker. It gives only the length and the target, which is also its constant. */
bool effect_decode_outline(const uint8_t *bytes, size_t size, struct effect *effect, struct last_field *field);

#endif
