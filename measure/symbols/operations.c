#include "measure/symbols/operations.h"

#include "measure/symbols/flow_graph.h"
#include "measure/symbols/numbers.h"
#include "measure/symbols/ranges.h"

enum { KIND, POSITION, DISTANCE, SIZE, BASE, INDEX, SCALE, DISPLACEMENT, FORMAT, FLOAT_REGISTERS, FIELD_COUNT };

/* Most sampled functions need no flow graph, and to find their instructions is quicker than to make one. */
static void note_instructions(struct binary *binary, const struct range *symbol, const uint8_t *bytes,
                              struct decoded_function *function)
{
    const struct flow_graph *graph = flow_graph_known(binary, symbol);
    for (int i = 0; graph && i < graph->instruction_count; i++) {
        function_note_instruction(function, graph->instructions[i].offset - symbol->start,
                                  &graph->instructions[i].effect);
    }
    binary->outliner = binary->outliner ? binary->outliner : decoder_new(effect_decode_outline);
    struct effect effect;
    for (size_t at = 0, size = symbol->end - symbol->start;
         !graph && decoder_read(binary->outliner, bytes + at, size - at, &effect); at += effect.length) {
        function_note_instruction(function, at, &effect);
    }
}

static const struct decoded_function *decoded_function_of(struct binary *binary, const struct range *symbol)
{
    struct decoded_function *function = g_hash_table_lookup(binary->decoded, symbol);
    const uint8_t *bytes = function ? NULL : binary_code(binary, symbol->start, symbol->end);
    if (bytes && (function = function_new(bytes, symbol->end - symbol->start))) {
        note_instructions(binary, symbol, bytes, function);
        g_hash_table_insert(binary->decoded, (void *)symbol, function);
    }
    return function;
}

char *operations_describe(struct binary *binary, uint64_t offset)
{
    const struct range *symbol = ranges_find(binary->symbols, offset);
    const struct decoded_function *function = symbol ? decoded_function_of(binary, symbol) : NULL;
    if (!function) {
        return NULL;
    }
    struct nearby_code code;
    function_read_nearby(function, offset - symbol->start, &code);
    GString *text = g_string_new("");
    for (const struct operation *each = code.operations; each < code.operations + code.count; each++) {
        const int64_t fields[FIELD_COUNT] = {each->kind,   each->position,       each->distance, each->size,
                                             each->base,   each->index,          each->scale,    each->displacement,
                                             each->format, each->float_registers};
        numbers_append_row(text, fields, FIELD_COUNT);
    }
    return g_string_free(text, false);
}

void operations_parse(const char *text, struct nearby_code *code)
{
    for (code->count = 0; *text && code->count < MOST_OPERATIONS;) {
        int64_t fields[FIELD_COUNT];
        if (!numbers_take_row(&text, fields, FIELD_COUNT) || (uint64_t)fields[KIND] >= OPERATION_KIND_COUNT ||
            (uint64_t)fields[BASE] > REGISTER_STALE || (uint64_t)fields[INDEX] > REGISTER_NONE ||
            (uint64_t)fields[FORMAT] >= FLOAT_FORMAT_COUNT) {
            return;
        }
        code->operations[code->count++] = (struct operation){(enum operation_kind)fields[KIND],
                                                             (int8_t)fields[POSITION],
                                                             (int)fields[DISTANCE],
                                                             (unsigned)fields[SIZE],
                                                             (unsigned)fields[BASE],
                                                             (unsigned)fields[INDEX],
                                                             (unsigned)fields[SCALE],
                                                             fields[DISPLACEMENT],
                                                             (enum float_format)fields[FORMAT],
                                                             (unsigned)fields[FLOAT_REGISTERS]};
    }
}

static uint64_t value_of(unsigned number, const struct sampled_registers *registers)
{
    return number == REGISTER_INSTRUCTION ? registers->instruction
           : number == REGISTER_STALE     ? REGISTER_WITHHELD
           : number == REGISTER_NONE      ? 0
                                          : registers->general[number];
}

uint64_t operation_address(const struct operation *access, const struct sampled_registers *registers)
{
    uint64_t base = value_of(access->base, registers), index = value_of(access->index, registers);
    return is_arithmetic(access->kind) || !register_is_exact(base) || !register_is_exact(index)
               ? 0
               : base + index * access->scale + (uint64_t)access->displacement;
}
