#include "opari-lite/fortran/line.h"

#include <string.h>

size_t line_limit(const struct instrument_options *options)
{
    if (options->line_length) {
        return options->line_length < 0 ? 0 : MAX((size_t)options->line_length, FIXED_PREFIX + 1);
    }
    /* By default a long line of free form is either read whole or rejected. */
    return options->fixed_form ? FIXED_LENGTH : 0;
}

static bool has_prefix(const char *text, const char *prefix)
{
    return g_ascii_strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static bool ends_sentinel(char c)
{
    return is_blank(c) || c == '&' || c == '\n' || !c;
}

static bool is_pomp_sentinel(const char *after_mark)
{
    return has_prefix(after_mark, "$pomp") || has_prefix(after_mark, "pomp$");
}

static void read_free_comment(struct line *line, const char *text, const struct instrument_options *options)
{
    const char *word = text + line->sentinel + 1;
    size_t skipped = 0;
    if (is_pomp_sentinel(word) && ends_sentinel(word[5])) {
        line->kind = LINE_POMP;
        skipped = 5;
    } else if (options->openmp && has_prefix(word, "$omp")) {
        line->kind = LINE_OMP;
        skipped = 4;
    } else if (options->openmp && word[0] == '$' && ends_sentinel(word[1])) {
        line->kind = LINE_CODE;
        skipped = 1;
    } else if (has_prefix(word, "p$") && is_blank(word[2])) {
        line->kind = LINE_CODE;
        line->pomp_only = true;
        skipped = 2;
    }
    line->body = MIN(line->sentinel + 1 + skipped, line->body_end);
}

static void read_free(struct line *line, const char *text, const struct instrument_options *options)
{
    size_t limit = line_limit(options);
    if (limit) {
        line->body_end = MIN(line->body_end, line->start + limit);
    }
    if (line->sentinel >= line->body_end) {
        return;
    }
    if (text[line->sentinel] == '!') {
        read_free_comment(line, text, options);
    } else {
        line->kind = LINE_CODE;
    }
}

/* Reads columns `first` to 6, counted from 0, which a tab ends early. Returns false if they hold no label. */
static bool read_fixed_prefix(struct line *line, const char *text, size_t first)
{
    size_t at = line->start + first;
    for (; at < line->body_end && at < line->start + FIXED_PREFIX; at++) {
        char c = text[at];
        if (c == '\t') {
            line->continues = text[at + 1] >= '1' && text[at + 1] <= '9';
            at += 1 + line->continues;
            break;
        }
        if (at == line->start + FIXED_PREFIX - 1) {
            line->continues = !is_blank(c) && c != '0';
        } else if (g_ascii_isdigit(c)) {
            line->label = line->label * 10 + (c - '0');
        } else if (!is_blank(c)) {
            return false;
        }
    }
    line->body = MIN(at, line->body_end);
    return true;
}

/* The kind of a line by its first columns, and how many of them the sentinel takes. */
static enum line_kind fixed_kind(struct line *line, const char *text, const struct instrument_options *options,
                                 size_t *sentinel)
{
    const char *first = text + line->start;
    if (g_ascii_tolower(*first) == 'd') {
        *sentinel = 1;
        return options->debug_lines ? LINE_CODE : LINE_COMMENT;
    }
    if (!strchr("cC*!", *first)) {
        return LINE_CODE;
    }
    if (is_pomp_sentinel(first + 1)) {
        return LINE_POMP;
    }
    if (has_prefix(first + 1, "p$")) {
        *sentinel = POMP_ONLY_SENTINEL;
        line->pomp_only = true;
        return LINE_CODE;
    }
    if (!options->openmp || first[1] != '$') {
        return LINE_COMMENT;
    }
    bool directive = has_prefix(first + 2, "omp");
    *sentinel = directive ? 5 : 2;
    return directive ? LINE_OMP : LINE_CODE;
}

/* An INCLUDE line may start in any column. */
static bool is_early_include(const struct line *line, const char *text)
{
    const char *word = text + line->sentinel;
    if (line->sentinel - line->start >= FIXED_PREFIX || !has_prefix(word, "include")) {
        return false;
    }
    word += strlen("include");
    word += strspn(word, " \t");
    return *word == '\'' || *word == '"';
}

static void read_fixed(struct line *line, const char *text, const struct instrument_options *options)
{
    size_t sentinel = 0;
    line->kind = fixed_kind(line, text, options, &sentinel);
    if (line->kind == LINE_POMP) {
        /* This sentinel fills column 6, so the mark of continuation moves right. */
        line->body = line->start + FIXED_PREFIX;
        line->continues = line->body < line->body_end && strchr("&+", text[line->body]);
        line->body += line->continues;
    } else if (is_early_include(line, text) && !memchr(text + line->start, '\t', line->sentinel - line->start)) {
        line->body = line->start;
        line->body_end = MIN(line->body_end, line->start + (line_limit(options) ? line_limit(options) : line->next));
        return;
    } else if (line->kind == LINE_COMMENT || !read_fixed_prefix(line, text, sentinel)) {
        line->kind = LINE_COMMENT;
        line->pomp_only = false;
        return;
    }
    size_t limit = line_limit(options);
    if (limit) {
        size_t end = line->body + limit - FIXED_PREFIX;
        line->body_end = MIN(line->body_end, end);
        line->padding = end - line->body_end;
    }
}

static bool holds_nothing(const struct line *line, const char *text)
{
    size_t at = line->body;
    while (at < line->body_end && is_blank(text[at])) {
        at++;
    }
    return !line->continues && !line->label && (at == line->body_end || text[at] == '!');
}

struct line line_read(const char *text, size_t length, size_t start, const struct instrument_options *options)
{
    const char *newline = memchr(text + start, '\n', length - start);
    size_t end = newline ? (size_t)(newline - text) : length;
    struct line line = {.start = start, .next = end + (newline != NULL), .body = start, .sentinel = start};
    line.body_end = end - (end > start && text[end - 1] == '\r');
    while (line.sentinel < line.body_end && is_blank(text[line.sentinel])) {
        line.sentinel++;
    }
    if (text[start] == '#') {
        line.kind = LINE_PREPROCESSOR;
        while (!options->preprocessed && line.next < length && text[line.next - 2] == '\\') {
            newline = memchr(text + line.next, '\n', length - line.next);
            line.next = newline ? (size_t)(newline - text) + 1 : length;
        }
    } else if (line.sentinel < line.body_end) {
        (options->fixed_form ? read_fixed : read_free)(&line, text, options);
    }
    if (line.kind == LINE_CODE && holds_nothing(&line, text)) {
        line.kind = LINE_COMMENT;
    }
    return line;
}

void line_append_marker(GString *output, const char *file, long line)
{
    g_string_append_printf(output, "# %ld \"", line);
    for (const char *next = file; *next; next++) {
        if (*next == '"' || *next == '\\') {
            g_string_append_c(output, '\\');
        }
        g_string_append_c(output, *next == '\n' ? '?' : *next);
    }
    g_string_append(output, "\"\n");
}
