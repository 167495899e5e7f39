/* Completes 100 regions and then ends in the way that its argument names. */
#include <dlfcn.h>
#include <fcntl.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *how;
static volatile long counter;

static int is(const char *name)
{
    return strcmp(how, name) == 0;
}

static void regions(long count, int threads)
{
    for (long i = 0; i < count; i++) {
#pragma omp parallel num_threads(threads)
        {
#pragma omp critical
            counter++;
        }
    }
}

static void end_inside_region(void)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp barrier
        if (omp_get_thread_num() == 0) {
            if (is("exit")) {
                exit(5);
            }
            if (is("_exit")) {
                _exit(5);
            }
            if (is("abort")) {
                abort();
            }
            raise(is("kill") ? SIGKILL : is("term") ? SIGTERM : SIGSEGV);
        }
    }
}

/* libgomp cannot start a team of several threads in a forked child. */
static void fork_child(char *program)
{
    if (fork() == 0) {
        if (is("fork-exec")) {
            execl(program, program, "normal", (char *)NULL);
        }
        regions(50, 1);
        exit(0);
    }
    wait(NULL);
    regions(10, 2);
}

static void close_everything(void)
{
    closefrom(0);
    int own[] = {open("own0", O_WRONLY | O_CREAT, 0600), open("own1", O_WRONLY | O_CREAT, 0600),
                 open("own2", O_WRONLY | O_CREAT, 0600)};
    regions(20000, 2);
    exit(own[2] == 2 ? 0 : 1);
}

static void load_and_unload(void)
{
    for (int i = 0; i < 3; i++) {
        void *library = dlopen("./libplugin.so", RTLD_NOW);
        ((void (*)(void))dlsym(library, "plugin"))();
        dlclose(library);
    }
}

int main(int argc, char **argv)
{
    how = argc > 1 ? argv[1] : "normal";
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (is("chdir-first") && chdir("/") != 0) {
        return 1;
    }
    if (is("close-first")) {
        close_everything();
    }
    regions(100, 2);
    if (is("exec")) {
        execl(argv[0], argv[0], "normal", (char *)NULL);
    } else if (is("fork") || is("fork-exec")) {
        fork_child(argv[0]);
    } else if (is("daemon") && daemon(0, 1) == 0) {
        regions(50, 1);
    } else if (is("chdir") && chdir("/") == 0) {
        regions(20000, 2);
    } else if (is("close")) {
        close_everything();
    } else if (is("dlclose")) {
        load_and_unload();
    } else if (is("long")) {
        regions(20000, 2);
    } else if (is("forever")) {
        puts("running");
        fflush(stdout);
        regions(1L << 40, 2);
    } else if (!is("normal") && !is("chdir-first")) {
        end_inside_region();
    }
    puts("done");
    return 0;
}
