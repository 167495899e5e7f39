#include "opari-lite/wrapper/options.h"

#include "opari-lite/wrapper/extension.h"

#include <stdio.h>

struct option {
    const char *name;
    const char *argument;
    const char *help;
};

enum { BACKEND, LEVELS, KEEP, VERBOSE, DRY_RUN, HELP };

static const struct option own_options[] = {
    [BACKEND] = {"--pomp-backend", "=NAME", "When linking: profile (default), trace, null, or a POMP library's path"},
    [LEVELS] = {"--pomp-levels", "=LIST", "What to instrument, such as sync=none,loop=chunks"},
    [KEEP] = {"--pomp-keep", "[=FOLDER]", "Keep each instrumented source, as NAME.pomp.SUFFIX"},
    [VERBOSE] = {"--pomp-verbose", "", "Print each command before it runs"},
    [DRY_RUN] = {"--pomp-dry-run", "", "Print the commands and run none"},
    [HELP] = {"--pomp-help", "", "Show this help, also where a compiler is named"},
};

static GArray *all_options(void)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct option));
    g_array_append_vals(all, own_options, G_N_ELEMENTS(own_options));
    guint place = KEEP;
    for (const struct extension *const *each = extensions; *each; each++) {
        if ((*each)->option) {
            struct option option = {(*each)->option, (*each)->argument ? (*each)->argument : "", (*each)->help};
            g_array_insert_val(all, place++, option);
        }
    }
    return all;
}

static const char *value_in(const char *word, const char *option)
{
    if (!g_str_has_prefix(word, option)) {
        return NULL;
    }
    const char *rest = word + strlen(option);
    return *rest == '=' ? rest + 1 : *rest ? NULL : rest;
}

const char *options_value(const struct invocation *call, const char *option)
{
    const char *value = NULL;
    for (guint i = call->options->len; option && i && !value; i--) {
        value = value_in(call->options->pdata[i - 1], option);
    }
    return value;
}

static bool check_option(const char *word)
{
    g_autoptr(GArray) all = all_options();
    for (guint i = 0; i < all->len; i++) {
        const struct option *option = &g_array_index(all, struct option, i);
        const char *value = value_in(word, option->name);
        if (value && (*value ? !*option->argument : *option->argument == '=')) {
            return wrapper_error("%s is written %s%s", word, option->name, option->argument);
        }
        if (value) {
            return true;
        }
    }
    return wrapper_error("unknown option %s; see %s --help", word, g_get_prgname());
}

bool options_read(const struct invocation *call, struct options *options)
{
    *options = (struct options){
        .backend = options_value(call, own_options[BACKEND].name),
        .levels = levels_default(),
        .keep = options_value(call, own_options[KEEP].name),
        .verbose = options_value(call, own_options[VERBOSE].name),
        .dry_run = options_value(call, own_options[DRY_RUN].name),
        .help = options_value(call, own_options[HELP].name),
    };
    for (guint i = 0; i < call->options->len; i++) {
        const char *word = call->options->pdata[i];
        const char *levels = value_in(word, own_options[LEVELS].name);
        char error[256];
        if (!check_option(word)) {
            return false;
        }
        if (levels && !levels_parse(&options->levels, levels, error, sizeof error)) {
            return wrapper_error("%s: %s", word, error);
        }
    }
    return true;
}

static void print_option(const char *name, const char *argument, const char *help)
{
    g_autofree char *spelling = g_strconcat(name, argument, NULL);
    printf("  %-24s  %s\n", spelling, help);
}

void options_print_help(const struct wrapper *wrapper)
{
    printf("Usage: %s [OPTION...] [COMPILER] ARGUMENT...\n\n"
           "Compile and link a program so that its OpenMP constructs are measured.\n"
           "Run the program as usual, then type `pomp report`.\n\n"
           "Use it in place of the %s compiler, or in front of any compiler. Where none is\n"
           "named, it runs the one in %s, or else %s.\n\nOptions:\n",
           wrapper->name, wrapper->language, wrapper->variable, wrapper->fallback);
    g_autoptr(GArray) all = all_options();
    for (guint i = 0; i < all->len; i++) {
        const struct option *option = &g_array_index(all, struct option, i);
        print_option(option->name, option->argument, option->help);
    }
    print_option("--help", "", "Show this help");
    print_option("--version", "", "Show the compiler's version, and then ours");
    printf("\nEvery other argument goes to the compiler.\n");
}
