/* Visits a user region for each CTC string among its arguments, each inside the one before. With RANK in its
 * environment, it is that rank of a job of two. */
#include <pomp.h>
#include <stdlib.h>
#include <unistd.h>

static void visit(char **strings)
{
    if (*strings) {
        POMP_handle_t handle = 0;
        POMP_User_region_enter(&handle, 0, *strings);
        usleep(1000);
        visit(strings + 1);
        POMP_User_region_exit(handle, 0);
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    const char *rank = getenv("RANK");
    if (rank) {
        POMP_Process_fact("rank", rank);
        POMP_Process_fact("ranks", "2");
    }
    visit(argv + 1);
    return 0;
}
