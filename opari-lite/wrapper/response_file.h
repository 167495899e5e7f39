/* @file arguments, as GCC and Clang read them. Nothing here keeps state. */
#ifndef WRAPPER_RESPONSE_FILE_H
#define WRAPPER_RESPONSE_FILE_H

#include <glib.h>

/* Appends `word`, or the words of the file that it names. An unreadable file stays a word, for the compiler. */
void response_file_expand(GPtrArray *words, const char *word);

void response_file_split(GPtrArray *words, const char *text);

/* The text of a file that holds the NULL-ended `words`. The caller frees it. */
char *response_file_text(char *const *words);

#endif
