/* A back end that prints function events, then spoils errno and every register that the ABI lets it spoil. */
#include <errno.h>
#include <pomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((target("avx512bw"))) static void spoil_zmm(void)
{
    __asm__ volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
                     "vpternlogd $255, %zmm\\n, %zmm\\n, %zmm\\n\n.endr\n"
                     ".irp n,0,1,2,3,4,5,6,7\nkxnorq %k0, %k0, %k\\n\n.endr");
}

static void spoil(void)
{
    errno = EILSEQ;
    if (__builtin_cpu_supports("avx512bw")) {
        spoil_zmm();
    }
    if (__builtin_cpu_supports("avx")) {
        __asm__ volatile("vzeroall");
    }
    __asm__ volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\npcmpeqd %%xmm\\n, %%xmm\\n\n.endr\n"
                     ".irp r,rax,rcx,rdx,rsi,rdi,r8,r9,r10,r11\nmov $-1, %%\\r\n.endr" ::
                         : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11");
}

static void print(const char *event, const char *name, int32_t thread)
{
    if (!getenv("QUIET")) {
        fprintf(stderr, "event\t%s\t%d\t%.*s\n", event, thread, (int)strcspn(name, "*"), name);
    }
    spoil();
}

static const char *name_in(const char *ctc)
{
    return strstr(ctc, "*name=") + strlen("*name=");
}

void POMP_Function_enter(POMP_handle_t *handle, int32_t thread, const char *ctc)
{
    *handle = (POMP_handle_t)name_in(ctc);
    print("enter", *handle, thread);
}

void POMP_Function_exit(POMP_handle_t handle, int32_t thread)
{
    print("exit", handle, thread);
}

void POMP_Function_event(POMP_handle_t *handle, int32_t thread, const char *ctc)
{
    (void)handle;
    print("once", name_in(ctc), thread);
}
