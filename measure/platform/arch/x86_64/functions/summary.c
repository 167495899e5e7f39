#include "measure/platform/arch/x86_64/functions/summary.h"

#include "measure/symbols/forms.h"

struct summaries {
    struct forms forms; /* each is a whole instruction */
    struct summary known[MOST_FORMS];
};

static void see_register(struct summary *summary, ZydisRegister name)
{
    ZydisRegisterClass class = ZydisRegisterGetClass(name);
    bool is_vector = class == ZYDIS_REGCLASS_XMM || class == ZYDIS_REGCLASS_YMM || class == ZYDIS_REGCLASS_ZMM;
    if (class == ZYDIS_REGCLASS_ZMM || (is_vector && ZydisRegisterGetId(name) > 15) ||
        (class == ZYDIS_REGCLASS_MASK && name != ZYDIS_REGISTER_K0)) {
        summary->width = WIDTH_ZMM;
    } else if (class == ZYDIS_REGCLASS_YMM) {
        summary->width = MAX(summary->width, WIDTH_YMM);
    }
    summary->uses_last_vector |= is_vector && ZydisRegisterGetId(name) == 15;
    summary->uses_rbx |= ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name) == ZYDIS_REGISTER_RBX;
}

static void see_memory(struct summary *summary, ZydisMnemonic mnemonic, const ZydisDecodedOperand *operand)
{
    ZydisRegister base = operand->mem.base;
    see_register(summary, base);
    see_register(summary, operand->mem.index);
    summary->names_address |= base == ZYDIS_REGISTER_NONE || base == ZYDIS_REGISTER_RIP || base == ZYDIS_REGISTER_EIP;
    if (mnemonic == ZYDIS_MNEMONIC_LEA || operand->mem.index != ZYDIS_REGISTER_NONE) {
        summary->exposes_stack |= base == ZYDIS_REGISTER_RSP;
    } else if (base == ZYDIS_REGISTER_RSP || base == ZYDIS_REGISTER_RBP) {
        summary->base = base == ZYDIS_REGISTER_RSP ? FRAME_RSP : FRAME_RBP;
        summary->offset = (int32_t)operand->mem.disp.value;
        summary->size = operand->size / 8;
        summary->moves_frame_slot = mnemonic == ZYDIS_MNEMONIC_MOV;
    }
}

/* A function that keeps to the ABI starts its use of rbx by putting the caller's value away. */
static bool puts_rbx_away(const struct instruction *instruction)
{
    ZydisMnemonic mnemonic = instruction->decoded.mnemonic;
    const ZydisDecodedOperand *first = instruction->operands, *second = first + 1;
    bool is_first = first->type == ZYDIS_OPERAND_TYPE_REGISTER && first->reg.value == ZYDIS_REGISTER_RBX;
    bool is_second = second->type == ZYDIS_OPERAND_TYPE_REGISTER && second->reg.value == ZYDIS_REGISTER_RBX;
    return (mnemonic == ZYDIS_MNEMONIC_PUSH && is_first) ||
           (mnemonic == ZYDIS_MNEMONIC_XCHG && (is_first || is_second)) ||
           ((mnemonic == ZYDIS_MNEMONIC_MOV || mnemonic == ZYDIS_MNEMONIC_MOVQ) && is_second);
}

static struct summary summarise(const struct instruction *instruction)
{
    ZydisMnemonic mnemonic = instruction->decoded.mnemonic;
    struct summary summary = {.length = instruction->decoded.length, .base = FRAME_UNKNOWN};
    if (instruction_is_padding(instruction)) {
        return summary;
    }
    for (int i = 0; i < instruction->decoded.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            bool is_adjusted = i == 0 && (mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB);
            summary.exposes_stack |= operand->reg.value == ZYDIS_REGISTER_RSP && !is_adjusted;
            see_register(&summary, operand->reg.value);
        } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
            see_memory(&summary, mnemonic, operand);
        }
    }
    summary.names_address |= instruction_is_call(instruction) || instruction_is_jump(instruction);
    summary.puts_rbx_away = puts_rbx_away(instruction);
    summary.returns = mnemonic == ZYDIS_MNEMONIC_RET;
    return summary;
}

struct summaries *summaries_new(void)
{
    struct summaries *summaries = g_new(struct summaries, 1);
    forms_forget(&summaries->forms);
    return summaries;
}

const struct summary *summaries_find(const struct summaries *summaries, const uint8_t *bytes, size_t size)
{
    unsigned form = forms_find(&summaries->forms, bytes, size);
    return form == NO_FORM ? NULL : &summaries->known[form];
}

struct summary summaries_add(struct summaries *summaries, const struct instruction *instruction)
{
    struct summary summary = summarise(instruction);
    if (!summary.names_address) {
        summaries->known[forms_add(&summaries->forms, instruction->bytes, summary.length)] = summary;
    }
    return summary;
}
