/* Notices whatever sampling might do to a program. The argument chooses what it tries. */
#include <dirent.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "burn.h"

static volatile sig_atomic_t own_ticks, other_signals;

static void count_signal(int number)
{
    own_ticks += number == SIGPROF;
    other_signals += number != SIGPROF;
}

static int count_entries(const char *folder)
{
    int count = 0;
    DIR *entries = opendir(folder);
    while (readdir(entries)) {
        count++;
    }
    closedir(entries);
    return count;
}

static int count_rings(void)
{
    int count = 0;
    char line[512];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps)) {
        count += strstr(line, "[perf_event]") != NULL;
    }
    fclose(maps);
    return count;
}

__attribute__((noinline)) void measured(double seconds)
{
#pragma omp parallel num_threads(1)
    BURN(seconds, 1);
}

__attribute__((noinline)) void left_out(double seconds)
{
    BURN(seconds, 2);
}

static void *run_thread(void *seconds)
{
    measured(*(double *)seconds);
    return NULL;
}

static void start_and_join(double seconds)
{
    pthread_t thread;
    pthread_create(&thread, NULL, run_thread, &seconds);
    pthread_join(thread, NULL);
}

static void watch_for_disturbance(void)
{
    int descriptors = count_entries("/proc/self/fd"), interrupted = 0;
    for (int number = 1; number < NSIG; number++) {
        sigaction(number, &(struct sigaction){.sa_handler = count_signal}, NULL);
    }
    for (int i = 0; i < 100; i++) {
        measured(0.002);
        interrupted += usleep(500) != 0;
    }
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    measured(0.5);
    printf("interrupted %d, signals %d, own timer %d, descriptors %d, threads %d\n", interrupted, other_signals,
           own_ticks > 0, count_entries("/proc/self/fd") - descriptors, count_entries("/proc/self/task") - 2);
}

/* As a container's filter does. */
static void run_without_perf(char **command)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps});
    execv(command[0], command);
}

int main(int argc, char **argv)
{
    const char *choice = argv[1];
    if (strcmp(choice, "disturbance") == 0) {
        watch_for_disturbance();
    } else if (strcmp(choice, "refuse") == 0) {
        run_without_perf(argv + 2);
    } else if (strcmp(choice, "fork") == 0) {
        measured(0.2);
        if (fork() == 0) {
            measured(0.4);
            return 0;
        }
        wait(NULL);
    } else if (strcmp(choice, "churn") == 0) {
        left_out(0.1);
        for (int i = 0; i < 2000; i++) {
            start_and_join(0);
        }
        start_and_join(0.02);
        start_and_join(0.3);
        printf("%d\n", count_rings());
    } else if (strcmp(choice, "pause") == 0) {
        measured(0.2);
        POMP_Off();
        left_out(0.2);
        POMP_On();
        measured(0.1);
    } else if (strcmp(choice, "switches") == 0) {
        for (int i = 0; i < 2000; i++) {
            measured(0);
            usleep(50);
        }
        for (int i = 0; i < 10; i++) {
            measured(0.1);
        }
    } else if (strcmp(choice, "long") == 0) {
        left_out(0.1);
        start_and_join(argc > 2 ? atof(argv[2]) : 0);
    }
    return 0;
}
