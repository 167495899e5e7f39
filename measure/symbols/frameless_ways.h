/* How parallel regions lead to a function without leaving a frame on its stack. A region that ends in a call may jump
 * instead, and a task runs apart from its creator. For one thread at a time. */
#ifndef MEASURE_SYMBOLS_FRAMELESS_WAYS_H
#define MEASURE_SYMBOLS_FRAMELESS_WAYS_H

#include "measure/symbols/flow_graph.h"

typedef bool block_test(struct binary *binary, struct flow_graph *region, int block);

/* Whether there is such a way, and `fails` is false for the block in which each starts. */
bool frameless_ways_pass(struct binary *binary, const struct flow_graph *function, block_test *fails);

#endif
