/* Stubs that stand in for a function of any signature. A stub saves the argument registers in a frame and calls a
 * dispatcher, which either returns a function to jump to, with registers and stack as the caller left them, or does
 * the call itself and returns NULL. No state; this file holds all that depends on the processor. */
#ifndef MEASURE_SOURCES_SITES_ENTRY_H
#define MEASURE_SOURCES_SITES_ENTRY_H

#include <stdbool.h>
#include <stdint.h>

/* Each stub has one. */
struct stub_record {
    void *state; /* the dispatcher's; NULL at first */
    char symbol[];
};

struct call_frame {
    union {
        double real;
        float single;
        char bytes[16];
    } floats[8];      /* the first is also the result */
    uintptr_t result; /* of a call that the dispatcher made */
    struct stub_record *record;
    void *bound; /* the function that the name stands for, where the stub knows it */
    /* The integer argument registers, the return address, and then the caller's stack. */
    uintptr_t words[];
};

#define ASM_FUNCTION(name, body)                                                                                       \
    ".pushsection .text\n.p2align 4\n.globl " name "\n.type " name ",%function\n" name ":\n.cfi_startproc\n" body      \
    ".cfi_endproc\n.size " name ",.-" name "\n.popsection\n"

#define ASM_RECORD(label, symbol)                                                                                      \
    ".pushsection .data\n.p2align 3\n" label ": .quad 0\n.asciz \"" symbol "\"\n.popsection\n"

/* clang-format off */
#if defined(__x86_64__)

enum { REGISTER_WORDS = 6, FIRST_STACK_WORD = REGISTER_WORDS + 1 };

#define ASM_LANDING "endbr64\n"
#define ASM_SET_RECORD(label) "lea " label "(%rip),%r11\n"
#define ASM_SET_BOUND(function) "mov " function "@GOTPCREL(%rip),%r10\n"
#define ASM_SET_UNBOUND "xor %r10d,%r10d\n"
#define ASM_SET_BOTH(pair) "mov " pair "(%rip),%r11\nmov " pair "+8(%rip),%r10\n"
#define ASM_JUMP(function) "jmp " function "\n"

#define ASM_DISPATCH(dispatcher) \
    "sub $200,%rsp\n.cfi_adjust_cfa_offset 200\n" \
    ".irp i,0,1,2,3,4,5,6,7\nmovups %xmm\\i,16*\\i(%rsp)\n.endr\n" \
    "mov %rax,128(%rsp)\nmov %r11,136(%rsp)\nmov %r10,144(%rsp)\n" \
    "mov %rdi,152(%rsp)\nmov %rsi,160(%rsp)\nmov %rdx,168(%rsp)\n" \
    "mov %rcx,176(%rsp)\nmov %r8,184(%rsp)\nmov %r9,192(%rsp)\n" \
    "mov %rsp,%rdi\ncall " dispatcher "\nmov %rax,%r11\nmov 128(%rsp),%rax\n" \
    "test %r11,%r11\njnz 1f\n" \
    "movsd (%rsp),%xmm0\nadd $200,%rsp\n.cfi_adjust_cfa_offset -200\nret\n" \
    "1:\n.cfi_adjust_cfa_offset 200\n" \
    ".irp i,0,1,2,3,4,5,6,7\nmovups 16*\\i(%rsp),%xmm\\i\n.endr\n" \
    "mov 152(%rsp),%rdi\nmov 160(%rsp),%rsi\nmov 168(%rsp),%rdx\n" \
    "mov 176(%rsp),%rcx\nmov 184(%rsp),%r8\nmov 192(%rsp),%r9\n" \
    "add $200,%rsp\n.cfi_adjust_cfa_offset -200\njmp *%r11\n"

#elif defined(__aarch64__)

enum { REGISTER_WORDS = 8, FIRST_STACK_WORD = REGISTER_WORDS + 1 };

#define ASM_LANDING "hint 34\n"
#define ASM_SET_RECORD(label) "adrp x9," label "\nadd x9,x9,:lo12:" label "\n"
#define ASM_SET_BOUND(function) "adrp x10,:got:" function "\nldr x10,[x10,:got_lo12:" function "]\n"
#define ASM_SET_UNBOUND "mov x10,0\n"
#define ASM_SET_BOTH(pair) ASM_SET_RECORD(pair) "ldp x9,x10,[x9]\n"
#define ASM_JUMP(function) "b " function "\n"

#define ASM_DISPATCH(dispatcher) \
    "sub sp,sp,224\n.cfi_adjust_cfa_offset 224\n" \
    "stp q0,q1,[sp]\nstp q2,q3,[sp,32]\nstp q4,q5,[sp,64]\nstp q6,q7,[sp,96]\n" \
    "stp x8,x9,[sp,128]\nstp x10,x0,[sp,144]\nstp x1,x2,[sp,160]\nstp x3,x4,[sp,176]\n" \
    "stp x5,x6,[sp,192]\nstp x7,x30,[sp,208]\n.cfi_offset x30,-8\n" \
    "mov x0,sp\nbl " dispatcher "\nmov x16,x0\n" \
    "ldp q0,q1,[sp]\nldp q2,q3,[sp,32]\nldp q4,q5,[sp,64]\nldp q6,q7,[sp,96]\n" \
    "ldr x8,[sp,128]\nldr x0,[sp,152]\nldp x1,x2,[sp,160]\nldp x3,x4,[sp,176]\n" \
    "ldp x5,x6,[sp,192]\nldp x7,x30,[sp,208]\n" \
    "add sp,sp,224\n.cfi_adjust_cfa_offset -224\n.cfi_restore x30\n" \
    "cbz x16,1f\nbr x16\n1:\nmov x0,x8\nret\n"

#endif
/* clang-format on */

/* A stub called `name` for the routine `symbol`; `entry` is a function made of ASM_DISPATCH. */
#define ENTRY_STUB(name, symbol, set_bound, entry)                                                                     \
    __asm__(ASM_RECORD(".L" name "_record", symbol)                                                                    \
                ASM_FUNCTION(name, ASM_LANDING ASM_SET_RECORD(".L" name "_record") set_bound ASM_JUMP(entry)));

#define EXPORTED_STUB(name, entry) ENTRY_STUB(#name, #name, ASM_SET_UNBOUND, entry)

/* For the linker's --wrap. The reference is weak, because a link wraps only some of an object's names. */
#define WRAPPING_STUB(name, entry)                                                                                     \
    ENTRY_STUB("__wrap_" #name, #name, ASM_SET_BOUND("__real_" #name), entry)                                          \
    __asm__(".hidden __wrap_" #name "\n.weak __real_" #name "\n");

/* Where the integer or pointer argument at this position is among a frame's words. */
static inline unsigned frame_slot(unsigned position)
{
    return position < REGISTER_WORDS ? position : position - REGISTER_WORDS + FIRST_STACK_WORD;
}

static inline const void *frame_return_address(const struct call_frame *frame)
{
    return (const void *)frame->words[REGISTER_WORDS];
}

/* While its call lasts, a frame holds this in place of the result. */
static inline uintptr_t frame_seal(const struct call_frame *frame)
{
    return ~(uintptr_t)frame;
}

/* An error handler may have left the open call by longjmp or an exception. Its frame is then gone. */
static inline bool frame_is_inside(const struct call_frame *frame, const struct call_frame *open)
{
    return frame < open && open->result == frame_seal(open);
}

#endif
