/* The instructions of one function, in basic blocks. A graph belongs to its binary. For one thread at a time. */
#ifndef MEASURE_SYMBOLS_FLOW_GRAPH_H
#define MEASURE_SYMBOLS_FLOW_GRAPH_H

#include "measure/platform/effects.h"
#include "measure/symbols/binary.h"
#include "measure/symbols/ranges.h"

enum { NO_BLOCK = -1 };

struct placed_effect {
    uint64_t offset; /* in the module */
    int block;
    struct effect effect;
};

struct back_edge {
    int latch, header;
    int size; /* of its loop, in instructions; 0 for no loop */
};

struct block {
    int first, end; /* instructions */
    int next[2];    /* by falling through, and by a jump; or NO_BLOCK */
    /* When a depth-first search entered and left it. It starts at the entry, and then at each block that it missed. */
    int entered, left;
    bool is_reached;  /* from the entry; the cases of a switch are not */
    GArray *previous; /* of int */
    bool knows_loop;  /* flow_graph_loop_around has filled in the next */
    struct back_edge loop;
};

struct flow_graph {
    const struct range *symbol;
    struct placed_effect *instructions;
    struct block *blocks;
    int instruction_count, block_count;
    int *order; /* the blocks in reverse postorder, which is that of execution */

    GHashTable *loop_texts; /* filled by loop.c */
    uint8_t *divergence;    /* filled by divergence.c */
    const char *answer;     /* likewise */
};

/* Of the function that holds the offset. NULL without a decoder or a symbol, and for a huge function. */
struct flow_graph *flow_graph_at(struct binary *binary, uint64_t offset);

/* NULL unless it has been made already. */
const struct flow_graph *flow_graph_known(const struct binary *binary, const struct range *symbol);

/* The instruction that holds the offset, or NULL. */
const struct placed_effect *flow_graph_find(const struct flow_graph *graph, uint64_t offset);

/* Whether the instruction jumps to another function, or to an address that it computes. */
bool flow_graph_leaves(const struct flow_graph *graph, const struct placed_effect *instruction);

/* Whether the way between two blocks closes a loop. */
bool flow_graph_leads_back(const struct flow_graph *graph, int from, int to);

/* Finds the smallest loop that holds a block, and marks its blocks. Without one, it marks only that block. */
struct back_edge flow_graph_loop_around(const struct flow_graph *graph, int block, bool *is_inside);

#endif
