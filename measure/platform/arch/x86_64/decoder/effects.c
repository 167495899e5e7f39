#include "measure/platform/effects.h"

#include "measure/platform/arch/x86_64/decoder/register_numbers.h"

#include <string.h>

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11 };
enum { FIRST_VECTOR = SAMPLED_REGISTER_COUNT, FIRST_MASK = FIRST_VECTOR + 32, X87_STACK = FIRST_MASK + 8 };
enum { STACK_CANARY = 0x28 };

#define BIT(number) (UINT64_C(1) << (number))
#define INTEGER_ARGUMENTS (BIT(RDI) | BIT(RSI) | BIT(RDX) | BIT(RCX) | BIT(R8) | BIT(R9))

const struct calling_convention calling_convention = {
    .arguments = INTEGER_ARGUMENTS | UINT64_C(0xFF) << FIRST_VECTOR,
    .results = BIT(RAX) | BIT(RDX) | UINT64_C(3) << FIRST_VECTOR | BIT(X87_STACK),
    .clobbered = INTEGER_ARGUMENTS | BIT(RAX) | BIT(R10) | BIT(R11) | ~GENERAL_REGISTERS,
    .single_results = BIT(RAX) | BIT(FIRST_VECTOR),
    .stack_pointer = RSP};

struct decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static uint64_t find_set_of(ZydisRegister name)
{
    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_FLAGS:
        return FLAGS_REGISTER;
    case ZYDIS_REGCLASS_MASK:
        return name == ZYDIS_REGISTER_K0 ? 0 : BIT(FIRST_MASK + ZydisRegisterGetId(name));
    case ZYDIS_REGCLASS_X87:
        return BIT(X87_STACK);
    default:
        return vector_number(name) >= 0 ? BIT(FIRST_VECTOR + vector_number(name))
                                        : BIT(general_number(name)) & GENERAL_REGISTERS;
    }
}

/* Asking Zydis each time would take half as long as the decoding. */
static uint64_t set_of(ZydisRegister name)
{
    static _Thread_local struct {
        uint64_t set;
        bool is_known;
    } sets[ZYDIS_REGISTER_MAX_VALUE + 1];
    if (!sets[name].is_known) {
        sets[name].set = find_set_of(name);
        sets[name].is_known = true;
    }
    return sets[name].set;
}

static void read_memory(const struct decoded *decoded, const ZydisDecodedOperand *operand, struct effect *effect)
{
    bool is_relative = operand->mem.base == ZYDIS_REGISTER_RIP;
    bool is_segment = operand->mem.segment == ZYDIS_REGISTER_FS || operand->mem.segment == ZYDIS_REGISTER_GS;
    effect->reads |= set_of(operand->mem.base) | set_of(operand->mem.index);
    effect->size = operand->size / 8U;
    effect->base = is_relative ? REGISTER_INSTRUCTION : general_number(operand->mem.base);
    effect->index = general_number(operand->mem.index);
    effect->scale = operand->mem.scale;
    effect->displacement = operand->mem.disp.value + (is_relative ? decoded->instruction.length : 0);
    effect->traits |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? EFFECT_LOADS : 0) |
                      (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? EFFECT_STORES : 0) |
                      (effect->base == RSP ? EFFECT_ON_STACK : 0) |
                      (operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB ? EFFECT_GATHERS : 0) |
                      (is_segment && effect->displacement != STACK_CANARY ? EFFECT_THREAD_LOCAL : 0);
}

/* The stack's own traffic, of pushes and calls, is left out. A register that may keep its value counts as read. */
static void read_operands(const struct decoded *decoded, struct effect *effect)
{
    for (int i = 0; i < decoded->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        bool is_hidden = i >= decoded->instruction.operand_count_visible;
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            uint64_t set = set_of(operand->reg.value);
            effect->reads |=
                operand->actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE) ? set : 0;
            effect->writes |= operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? set : 0;
        } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
                   !(is_hidden && operand->mem.base == ZYDIS_REGISTER_RSP)) {
            read_memory(decoded, operand, effect);
        }
    }
}

static enum flow flow_of(const ZydisDecodedInstruction *instruction)
{
    switch (instruction->meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return FLOW_BRANCH;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return FLOW_JUMP;
    case ZYDIS_CATEGORY_CALL:
        return FLOW_CALL;
    case ZYDIS_CATEGORY_RET:
        return FLOW_END;
    default:
        return instruction->mnemonic == ZYDIS_MNEMONIC_UD2 ? FLOW_END : FLOW_NEXT;
    }
}

static unsigned take_operand(const struct decoded *decoded, int position, struct effect *effect)
{
    const ZydisDecodedOperand *operand = &decoded->operands[position];
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        effect->constant = operand->imm.value.s;
        return OPERAND_CONSTANT;
    }
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY     ? OPERAND_MEMORY
           : operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? general_number(operand->reg.value)
                                                          : REGISTER_NONE;
}

static void compute(struct effect *effect, enum integer_operation operation, unsigned result, unsigned left,
                    unsigned right)
{
    effect->operation = operation;
    effect->result = result;
    effect->left = left;
    effect->right = right;
}

/* What counters and addresses are computed with. Widths are ignored, since those do not overflow. */
static void read_integer_operation(const struct decoded *decoded, struct effect *effect)
{
    int count = decoded->instruction.operand_count_visible;
    unsigned first = count > 0 ? take_operand(decoded, 0, effect) : REGISTER_NONE;
    unsigned second = count > 1 ? take_operand(decoded, 1, effect) : REGISTER_NONE;
    switch (decoded->instruction.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVSXD:
        compute(effect, INTEGER_MOVE, first, second, REGISTER_NONE);
        break;
    case ZYDIS_MNEMONIC_PUSH:
    case ZYDIS_MNEMONIC_POP:
        effect->constant = decoded->instruction.mnemonic == ZYDIS_MNEMONIC_POP ? 8 : -8;
        compute(effect, INTEGER_ADD, RSP, RSP, OPERAND_CONSTANT);
        break;
    case ZYDIS_MNEMONIC_CDQE:
        compute(effect, INTEGER_MOVE, RAX, RAX, REGISTER_NONE);
        break;
    case ZYDIS_MNEMONIC_LEA:
        compute(effect, INTEGER_ADDRESS, first, REGISTER_NONE, REGISTER_NONE);
        break;
    case ZYDIS_MNEMONIC_ADD:
        compute(effect, INTEGER_ADD, first, first, second);
        break;
    case ZYDIS_MNEMONIC_OR: /* Clang adds so to the counter of an unrolled loop */
        compute(effect, second == OPERAND_CONSTANT ? INTEGER_ADD : INTEGER_OTHER, first, first, second);
        break;
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
        effect->constant = decoded->instruction.mnemonic == ZYDIS_MNEMONIC_INC ? 1 : -1;
        compute(effect, INTEGER_ADD, first, first, OPERAND_CONSTANT);
        break;
    case ZYDIS_MNEMONIC_SUB:
        compute(effect, INTEGER_SUBTRACT, first, first, second);
        break;
    case ZYDIS_MNEMONIC_NEG:
        compute(effect, INTEGER_SUBTRACT, first, REGISTER_NONE, first);
        break;
    case ZYDIS_MNEMONIC_CMP:
        compute(effect, INTEGER_SUBTRACT, REGISTER_NONE, first, second);
        break;
    case ZYDIS_MNEMONIC_TEST:
        compute(effect, first == second ? INTEGER_SUBTRACT : INTEGER_OTHER, REGISTER_NONE, first, REGISTER_NONE);
        break;
    case ZYDIS_MNEMONIC_SHL:
        compute(effect, INTEGER_SHIFT_LEFT, first, first, second);
        break;
    case ZYDIS_MNEMONIC_SHR:
    case ZYDIS_MNEMONIC_SAR:
        compute(effect, INTEGER_SHIFT_RIGHT, first, first, second);
        break;
    case ZYDIS_MNEMONIC_DIV:
    case ZYDIS_MNEMONIC_IDIV:
        compute(effect, INTEGER_DIVIDE, RAX, RAX, first);
        break;
    case ZYDIS_MNEMONIC_MUL:
    case ZYDIS_MNEMONIC_IMUL:
        if (count == 1) {
            compute(effect, INTEGER_MULTIPLY_WIDE, RAX, RAX, first);
        } else {
            compute(effect, INTEGER_MULTIPLY, first, count > 2 ? take_operand(decoded, 2, effect) : first, second);
        }
        break;
    default:
        break;
    }
}

/* What the name of an instruction tells. */
struct spelling {
    bool is_known, divides, multiplies, computes, is_integer, is_packed, is_xor, is_masked_move;
};

static struct spelling spelling_of(ZydisMnemonic mnemonic)
{
    static _Thread_local struct spelling spellings[ZYDIS_MNEMONIC_MAX_VALUE + 1];
    struct spelling *known = &spellings[mnemonic];
    if (!known->is_known) {
        const char *name = ZydisMnemonicGetString(mnemonic);
        known->is_known = true;
        known->divides = strstr(name, "div") || strstr(name, "sqrt");
        known->multiplies = known->divides || strstr(name, "mul");
        known->computes = known->multiplies || strstr(name, "add") || strstr(name, "sub") || strstr(name, "min") ||
                          strstr(name, "max");
        known->is_integer = name[name[0] == 'v'] == 'p';
        known->is_packed = known->is_integer || (name[0] != 'f' && name[strlen(name) - 2] == 'p');
        known->is_xor = strstr(name, "xor");
        known->is_masked_move = strstr(name, "maskmov");
    }
    return *known;
}

static void read_arithmetic(const struct decoded *decoded, struct spelling name, struct effect *effect)
{
    effect->traits |= name.divides ? EFFECT_DIVIDES : 0;
    if (!(effect->writes & ~(GENERAL_REGISTERS | FLAGS_REGISTER)) || !name.computes) {
        return;
    }
    effect->traits |= name.is_integer ? 0 : EFFECT_FLOATING;
    effect->traits |= !name.is_integer && name.multiplies ? EFFECT_MULTIPLIES : 0;
    effect->lanes = name.is_packed ? decoded->operands[0].element_count : 1;
}

static bool clears_register(const struct decoded *decoded, struct spelling name)
{
    const ZydisDecodedOperand *last = &decoded->operands[decoded->instruction.operand_count_visible - 1];
    return name.is_xor && last[0].type == ZYDIS_OPERAND_TYPE_REGISTER && last[-1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           last[0].reg.value == last[-1].reg.value;
}

static unsigned traits_of(const ZydisDecodedInstruction *instruction, const struct effect *effect)
{
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_XCHG:
        return effect->size ? EFFECT_SYNCHRONISES : 0;
    case ZYDIS_MNEMONIC_PAUSE:
    case ZYDIS_MNEMONIC_SYSCALL:
        return EFFECT_SYNCHRONISES;
    case ZYDIS_MNEMONIC_CPUID:
    case ZYDIS_MNEMONIC_RDPID:
    case ZYDIS_MNEMONIC_RDRAND:
    case ZYDIS_MNEMONIC_RDSEED:
    case ZYDIS_MNEMONIC_RDTSC:
    case ZYDIS_MNEMONIC_RDTSCP:
        return EFFECT_THREAD_LOCAL;
    default:
        return instruction->attributes & ZYDIS_ATTRIB_HAS_LOCK ? EFFECT_SYNCHRONISES : 0;
    }
}

static void read_target(const ZydisDecodedInstruction *instruction, struct effect *effect)
{
    effect->has_target = instruction->raw.imm[0].is_relative;
    effect->target = effect->has_target ? (int32_t)(instruction->length + instruction->raw.imm[0].value.s) : 0;
}

/* AVX-512 counts a short displacement in operands. That of a segment tells the canary from a variable. */
static struct last_field last_field_of(const ZydisDecodedInstruction *instruction, const struct effect *effect)
{
    if (effect->has_target) {
        return (struct last_field){instruction->raw.imm[0].size / 8, 1};
    }
    uint8_t size = instruction->raw.disp.size / 8;
    if (instruction->raw.disp.offset + size != instruction->length ||
        instruction->attributes & (ZYDIS_ATTRIB_HAS_SEGMENT_FS | ZYDIS_ATTRIB_HAS_SEGMENT_GS)) {
        return (struct last_field){0};
    }
    int64_t value = instruction->raw.disp.value;
    return value ? (struct last_field){size, size > 1 ? 1 : effect->displacement / value} : (struct last_field){0};
}

bool effect_decode(const uint8_t *bytes, size_t size, struct effect *effect, struct last_field *field)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    struct decoded decoded;
    const ZydisDecodedInstruction *instruction = &decoded.instruction;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded.instruction, decoded.operands))) {
        return false;
    }
    *effect = (struct effect){
        .length = instruction->length, .flow = flow_of(instruction), .base = REGISTER_NONE, .index = REGISTER_NONE};
    *field = (struct last_field){0};
    compute(effect, INTEGER_OTHER, REGISTER_NONE, REGISTER_NONE, REGISTER_NONE);
    ZydisInstructionCategory category = instruction->meta.category;
    if (category == ZYDIS_CATEGORY_WIDENOP || category == ZYDIS_CATEGORY_NOP || category == ZYDIS_CATEGORY_PREFETCH) {
        return true;
    }
    read_target(instruction, effect);
    read_operands(&decoded, effect);
    read_integer_operation(&decoded, effect);
    struct spelling name = spelling_of(instruction->mnemonic);
    read_arithmetic(&decoded, name, effect);
    effect->traits |= traits_of(instruction, effect);
    effect->traits |= instruction->avx.mask.reg > ZYDIS_REGISTER_K0 || name.is_masked_move ? EFFECT_MASKED : 0;
    if (instruction->operand_count_visible > 1 && clears_register(&decoded, name)) {
        effect->reads = 0;
        compute(effect, INTEGER_MOVE, take_operand(&decoded, 0, effect), REGISTER_NONE, REGISTER_NONE);
    }
    *field = last_field_of(instruction, effect);
    return true;
}

bool effect_decode_outline(const uint8_t *bytes, size_t size, struct effect *effect, struct last_field *field)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, true);
    ZydisDecodedInstruction instruction;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, size, &instruction))) {
        return false;
    }
    *effect = (struct effect){.length = instruction.length};
    read_target(&instruction, effect);
    effect->constant = effect->target;
    /* 3DNow! has its opcode behind its numbers. */
    int bits = instruction.raw.disp.size + instruction.raw.imm[0].size + instruction.raw.imm[1].size;
    *field = (struct last_field){instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_3DNOW ? 0 : bits / 8,
                                 effect->has_target};
    return true;
}
