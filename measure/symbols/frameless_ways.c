#include "measure/symbols/frameless_ways.h"

#include "measure/symbols/callees.h"
#include "measure/symbols/names.h"

#include <string.h>

/* Whether a function's bytes hold an address, or the distance to it. Decoding all the regions of a large program would
 * delay its exit. A short jump needs a neighbour. */
static bool may_mention(const struct binary *binary, const struct range *symbol, uint64_t address)
{
    const uint8_t *bytes = binary_code(binary, symbol->start, symbol->end);
    for (uint64_t end = symbol->start + sizeof(int32_t); bytes && end <= symbol->end; end++) {
        int32_t number = 0;
        memcpy(&number, bytes + (end - symbol->start - sizeof number), sizeof number);
        if (end + (uint64_t)number == address || (uint64_t)number == address) {
            return true;
        }
    }
    return address + INT8_MAX >= symbol->start && address <= symbol->end + INT8_MAX;
}

static bool jumps_to(struct binary *binary, const struct flow_graph *from, const struct placed_effect *each,
                     const struct flow_graph *function)
{
    return flow_graph_leaves(from, each) && callee_of(binary, each).graph == function;
}

static bool names_function(const struct placed_effect *each, const struct flow_graph *function)
{
    const struct effect *effect = &each->effect;
    uint64_t address = effect->base == REGISTER_INSTRUCTION ? each->offset + (uint64_t)effect->displacement
                                                            : (uint64_t)effect->constant;
    return address == function->symbol->start;
}

/* Before a loop, a compiler may put the address of a task's body into a register that calls leave alone. */
static uint64_t registers_naming(const struct flow_graph *from, const struct flow_graph *function)
{
    uint64_t registers = 0;
    for (int i = 0; i < from->instruction_count; i++) {
        registers |= names_function(&from->instructions[i], function) ? from->instructions[i].effect.writes : 0;
    }
    return registers & GENERAL_REGISTERS & ~calling_convention.clobbered &
           ~(UINT64_C(1) << calling_convention.stack_pointer);
}

static bool creates_task(struct binary *binary, const struct flow_graph *from, const struct placed_effect *each,
                         const struct flow_graph *function, uint64_t naming_registers)
{
    bool is_copy =
        each->effect.operation == INTEGER_MOVE && !each->effect.size && each->effect.reads & naming_registers;
    if (!is_copy && !names_function(each, function)) {
        return false;
    }
    const struct placed_effect *end = from->instructions + from->instruction_count;
    while (each < end && each->effect.flow != FLOW_CALL) {
        each++;
    }
    return each < end && callee_of(binary, each).kind == CALLEE_TASK;
}

bool frameless_ways_pass(struct binary *binary, const struct flow_graph *function, block_test *fails)
{
    bool is_task = name_is_outlined(function->symbol->name), has_way = false;
    for (guint i = 0; i < binary->symbols->len; i++) {
        const struct range *symbol = &g_array_index(binary->symbols, struct range, i);
        struct flow_graph *region =
            name_is_outlined(symbol->name) && may_mention(binary, symbol, function->symbol->start)
                ? flow_graph_at(binary, symbol->start)
                : NULL;
        uint64_t naming_registers = region && is_task ? registers_naming(region, function) : 0;
        for (int n = 0; region && n < region->instruction_count; n++) {
            const struct placed_effect *each = &region->instructions[n];
            if (is_task ? creates_task(binary, region, each, function, naming_registers)
                        : jumps_to(binary, region, each, function)) {
                has_way = true;
                if (fails(binary, region, each->block)) {
                    return false;
                }
            }
        }
    }
    return has_way;
}
