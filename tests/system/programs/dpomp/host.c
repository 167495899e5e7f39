/* Has no OpenMP of its own. Loads each argument with RTLD_LOCAL and prints its team size; "-" unloads the last one,
 * and "+NAME" only loads. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *library = NULL;
    for (int i = 1; i < argc; i++) {
        if (argv[i][0] == '-') {
            dlclose(library);
            continue;
        }
        library = dlopen(argv[i] + (argv[i][0] == '+'), RTLD_NOW | RTLD_LOCAL);
        if (!library) {
            puts(dlerror());
            return 1;
        }
        if (argv[i][0] != '+') {
            printf("%d\n", ((int (*)(void))dlsym(library, "team_size"))());
        }
    }
    return 0;
}
