#include "measure/symbols/loop.h"

#include "measure/symbols/flow_graph.h"
#include "measure/symbols/numbers.h"

#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

enum { MOST_STEPS = 4096, ATOMIC_REACH = 14 };

/* clang-format off */
enum {
    OFFSET, MAY_EXIT, FLOW, READS, WRITES, TRAITS, LANES, OPERATION, RESULT, LEFT, RIGHT, CONSTANT, SIZE, BASE, INDEX,
    SCALE, DISPLACEMENT, FIELD_COUNT
};
/* clang-format on */

static bool holds_another_loop(const struct flow_graph *graph, struct back_edge loop, const bool *is_inside)
{
    for (int i = 0; i < graph->block_count; i++) {
        for (int way = 0; is_inside[i] && way < 2; way++) {
            int next = graph->blocks[i].next[way];
            if (flow_graph_leads_back(graph, i, next) && is_inside[next] && (i != loop.latch || next != loop.header)) {
                return true;
            }
        }
    }
    return false;
}

/* Compilers move a rare call out of the way, such as the one that sets errno for a square root. */
static bool is_rare_call(const struct flow_graph *graph, struct back_edge loop, int number)
{
    const struct block *block = &graph->blocks[number];
    for (int i = block->first; number > MAX(loop.latch, loop.header) && i < block->end; i++) {
        if (graph->instructions[i].effect.flow == FLOW_CALL) {
            return true;
        }
    }
    return false;
}

/* In a collapsed nest, the rare branch that starts the inner counter again, after the block that has raised it. */
static bool is_wrap_around(const struct flow_graph *graph, const bool *is_inside, int number)
{
    const struct block *block = &graph->blocks[number];
    const struct block *test =
        block->previous->len == 1 ? &graph->blocks[g_array_index(block->previous, int, 0)] : NULL;
    if (!test || test->next[0] == NO_BLOCK || test->next[1] == NO_BLOCK || !is_inside[test->next[0]] ||
        !is_inside[test->next[1]]) {
        return false;
    }
    uint64_t counters = 0, reset = 0;
    for (int i = test->first; i < test->end; i++) {
        const struct effect *effect = &graph->instructions[i].effect;
        counters |= effect->operation == INTEGER_ADD && effect->right == OPERAND_CONSTANT ? effect->writes : 0;
    }
    for (int i = block->first; i < block->end; i++) {
        const struct effect *effect = &graph->instructions[i].effect;
        reset |= effect->operation == INTEGER_MOVE ? effect->writes : 0;
    }
    return counters & reset & GENERAL_REGISTERS;
}

/* Looks along all ways from a block, for so many instructions. A fence is an atomic update of the stack. */
static uint64_t atomic_from(const struct flow_graph *graph, int number, int reach)
{
    const struct block *block = &graph->blocks[number];
    for (int i = block->first; i < block->end && reach > 0; i++, reach--) {
        const struct effect *effect = &graph->instructions[i].effect;
        if (effect->traits & EFFECT_SYNCHRONISES && effect->size &&
            !(effect->traits & EFFECT_ON_STACK && effect->right == OPERAND_CONSTANT)) {
            return graph->instructions[i].offset;
        }
    }
    uint64_t found = 0;
    for (int way = 0; way < 2 && reach > 0 && !found; way++) {
        found = block->next[way] == NO_BLOCK ? 0 : atomic_from(graph, block->next[way], reach);
    }
    return found;
}

static enum compiler compiler_at(struct binary *binary, uint64_t offset)
{
    Dwarf_Die unit;
    Dwarf_Attribute attribute;
    const char *producer = binary_unit_at(binary, binary_dwarf_address(binary, offset), &unit)
                               ? dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute))
                               : NULL;
    return !producer                                                  ? COMPILER_UNKNOWN
           : g_str_has_prefix(producer, "GNU ")                       ? COMPILER_GCC
           : strstr(producer, "Intel")                                ? COMPILER_INTEL
           : strstr(producer, "lang")                                 ? COMPILER_LLVM
           : g_str_has_prefix(producer + strspn(producer, " "), "NV") ? COMPILER_NVIDIA
                                                                      : COMPILER_UNKNOWN;
}

static void append_step(GString *text, const struct placed_effect *instruction, bool may_exit)
{
    const struct effect *each = &instruction->effect;
    const int64_t fields[FIELD_COUNT] = {(int64_t)instruction->offset,
                                         may_exit,
                                         each->flow,
                                         (int64_t)each->reads,
                                         (int64_t)each->writes,
                                         each->traits,
                                         each->lanes,
                                         each->operation,
                                         each->result,
                                         each->left,
                                         each->right,
                                         each->constant,
                                         each->size,
                                         each->base,
                                         each->index,
                                         each->scale,
                                         each->displacement};
    numbers_append_row(text, fields, FIELD_COUNT);
}

static char *text_of(struct binary *binary, const struct flow_graph *graph, struct back_edge loop,
                     const bool *is_inside)
{
    if (!loop.size || loop.size > MOST_STEPS || holds_another_loop(graph, loop, is_inside)) {
        return g_strdup("");
    }
    GString *text = g_string_new("");
    g_string_printf(text, "%d %" PRIu64 ";", compiler_at(binary, graph->symbol->start),
                    atomic_from(graph, loop.header, ATOMIC_REACH));
    for (const int *number = graph->order; number < graph->order + graph->block_count; number++) {
        const struct block *block = &graph->blocks[*number];
        if (!is_inside[*number] || is_rare_call(graph, loop, *number) || is_wrap_around(graph, is_inside, *number)) {
            continue;
        }
        bool may_exit = block->next[0] != NO_BLOCK && block->next[1] != NO_BLOCK &&
                        !(is_inside[block->next[0]] && is_inside[block->next[1]]);
        for (int i = block->first; i < block->end; i++) {
            append_step(text, &graph->instructions[i], may_exit && i + 1 == block->end);
        }
    }
    return g_string_free(text, false);
}

/* A loop is known by the way that closes it. */
static void *identity_of(const struct flow_graph *graph, struct back_edge loop)
{
    int *ways = graph->blocks[loop.latch].next;
    return loop.size ? &ways[ways[0] != loop.header] : NULL;
}

const void *loop_identity(struct binary *binary, uint64_t offset)
{
    const struct flow_graph *graph = flow_graph_at(binary, offset);
    const struct placed_effect *sampled = graph ? flow_graph_find(graph, offset) : NULL;
    if (!sampled) {
        return NULL;
    }
    g_autofree bool *is_inside = g_new(bool, graph->block_count);
    return identity_of(graph, flow_graph_loop_around(graph, sampled->block, is_inside));
}

char *loop_describe(struct binary *binary, uint64_t offset)
{
    struct flow_graph *graph = flow_graph_at(binary, offset);
    const struct placed_effect *sampled = graph ? flow_graph_find(graph, offset) : NULL;
    if (!sampled) {
        return NULL;
    }
    g_autofree bool *is_inside = g_new(bool, graph->block_count);
    struct back_edge loop = flow_graph_loop_around(graph, sampled->block, is_inside);
    void *key = identity_of(graph, loop);
    if (!g_hash_table_contains(graph->loop_texts, key)) {
        g_hash_table_insert(graph->loop_texts, key, text_of(binary, graph, loop, is_inside));
    }
    return g_strdup(g_hash_table_lookup(graph->loop_texts, key));
}

static bool take_step(const char **text, struct loop_step *step)
{
    int64_t fields[FIELD_COUNT];
    bool is_whole = numbers_take_row(text, fields, FIELD_COUNT);
    struct effect *effect = &step->effect;
    *step = (struct loop_step){(uint64_t)fields[OFFSET], fields[MAY_EXIT] != 0,
                               .effect = {.flow = (uint8_t)fields[FLOW],
                                          .reads = (uint64_t)fields[READS],
                                          .writes = (uint64_t)fields[WRITES],
                                          .traits = (uint16_t)fields[TRAITS],
                                          .lanes = (uint8_t)fields[LANES],
                                          .operation = (uint8_t)fields[OPERATION],
                                          .result = (uint8_t)fields[RESULT],
                                          .left = (uint8_t)fields[LEFT],
                                          .right = (uint8_t)fields[RIGHT],
                                          .constant = fields[CONSTANT],
                                          .size = (uint8_t)fields[SIZE],
                                          .base = (uint8_t)fields[BASE],
                                          .index = (uint8_t)fields[INDEX],
                                          .scale = (uint8_t)fields[SCALE],
                                          .displacement = fields[DISPLACEMENT]}};
    return is_whole && MAX(effect->result, MAX(effect->left, effect->right)) <= OPERAND_CONSTANT &&
           effect->base <= REGISTER_INSTRUCTION && effect->index <= REGISTER_NONE;
}

uint64_t loop_next_atomic(const char *text)
{
    return g_ascii_strtoull(text + strcspn(text, " ;"), NULL, 10);
}

struct loop *loop_parse(const char *text)
{
    uint64_t compiler = g_ascii_strtoull(text, NULL, 10), next_atomic = loop_next_atomic(text);
    text += strcspn(text, ";");
    size_t count = 0;
    for (const char *end = *text == ';' ? strchr(++text, ';') : NULL; end; end = strchr(end + 1, ';')) {
        count++;
    }
    if (!count || count > MOST_STEPS) {
        return NULL;
    }
    g_autofree struct loop *loop = g_malloc(sizeof *loop + count * sizeof *loop->steps);
    loop->compiler = compiler < COMPILER_COUNT ? (enum compiler)compiler : COMPILER_UNKNOWN;
    loop->next_atomic = next_atomic;
    for (loop->count = 0; loop->count < count; loop->count++) {
        if (!take_step(&text, &loop->steps[loop->count])) {
            return NULL;
        }
    }
    return g_steal_pointer(&loop);
}
