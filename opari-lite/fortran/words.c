#include "opari-lite/fortran/words.h"

#include <string.h>

const char *after_blanks(const char *text)
{
    while (text && *text == ' ') {
        text++;
    }
    return text;
}

const char *after_word(const char *text, const char *word)
{
    for (; text && *word; word++) {
        text = after_blanks(text);
        text = g_ascii_tolower(*text) == *word ? text + 1 : NULL;
    }
    return text;
}

const char *after_any_word(const char *text, const char *const *words)
{
    const char *rest = NULL;
    while (*words && !rest) {
        rest = after_word(text, *words++);
    }
    return rest;
}

const char *after_name(const char *text)
{
    text = after_blanks(text);
    if (!text || !g_ascii_isalpha(*text)) {
        return NULL;
    }
    while (is_name_character(*text)) {
        text++;
    }
    return text;
}

static bool opens_group(char c)
{
    return c == '(' || c == '[' || c == '\'' || c == '"';
}

const char *after_group(const char *text)
{
    text = after_blanks(text);
    if (!text || !opens_group(*text)) {
        return NULL;
    }
    size_t depth = 0;
    do {
        if (*text == '\'' || *text == '"') {
            text = strchr(text + 1, *text);
        } else if (*text == '(' || *text == '[') {
            depth++;
        } else if (*text == ')' || *text == ']') {
            depth--;
        }
        if (!text || !*text) {
            return NULL;
        }
        text++;
    } while (depth);
    return text;
}

const char *after_designator(const char *text)
{
    text = after_name(text);
    for (;;) {
        const char *next = after_blanks(text);
        if (next && (*next == '(' || *next == '[')) {
            text = after_group(next);
        } else if (next && (*next == '%' || *next == '.')) {
            text = after_name(next + 1);
        } else {
            return text;
        }
    }
}

const char *find_outside_groups(const char *text, char wanted)
{
    while (text && *text != wanted) {
        if (!*text || *text == ')') {
            return NULL;
        }
        text = opens_group(*text) ? after_group(text) : text + 1;
    }
    return text;
}
