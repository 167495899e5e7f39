/* Reading the text of a statement. Letter case and blanks are ignored. Each function takes a place in the text and
 * returns the place after what it read, or NULL, which it also passes on. */
#ifndef OPARI_FORTRAN_WORDS_H
#define OPARI_FORTRAN_WORDS_H

#include <glib.h>
#include <stdbool.h>

static inline bool is_name_character(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$';
}

const char *after_blanks(const char *text);

/* `word` is in lower case. */
const char *after_word(const char *text, const char *word);

/* `words` ends in NULL. */
const char *after_any_word(const char *text, const char *const *words);

const char *after_name(const char *text);

/* A string, or what is in parentheses or brackets. */
const char *after_group(const char *text);

/* A name with any subscripts and components. */
const char *after_designator(const char *text);

/* The first `wanted` outside strings and groups, before the end of the text or of the group that it lies in. */
const char *find_outside_groups(const char *text, char wanted);

static inline bool at_end(const char *text)
{
    return text && !*after_blanks(text);
}

#endif
