/* Linked into each module that has objects compiled with --pomp-functions: they ask for __fentry__. */
#include "measure/sources/functions/guest/attach.h"

/* Runs only until its calls are patched, or where they cannot be. It must change no register. */
__asm__(".pushsection .text\n"
        ".globl __fentry__\n"
        ".hidden __fentry__\n"
        ".type __fentry__, @function\n"
        "__fentry__:\n"
        "ret\n"
        ".size __fentry__, 1\n"
        ".popsection");

__attribute__((constructor(101))) static void pomp_attach_module(void)
{
    pomp_functions_attach(pomp_attach_module);
}
