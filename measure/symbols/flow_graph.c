#include "measure/symbols/flow_graph.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_FUNCTION = 256 << 10, USUAL_INSTRUCTION_BYTES = 4 };

static void flow_graph_free(void *data)
{
    struct flow_graph *graph = data;
    if (!graph) {
        return;
    }
    for (int i = 0; i < graph->block_count; i++) {
        g_array_unref(graph->blocks[i].previous);
    }
    g_hash_table_unref(graph->loop_texts);
    g_free(graph->divergence);
    g_free(graph->order);
    g_free(graph->blocks);
    g_free(graph->instructions);
    g_free(graph);
}

static int compare_offset(const void *key, const void *element)
{
    uint64_t offset = *(const uint64_t *)key;
    const struct placed_effect *instruction = element;
    return (offset >= instruction->offset + instruction->effect.length) - (offset < instruction->offset);
}

const struct placed_effect *flow_graph_find(const struct flow_graph *graph, uint64_t offset)
{
    return bsearch(&offset, graph->instructions, (size_t)graph->instruction_count, sizeof *graph->instructions,
                   compare_offset);
}

static bool jumps(const struct effect *effect)
{
    return effect->flow == FLOW_BRANCH || effect->flow == FLOW_JUMP;
}

static const struct placed_effect *target_of(const struct flow_graph *graph, const struct placed_effect *instruction)
{
    const struct effect *effect = &instruction->effect;
    return jumps(effect) && effect->has_target ? flow_graph_find(graph, instruction->offset + (uint64_t)effect->target)
                                               : NULL;
}

bool flow_graph_leaves(const struct flow_graph *graph, const struct placed_effect *instruction)
{
    return jumps(&instruction->effect) && !target_of(graph, instruction);
}

static void cut_into_blocks(struct flow_graph *graph)
{
    g_autofree bool *starts = g_new0(bool, graph->instruction_count + 1);
    for (int i = 0; i < graph->instruction_count; i++) {
        const struct placed_effect *instruction = &graph->instructions[i], *target = target_of(graph, instruction);
        starts[i + 1] |= jumps(&instruction->effect) || instruction->effect.flow == FLOW_END;
        starts[target ? target - graph->instructions : 0] = true;
    }
    starts[0] = true;
    GArray *blocks = g_array_new(false, false, sizeof(struct block));
    for (int i = 0; i < graph->instruction_count; i++) {
        if (starts[i]) {
            struct block block = {.first = i, .previous = g_array_new(false, false, sizeof(int))};
            g_array_append_val(blocks, block);
        }
        graph->instructions[i].block = (int)blocks->len - 1;
        g_array_index(blocks, struct block, blocks->len - 1).end = i + 1;
    }
    graph->block_count = (int)blocks->len;
    graph->blocks = (void *)g_array_free(blocks, false);
}

static void link_blocks(struct flow_graph *graph)
{
    for (int i = 0; i < graph->block_count; i++) {
        struct block *block = &graph->blocks[i];
        const struct placed_effect *last = &graph->instructions[block->end - 1], *target = target_of(graph, last);
        bool falls = last->effect.flow != FLOW_JUMP && last->effect.flow != FLOW_END && i + 1 < graph->block_count;
        block->next[0] = falls ? i + 1 : NO_BLOCK;
        block->next[1] = target ? target->block : NO_BLOCK;
        for (int way = 0; way < 2; way++) {
            if (block->next[way] != NO_BLOCK) {
                g_array_append_val(graph->blocks[block->next[way]].previous, i);
            }
        }
    }
}

static int unentered_successor(const struct flow_graph *graph, const struct block *block)
{
    for (int way = 1; way >= 0; way--) {
        if (block->next[way] != NO_BLOCK && !graph->blocks[block->next[way]].entered) {
            return block->next[way];
        }
    }
    return NO_BLOCK;
}

static void search_depth_first(struct flow_graph *graph)
{
    g_autofree int *stack = g_new(int, graph->block_count);
    graph->order = g_new(int, graph->block_count);
    int clock = 0, unordered = graph->block_count;
    for (int root = 0; root < graph->block_count; root++) {
        int depth = 0;
        for (int next = graph->blocks[root].entered ? NO_BLOCK : root; next != NO_BLOCK || depth;) {
            if (next == NO_BLOCK) {
                graph->order[--unordered] = stack[--depth];
                graph->blocks[stack[depth]].left = ++clock;
            } else {
                stack[depth++] = next;
                graph->blocks[next].entered = ++clock;
                graph->blocks[next].is_reached = root == 0;
            }
            next = depth ? unentered_successor(graph, &graph->blocks[stack[depth - 1]]) : NO_BLOCK;
        }
    }
}

/* Clang calls another module's function through a register that it has loaded from a slot. That becomes a call through
 * the slot. */
static void name_called_slots(struct flow_graph *graph)
{
    const struct placed_effect *writers[SAMPLED_REGISTER_COUNT] = {0};
    for (struct placed_effect *each = graph->instructions; each < graph->instructions + graph->instruction_count;
         each++) {
        struct effect *effect = &each->effect;
        uint64_t pointer = effect->reads & GENERAL_REGISTERS & ~(UINT64_C(1) << calling_convention.stack_pointer);
        bool is_through_register = (effect->flow == FLOW_CALL || effect->flow == FLOW_JUMP) && !effect->size && pointer;
        const struct placed_effect *load = is_through_register ? writers[__builtin_ctzll(pointer)] : NULL;
        if (load && load->effect.operation == INTEGER_MOVE && load->effect.base == REGISTER_INSTRUCTION) {
            effect->base = REGISTER_INSTRUCTION;
            effect->displacement = (int64_t)(load->offset - each->offset) + load->effect.displacement;
        }
        for (uint64_t rest = effect->writes & GENERAL_REGISTERS; rest; rest &= rest - 1) {
            writers[__builtin_ctzll(rest)] = each;
        }
    }
}

/* A GArray would be copied as it grows, and keep its spare room. Fresh memory costs as much as decoding. */
static struct placed_effect *read_instructions(struct binary *binary, const struct range *symbol, int *count)
{
    size_t size = symbol->end - symbol->start;
    const uint8_t *bytes = size <= LARGEST_FUNCTION ? binary_code(binary, symbol->start, symbol->end) : NULL;
    size_t room = size / USUAL_INSTRUCTION_BYTES + 1;
    struct placed_effect *all = g_new(struct placed_effect, bytes ? room : 0);
    *count = 0;
    for (size_t at = 0; bytes && binary_decode(binary, bytes + at, size - at, &all[*count].effect);) {
        all[*count].offset = symbol->start + at;
        at += all[(*count)++].effect.length;
        if ((size_t)*count == room) {
            all = g_renew(struct placed_effect, all, room += room);
        }
    }
    return g_renew(struct placed_effect, all, *count);
}

static struct flow_graph *flow_graph_new(struct binary *binary, const struct range *symbol)
{
    int count = 0;
    struct placed_effect *instructions = read_instructions(binary, symbol, &count);
    if (!count) {
        g_free(instructions);
        return NULL;
    }
    struct flow_graph *graph = g_new(struct flow_graph, 1);
    *graph = (struct flow_graph){symbol, instructions, .instruction_count = count,
                                 .loop_texts = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    name_called_slots(graph);
    cut_into_blocks(graph);
    link_blocks(graph);
    search_depth_first(graph);
    return graph;
}

struct flow_graph *flow_graph_at(struct binary *binary, uint64_t offset)
{
    const struct range *symbol = ranges_find(binary->symbols, offset);
    binary->graphs = binary->graphs ? binary->graphs : g_hash_table_new_full(NULL, NULL, NULL, flow_graph_free);
    void *graph = NULL;
    if (symbol && !g_hash_table_lookup_extended(binary->graphs, symbol, NULL, &graph)) {
        graph = flow_graph_new(binary, symbol);
        g_hash_table_insert(binary->graphs, (void *)symbol, graph);
    }
    return graph;
}

const struct flow_graph *flow_graph_known(const struct binary *binary, const struct range *symbol)
{
    return binary->graphs ? g_hash_table_lookup(binary->graphs, symbol) : NULL;
}

static bool descends_from(const struct block *block, const struct block *ancestor)
{
    return block->entered >= ancestor->entered && block->left <= ancestor->left;
}

/* Marks the blocks on the ways from a header to a jump back to it, and returns how many instructions they have. */
static int mark_body(const struct flow_graph *graph, int header, int latch, bool *is_inside)
{
    memset(is_inside, 0, (size_t)graph->block_count);
    g_autofree int *stack = g_new(int, graph->block_count);
    int depth = 0, size = 0;
    stack[depth++] = latch;
    is_inside[latch] = true;
    while (depth) {
        const struct block *block = &graph->blocks[stack[--depth]];
        size += block->end - block->first;
        for (guint i = 0; block != &graph->blocks[header] && i < block->previous->len; i++) {
            int previous = g_array_index(block->previous, int, i);
            if (!is_inside[previous] && descends_from(&graph->blocks[previous], &graph->blocks[header])) {
                is_inside[previous] = true;
                stack[depth++] = previous;
            }
        }
    }
    return size;
}

bool flow_graph_leads_back(const struct flow_graph *graph, int from, int to)
{
    return to != NO_BLOCK && descends_from(&graph->blocks[from], &graph->blocks[to]);
}

static struct back_edge find_loop(const struct flow_graph *graph, int block, bool *is_inside)
{
    struct back_edge best = {0};
    for (int latch = 0; latch < graph->block_count; latch++) {
        for (int way = 0; way < 2; way++) {
            int header = graph->blocks[latch].next[way];
            if (flow_graph_leads_back(graph, latch, header) && flow_graph_leads_back(graph, block, header)) {
                int size = mark_body(graph, header, latch, is_inside);
                best = is_inside[block] && (!best.size || size < best.size) ? (struct back_edge){latch, header, size}
                                                                            : best;
            }
        }
    }
    return best;
}

struct back_edge flow_graph_loop_around(const struct flow_graph *graph, int block, bool *is_inside)
{
    struct block *asked = &graph->blocks[block];
    struct back_edge loop = asked->loop = asked->knows_loop ? asked->loop : find_loop(graph, block, is_inside);
    asked->knows_loop = true;
    mark_body(graph, loop.size ? loop.header : block, loop.size ? loop.latch : block, is_inside);
    return loop;
}
