#include "opari-lite/fortran/flang.h"

#include "opari-lite/fortran/line.h"

#include <string.h>

/* It writes the file's name before the number. */
static char *with_usual_markers(const char *text)
{
    g_autoptr(GRegex) marker = g_regex_new("^#line (\".*\") (\\d+)$", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    return g_regex_replace(marker, text, -1, 0, "# \\2 \\1", 0, NULL);
}

/* Whether "&" ends this line in column 73, and stands in column 6 of the next. */
static bool is_broken(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return *end && end - line == FIXED_LENGTH + 1 && end[-1] == '&' && strnlen(end + 1, FIXED_PREFIX) == FIXED_PREFIX &&
           end[FIXED_PREFIX] == '&';
}

/* Appends the pieces of one statement with each line filled to the limit, on as many lines as they had. */
static const char *refill(GString *output, const char *line, size_t limit)
{
    size_t column = FIXED_PREFIX, spare_lines = 0;
    const char *lead = NULL;
    g_string_append_len(output, line, FIXED_PREFIX);
    for (bool goes_on = true; goes_on; spare_lines++) {
        goes_on = is_broken(line);
        const char *end = strchrnul(line, '\n');
        lead = goes_on ? end + 1 : lead;
        for (const char *next = line + FIXED_PREFIX; next < end - goes_on; next++, column++) {
            if (column == limit && spare_lines) {
                g_string_append_printf(output, "\n%.*s", FIXED_PREFIX, lead);
                column = FIXED_PREFIX;
                spare_lines--;
            }
            g_string_append_c(output, *next);
        }
        line = end + (*end != '\0');
    }
    while (spare_lines--) {
        g_string_append_c(output, '\n');
    }
    return line;
}

/* It breaks lines after column 72 whatever their limit, which puts "&" and blanks into the statement. */
static char *with_long_lines(const char *text, size_t limit)
{
    GString *output = g_string_new(NULL);
    while (*text) {
        if (is_broken(text)) {
            text = refill(output, text, limit);
        } else {
            const char *end = strchrnul(text, '\n');
            g_string_append_len(output, text, end + (*end != '\0') - text);
            text = end + (*end != '\0');
        }
    }
    return g_string_free(output, FALSE);
}

char *flang_mend(const char *text, const struct instrument_options *options)
{
    g_autofree char *marked = with_usual_markers(text);
    size_t limit = line_limit(options);
    return options->fixed_form && (!limit || limit > FIXED_LENGTH) ? with_long_lines(marked, limit)
                                                                   : g_steal_pointer(&marked);
}
