#include "measure/sources/openmp/sequel.h"

#include "measure/sources/openmp/code.h"

#include <string.h>

enum { MOST_STEPS = 40, LONGEST_INSTRUCTION = 16 };

/* The state of the zero flag on a thread that is not to run the body. */
enum zero_flag { ZERO_UNKNOWN, ZERO_SET, ZERO_CLEAR };

struct walk {
    const unsigned char *at;
    enum zero_flag zero;
    const unsigned char *body; /* once the branch to it has been passed */
};

/* How compilers test the result: test %al, %al; cmp $1, %al; test %eax, %eax; cmp $0, %eax. */
static const struct {
    const char *code;
    size_t length;
    enum zero_flag zero;
} tests[] = {
    {"\x84\xc0", 2, ZERO_SET}, {"\x3c\x01", 2, ZERO_CLEAR}, {"\x85\xc0", 2, ZERO_SET}, {"\x83\xf8\x00", 3, ZERO_SET}};

static size_t operand_length(const unsigned char *modrm)
{
    unsigned mode = modrm[0] >> 6, base = modrm[0] & 7;
    bool has_index = mode != 3 && base == 4;
    bool is_absolute = mode == 0 && (has_index ? modrm[1] & 7 : base) == 5;
    return 1 + has_index + (mode == 1 ? 1 : mode == 2 || is_absolute ? 4 : 0);
}

static bool is_among(unsigned char byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

/* Of the moves and the integer arithmetic that compilers put between two calls; 0 for anything else. */
static size_t plain_length(const unsigned char *code)
{
    size_t prefixes = is_among(code[0], "\x64\x66\xf2\xf3");
    prefixes += (code[prefixes] & 0xf0) == 0x40;
    const unsigned char *opcode = code + prefixes;
    if ((opcode[0] & 0xf0) == 0x50 || is_among(opcode[0], "\x90\x98\xc9")) {
        return prefixes + 1;
    }
    if (opcode[0] == 0x0f && is_among(opcode[1], "\x10\x11\x1f\x28\x29\x57\x6e\x6f\x7e\x7f\xb6\xd6\xef")) {
        return prefixes + 2 + operand_length(opcode + 2);
    }
    if (code[0] == 0xc5 && is_among(code[2], "\x10\x11\x28\x29\x57\x6e\x6f\x7e\x7f\xd6\xef")) {
        return 3 + operand_length(code + 3);
    }
    if (is_among(opcode[0], "\x01\x03\x29\x2b\x31\x33\x63\x88\x89\x8b\x8d\x83")) {
        return prefixes + 1 + operand_length(opcode + 1) + (opcode[0] == 0x83);
    }
    if (code[0] != 0x66 && is_among(opcode[0], "\x81\xc7")) {
        return prefixes + 1 + operand_length(opcode + 1) + 4;
    }
    return (code[0] & 0xf8) == 0xb8 ? 5 : memcmp(code, "\xc5\xf8\x77", 3) == 0 ? 3 : 0;
}

static bool follow_condition(struct walk *walk)
{
    const unsigned char *code = walk->at;
    bool is_near = code[0] == 0x0f;
    unsigned opcode = is_near ? code[1] - 0x10U : code[0];
    if ((opcode != 0x74 && opcode != 0x75) || walk->zero == ZERO_UNKNOWN) {
        return false;
    }
    const unsigned char *end = code + (is_near ? 6 : 2);
    bool is_taken = (opcode == 0x74) == (walk->zero == ZERO_SET);
    const unsigned char *target = is_near ? code_displaced(end) : end + (int8_t)code[1];
    *walk = (struct walk){is_taken ? target : end, ZERO_UNKNOWN, walk->body ? walk->body : is_taken ? end : target};
    return true;
}

static bool step(struct walk *walk)
{
    const unsigned char *code = walk->at;
    for (size_t i = 0; !walk->body && i < sizeof tests / sizeof *tests; i++) {
        if (memcmp(code, tests[i].code, tests[i].length) == 0) {
            *walk = (struct walk){code + tests[i].length, tests[i].zero, NULL};
            return true;
        }
    }
    if (code[0] == 0xeb || code[0] == 0xe9) {
        walk->at = code[0] == 0xeb ? code + 2 + (int8_t)code[1] : code_displaced(code + 5);
    } else if (plain_length(code)) {
        /* Only the stack protector's check, which holds, reads through %fs here. */
        walk->zero = code[0] == 0x64 && walk->body ? ZERO_SET : walk->zero;
        walk->at += plain_length(code);
    } else {
        return follow_condition(walk);
    }
    return true;
}

static enum sequel walk_on(struct walk *walk)
{
    struct imports barriers;
    imports_collect(&barriers, walk->at, import_starts_with, BARRIER_ENTRIES);
    for (int steps = 0; steps < MOST_STEPS && code_is_readable(&barriers.object, walk->at, LONGEST_INSTRUCTION);
         steps++) {
        if (is_among(walk->at[0], "\xe8\xe9\xff") &&
            code_branches_to(&barriers, walk->at + 5 + (walk->at[0] == 0xff))) {
            return SEQUEL_BARRIER;
        }
        if (walk->at[0] == 0xc3) {
            return SEQUEL_RETURN;
        }
        if (!step(walk)) {
            break;
        }
    }
    return walk->body ? SEQUEL_OTHER : SEQUEL_BARRIER;
}

/* Padding has the line of the code before it. */
static const unsigned char *past_padding(const unsigned char *code)
{
    struct loaded_object object;
    while (code && loaded_object_at(code, &object) && code_is_readable(&object, code, LONGEST_INSTRUCTION)) {
        const unsigned char *opcode = code;
        while (opcode < code + 3 && is_among(*opcode, "\x66\x2e")) {
            opcode++;
        }
        if (opcode[0] != 0x90 && memcmp(opcode, "\x0f\x1f", 2) != 0) {
            break;
        }
        code = opcode + plain_length(opcode);
    }
    return code;
}

struct single_layout single_layout_after(const unsigned char *code)
{
    struct walk walk = {code, ZERO_UNKNOWN, NULL};
    enum sequel sequel = walk_on(&walk);
    return (struct single_layout){sequel, past_padding(walk.body)};
}
