/* pomp-functions: all the work on symbols and machine code, kept out of the measured process. */
#include "measure/sources/functions/planner/commands.h"
#include "pomp/message.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

static const struct command {
    const char *name, *usage, *help;
    guint argument_count;
    bool (*run)(char **arguments, GError **error);
} commands[] = {
    {"list", "FILE PROGRAM", "Writes the list of the program's functions", 2, command_list},
    {"check", "FILE PROGRAM", "Checks a list, and names the entries that match nothing", 2, command_check},
    {"plan", "FILE MODULE KIND BUILD BIAS AREA SIZE", "Writes the patches for a loaded module", 7, command_plan},
};

static void print_usage(FILE *out)
{
    fprintf(out, "pomp-functions is run by dpomp -l, dpomp -f and programs built with --pomp-functions.\n\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        fprintf(out, "  pomp-functions %s %s\n      %s\n", commands[i].name, commands[i].usage, commands[i].help);
    }
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    if (strcmp(name, "--version") == 0) {
        puts("pomp-functions " POMP_VERSION);
        return 0;
    }
    setlocale(LC_CTYPE, "");
    g_unsetenv("DEBUGINFOD_URLS");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(name, commands[i].name) == 0 && (guint)argc == commands[i].argument_count + 2) {
            g_autoptr(GError) error = NULL;
            if (!commands[i].run(argv + 2, &error)) {
                pomp_message("%s", error->message);
                return 1;
            }
            return 0;
        }
    }
    bool is_help = strcmp(name, "--help") == 0;
    print_usage(is_help ? stdout : stderr);
    return is_help ? 0 : 2;
}
