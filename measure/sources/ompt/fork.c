/* OMPT names a region by a return address, which a tail call falsifies. Clang's call of the runtime has the outlined
 * body as an argument, so on x86-64 we look at that call on its way. */
#include "measure/sources/ompt/callbacks.h"

#ifdef __x86_64__

__attribute__((used)) static void *note_fork(const void *body)
{
    static const struct construct_type type = CONSTRUCT_TYPE(NULL, .symbol = "__kmpc_fork_call");
    this_thread.forking = body;
    return construct_at(body, &type)->real;
}

/* The function has any number of arguments, all of them integers or pointers, so C cannot pass them on. */
POMP_API __attribute__((naked)) void __kmpc_fork_call(void)
{
    __asm__("push %rdi; push %rsi; push %rdx; push %rcx; push %r8; push %r9; push %rax\n"
            "mov %rdx, %rdi\n"
            "call note_fork\n"
            "mov %rax, %r11\n"
            "pop %rax; pop %r9; pop %r8; pop %rcx; pop %rdx; pop %rsi; pop %rdi\n"
            "jmp *%r11");
}

#endif
