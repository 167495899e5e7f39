/* Visits a user region for each CTC string among its arguments, each inside the one before. */
#include <pomp.h>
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
    visit(argv + 1);
    return 0;
}
