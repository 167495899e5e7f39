#include "opari-lite/wrapper/response_file.h"

#include "opari-lite/wrapper/words.h"

/* GCC's own limit, which also ends a file that names itself. */
enum { MOST_FILES = 2000 };

static const char *read_word(const char *text, GString *word)
{
    char quote = 0;
    for (; *text && (quote || !g_ascii_isspace(*text)); text++) {
        if (*text == '\\' && text[1]) {
            g_string_append_c(word, *++text);
        } else if (*text == quote) {
            quote = 0;
        } else if (!quote && (*text == '"' || *text == '\'')) {
            quote = *text;
        } else {
            g_string_append_c(word, *text);
        }
    }
    return text;
}

void response_file_split(GPtrArray *words, const char *text)
{
    if (g_str_has_prefix(text, "\xEF\xBB\xBF")) {
        text += 3;
    }
    while (*text) {
        if (g_ascii_isspace(*text)) {
            text++;
            continue;
        }
        GString *word = g_string_new(NULL);
        text = read_word(text, word);
        g_ptr_array_add(words, g_string_free(word, FALSE));
    }
}

static void expand(GPtrArray *words, const char *word, int *files_left)
{
    g_autofree char *text = NULL;
    if (word[0] != '@' || --*files_left < 0 || !g_file_get_contents(word + 1, &text, NULL, NULL)) {
        words_add(words, word, NULL);
        return;
    }
    g_autoptr(GPtrArray) inner = words_new();
    response_file_split(inner, text);
    for (guint i = 0; i < inner->len; i++) {
        expand(words, inner->pdata[i], files_left);
    }
}

void response_file_expand(GPtrArray *words, const char *word)
{
    int files_left = MOST_FILES;
    expand(words, word, &files_left);
}

char *response_file_text(char *const *words)
{
    GString *text = g_string_new(NULL);
    for (; *words; words++) {
        g_string_append_c(text, '"');
        for (const char *c = *words; *c; c++) {
            if (*c == '"' || *c == '\\') {
                g_string_append_c(text, '\\');
            }
            g_string_append_c(text, *c);
        }
        g_string_append(text, "\"\n");
    }
    return g_string_free(text, FALSE);
}
