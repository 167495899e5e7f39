/* The innermost machine loop around a sampled instruction, as the text that is saved with its names. */
#ifndef MEASURE_SYMBOLS_LOOP_H
#define MEASURE_SYMBOLS_LOOP_H

#include "measure/platform/effects.h"
#include "measure/symbols/binary.h"

/* These numbers are stored. */
enum compiler { COMPILER_UNKNOWN, COMPILER_GCC, COMPILER_LLVM, COMPILER_INTEL, COMPILER_NVIDIA, COMPILER_COUNT };

struct loop_step {
    uint64_t offset;
    bool may_exit;
    struct effect effect; /* without its length and target */
};

struct loop {
    enum compiler compiler;
    uint64_t next_atomic; /* the offset of an atomic update in it or just after it, as takes a lock; or 0 */
    size_t count;
    struct loop_step steps[]; /* of all branches of its body, in the order of execution */
};

/* NULL as for flow_graph_at. "" outside a loop, in one that holds other loops, and in a huge one. The caller frees the
 * text. */
char *loop_describe(struct binary *binary, uint64_t offset);

/* Equal for the offsets of one loop, and much quicker than its text. NULL outside a loop. */
const void *loop_identity(struct binary *binary, uint64_t offset);

uint64_t loop_next_atomic(const char *text);

/* NULL if the text holds no loop, or makes no sense. The caller frees it. */
struct loop *loop_parse(const char *text);

#endif
