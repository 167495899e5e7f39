#include "opari-lite/wrapper/flags.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

struct flag {
    const char *name;
    enum spelling spelling;
    enum role role;
};

static const struct flag flags[] = {
#define FLAG(name, spelling, role) {name, spelling, ROLE_##role},
#include "opari-lite/wrapper/flags.def"
#undef FLAG
};

static bool fits(const struct flag *flag, const char *word)
{
    if (!g_str_has_prefix(word, flag->name)) {
        return false;
    }
    char next = word[strlen(flag->name)];
    return !next || flag->spelling == JOINED || flag->spelling == EITHER || (flag->spelling == LONG && next == '=');
}

static struct flag_match match_in_table(char *const *words)
{
    const struct flag *best = NULL;
    for (const struct flag *flag = flags; flag < flags + G_N_ELEMENTS(flags); flag++) {
        if (fits(flag, words[0]) && (!best || strlen(flag->name) > strlen(best->name))) {
            best = flag;
        }
    }
    if (!best || best->spelling == ALONE) {
        return (struct flag_match){best ? best->role : ROLE_GENERAL, 1, NULL};
    }
    const char *rest = words[0] + strlen(best->name);
    if (*rest || best->spelling == JOINED) {
        return (struct flag_match){best->role, 1, rest + (best->spelling == LONG)};
    }
    /* Where the value is missing, the compiler must see the flag last, to say so itself. */
    return words[1] ? (struct flag_match){best->role, 2, words[1]} : (struct flag_match){ROLE_QUERY, 1, NULL};
}

/* CMake names Clang's precompiled header as "-Xclang -include-pch -Xclang FILE". */
static bool is_forwarded_include(char *const *words)
{
    return !strcmp(words[0], "-Xclang") && words[1] && g_str_has_prefix(words[1], "-include") && words[2] &&
           !strcmp(words[2], "-Xclang") && words[3];
}

struct flag_match flag_match(char *const *words)
{
    if (words[0][0] != '-' || !words[0][1]) {
        return (struct flag_match){ROLE_INPUT, 1, words[0]};
    }
    if (is_forwarded_include(words)) {
        return (struct flag_match){ROLE_PREPROCESSOR, 4, words[3]};
    }
    return match_in_table(words);
}
