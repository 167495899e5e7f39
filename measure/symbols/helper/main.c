/* pomp-names: saves the names and lines of the addresses in one profile. A measured process runs it as it ends, and
 * waits for it; see format/names_helper.h. */
#include "measure/format/names_helper.h"
#include "measure/format/reader.h"
#include "measure/symbols/names_file.h"
#include "measure/symbols/needed_names.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { LONGEST_LIFE_S = 300, SMALLEST_PROFILE_FOR_HUGE_PAGES = 32 << 10 };

/* When memory runs out, this process is the one to be killed. It leaves no core file, and does not linger. */
static void become_expendable(void)
{
    FILE *score = fopen("/proc/self/oom_score_adj", "w");
    if (score) {
        fputs("1000", score);
        fclose(score);
    }
    prctl(PR_SET_DUMPABLE, 0);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGALRM, SIG_DFL);
    alarm(LONGEST_LIFE_S);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* Reading a sampled program takes some megabytes, and to fault them in page by page is a tenth of the time. */
static void use_huge_pages(void)
{
    enum { HUGE_PAGE = 2 << 20, ROOM = 8 * HUGE_PAGE };
    mallopt(M_MMAP_THRESHOLD, 2 * ROOM);
    mallopt(M_TRIM_THRESHOLD, 2 * ROOM);
    static char *volatile gap; /* up to the first huge page; the rest goes back to the heap */
    gap = malloc(ROOM);
    if (gap) {
        size_t size = HUGE_PAGE - (uintptr_t)gap % HUGE_PAGE;
        madvise(gap + size, ROOM - HUGE_PAGE, MADV_HUGEPAGE);
        gap = realloc(gap, size);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("Measured programs run " NAMES_HELPER " to save their names and lines; see 'man pomp'.\n", stderr);
        return EXIT_FAILURE;
    }
    struct resolver *resolver = resolver_new(NULL);
    for (int descriptor = FIRST_SPARE_FILE; descriptor <= LAST_SPARE_FILE && fcntl(descriptor, F_GETFD) >= 0;
         descriptor++) {
        resolver_add_spare(resolver, descriptor);
    }
    become_expendable();
    g_autofree char *path = g_strconcat(argv[1], PROFILE_SUFFIX, NULL), *folder = g_path_get_dirname(path);
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size >= SMALLEST_PROFILE_FOR_HUGE_PAGES) {
        use_huge_pages();
    }
    const struct stored_process *process = stored_process_read(path, NULL);
    /* The program is waiting, so nothing is freed. */
    _exit(process && names_file_write_all(needed_names_of(process, resolver), folder) ? EXIT_SUCCESS : EXIT_FAILURE);
}
