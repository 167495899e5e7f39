/* What a survey learns from an instruction wherever it stands. Compiled code repeats most of its instructions, so a
 * summary is kept and they are decoded once. A memory of summaries belongs to one thread. */
#ifndef MEASURE_PLATFORM_ARCH_X86_64_FUNCTIONS_SUMMARY_H
#define MEASURE_PLATFORM_ARCH_X86_64_FUNCTIONS_SUMMARY_H

#include "measure/platform/arch/x86_64/functions/instruction.h"
#include "measure/sources/functions/plan.h"

struct summary {
    uint8_t length;
    uint8_t width;      /* of enum vector_width */
    bool names_address; /* it branches, or has an address among its operands; such a summary is not kept */
    bool returns, uses_last_vector, uses_rbx, puts_rbx_away;
    bool exposes_stack; /* it copies the stack pointer, or indexes the stack */
    bool moves_frame_slot;
    /* A plain access of memory at an offset from FRAME_RSP or FRAME_RBP; otherwise FRAME_UNKNOWN. */
    int8_t base;
    uint16_t size;
    int32_t offset;
};

/* Release it by g_free. */
struct summaries *summaries_new(void);

/* The summary of the instruction that these bytes start with, or NULL. */
const struct summary *summaries_find(const struct summaries *summaries, const uint8_t *bytes, size_t size);

struct summary summaries_add(struct summaries *summaries, const struct instruction *instruction);

#endif
