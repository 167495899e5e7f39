/* Functions whose first instructions are awkward to move, and some that cannot be patched at all. */
#include <dlfcn.h>
#include <stdio.h>

#define FUNCTION(name, code)                                                                                           \
    long name(long, long (*)(long));                                                                                   \
    __asm__(".text\n.globl " #name "\n.type " #name ", @function\n" #name ":\n.cfi_startproc\n" code                   \
            "\n.cfi_endproc\n.size " #name ", . - " #name)
#define PADDED(name, code)                                                                                             \
    __asm__(".text\n.p2align 4");                                                                                      \
    FUNCTION(name, code);                                                                                              \
    __asm__(".p2align 4")
#define PUSH "push %rbp\n.cfi_def_cfa_offset 16\n"
#define POP "pop %rbp\n.cfi_def_cfa_offset 8\n"

long stored = 40;

long twice(long x)
{
    return 2 * x + stored;
}

PADDED(relative_load, "mov stored(%rip), %rax\nadd %rdi, %rax\nret");
PADDED(relative_with_immediate, "addq $1, stored(%rip)\nmov stored(%rip), %rax\nret");
PADDED(short_branch, "test %edi, %edi\njne 1f\nmov $7, %eax\nret\n1: mov $9, %eax\nret");
PADDED(only_a_jump, "jmp twice");
PADDED(tiny, "mov %edi, %eax\nret");
PADDED(with_endbr, "endbr64\nlea 5(%rdi), %rax\nret");
PADDED(calls_at_once, PUSH "call twice\n" POP "ret");
PADDED(calls_indirectly, "push %rbp\n.cfi_def_cfa_offset 16\nmov %edi, %edi\ncall *%rsi\n" POP "ret");

PADDED(loops_to_start, "1: dec %rdi\njg 1b\nmov %rdi, %rax\nret");
PADDED(loops_into_head, "xor %eax, %eax\n1: add %rdi, %rax\ndec %rdi\njg 1b\nret");
PADDED(table_into_head, "xor %eax, %eax\n1: inc %eax\ndec %rdi\nsetg %cl\nmovzbl %cl, %ecx\nlea 3f(%rip), %rdx\n"
                        "movslq (%rdx,%rcx,4), %rcx\nadd %rdx, %rcx\njmp *%rcx\n2: ret\n"
                        ".pushsection .rodata\n.p2align 2\n3: .long 2b - 3b, 1b - 3b\n.popsection");
PADDED(returns_into_head, PUSH "call *%rsi\ninc %rax\n" POP "ret");
FUNCTION(too_short, "mov %edi, %eax\nret");
FUNCTION(neighbour, "mov $123, %eax\nret");

__attribute__((noinline)) int asks_for_caller(void)
{
    Dl_info caller, self;
    return dladdr(__builtin_return_address(0), &caller) && dladdr(&stored, &self) && caller.dli_fbase == self.dli_fbase;
}

__attribute__((noinline)) void *load(const char *name)
{
    return dlopen(name, RTLD_NOW);
}

int main(void)
{
    long (*const functions[])(long, long (*)(long)) = {
        relative_load,   relative_with_immediate, short_branch,     only_a_jump,    tiny,
        with_endbr,      calls_at_once,           calls_indirectly, loops_to_start, loops_into_head,
        table_into_head, returns_into_head,       too_short,        neighbour,
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        printf("%ld %ld\n", functions[i](0, twice), functions[i](4, twice));
    }
    printf("%d %d\n", asks_for_caller(), load("libm.so.6") != NULL);
    return 0;
}
