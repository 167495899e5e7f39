/* Leaves functions in every way but by a plain return. The argument says which. */
#include <execinfo.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <ucontext.h>

#define CALLED __attribute__((noinline))

volatile long total;

CALLED void work(void)
{
    total++;
}

long is_odd(long n);

CALLED long is_even(long n)
{
    total++;
    return n ? is_odd(n - 1) : 1;
}

CALLED long is_odd(long n)
{
    total++;
    return n ? is_even(n - 1) : 0;
}

static jmp_buf way_out;

CALLED void dive(int depth)
{
    if (depth) {
        dive(depth - 1);
    } else if (total >= 0) {
        longjmp(way_out, 1);
    }
    total++;
}

CALLED void jump_back(int depth)
{
    if (!setjmp(way_out)) {
        dive(depth);
    }
    if (!getenv("QUIET")) {
        fputs("event\tlanded\t0\tjump_back\n", stderr);
    }
    total++;
}

static ucontext_t contexts[3];

CALLED long yield(int from, int to, long value)
{
    total++;
    swapcontext(&contexts[from], &contexts[to]);
    return value + total;
}

CALLED void coroutine(int self)
{
    for (long i = 0; i < 3; i++) {
        printf("%d %ld\n", self, yield(self, 0, 100 * self + i));
    }
}

CALLED void switch_stacks(void)
{
    static char low[1 << 17];
    char high[1 << 17];
    for (int i = 1; i < 3; i++) {
        getcontext(&contexts[i]);
        contexts[i].uc_stack = (stack_t){.ss_sp = i == 1 ? low : high, .ss_size = sizeof low};
        contexts[i].uc_link = &contexts[0];
        makecontext(&contexts[i], (void (*)(void))coroutine, 1, i);
    }
    for (int round = 0; round < 8; round++) {
        printf("0 %ld\n", yield(0, 1 + round % 2, round));
        work();
    }
}

CALLED void *quit_thread(void *result)
{
    work();
    pthread_exit(result);
}

CALLED void handle(int number)
{
    work();
    total += number;
}

CALLED void interrupt(void)
{
    raise(SIGUSR1);
    total++;
}

CALLED int count_frames(int depth)
{
    void *frames[64];
    int count = depth ? count_frames(depth - 1) : backtrace(frames, 64);
    total++;
    return count;
}

CALLED long tick(long sum)
{
    __asm__ volatile("" : "+r"(sum));
    return 3 * sum % 1000003 + 1;
}

volatile long handled;

CALLED void note_alarm(int number)
{
    handled += number;
}

CALLED void storm(long count)
{
    long sum = 0;
    signal(SIGALRM, note_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
    while (count--) {
        sum = tick(sum);
    }
    signal(SIGALRM, SIG_IGN);
    total = sum;
}

int main(int argc, char **argv)
{
    long count = argc > 2 ? atol(argv[2]) : 1;
    if (strcmp(argv[1], "tail") == 0) {
        printf("%ld\n", is_even(count));
    } else if (strcmp(argv[1], "longjmp") == 0) {
        for (long i = 0; i < count; i++) {
            jump_back(2 + i % 5);
        }
    } else if (strcmp(argv[1], "coroutines") == 0) {
        switch_stacks();
    } else if (strcmp(argv[1], "threads") == 0) {
        for (long i = 0; i < count; i++) {
            pthread_t thread;
            pthread_create(&thread, NULL, quit_thread, NULL);
            pthread_join(thread, NULL);
        }
    } else if (strcmp(argv[1], "signal") == 0) {
        char stack[1 << 17];
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
        sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_ONSTACK}, NULL);
        interrupt();
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    } else if (strcmp(argv[1], "storm") == 0) {
        storm(count);
    } else if (strcmp(argv[1], "backtrace") == 0) {
        printf("%s\n", count_frames(9) > count_frames(0) + 8 ? "whole" : "cut");
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld, memory %s\n", total, usage.ru_maxrss < 100 << 10 ? "bounded" : "grows");
    return 0;
}
