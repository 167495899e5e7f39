#include "measure/analysis/openmp/loop_header.h"

/* Each has the groups: variable, lower bound, upper bound. Only a step of one matches. */
#define C_HEADER                                                                                                       \
    "for\\s*\\([\\w:\\s]*?(\\w+)\\s*=\\s*([^;,]+?)\\s*;\\s*\\1\\s*(?:<=?|!=)\\s*([^;]+?)\\s*;"                         \
    "\\s*(?:\\+\\+\\s*\\1|\\1\\s*(?:\\+\\+|\\+=\\s*1))\\s*\\)"
#define FORTRAN_BOUND "((?:[^,()\\n!&]|\\([^()\\n]*\\))+?)"
#define FORTRAN_HEADER                                                                                                 \
    "(?:\\w+[ \\t]*:[ \\t]*)?do[ \\t]*(?:\\d+[ \\t,]*)?([a-z]\\w*)[ \\t]*=[ \\t]*" FORTRAN_BOUND                       \
    "[ \\t]*,[ \\t]*" FORTRAN_BOUND "[ \\t\\r]*(?:![^\\n]*)?\\n"

/* The start of a loop of any form. */
#define C_LOOP "\\b(for|while)\\s*\\("
#define FORTRAN_LOOP "(^|[\\n:;])[ \\t\\d]*do\\b"

/* Names, members, arithmetic and sizes. Any other call, or what may be one in Fortran, could have an effect. */
#define PLAIN_VALUE "^(?!.*(\\+\\+|--))(?!.*(?<!size|length)(?<=\\w)\\s*\\()([\\w .%+*/()[\\],-]|->|::)+$"

enum { FARTHEST_OUTER_LOOP = 3 }; /* lines above the directive */

/* Lines, without Fortran's lines of comment. */
static char *text_of(const struct source *source, uint32_t first, uint32_t last)
{
    GString *text = g_string_new("");
    for (uint32_t line = first; line <= last; line++) {
        if (!source->is_fortran || source_find(source, "", line, line)) {
            g_string_append_printf(text, "%s\n", source_line(source, line));
        }
    }
    return g_string_free(text, false);
}

static char *text_below(const struct source *source, uint32_t directive_line)
{
    return text_of(source, source_directive_end(source, directive_line) + 1,
                   source_construct_end(source, directive_line));
}

/* The whole match, then its groups; NULL if the text does not start with a loop. */
static char **header_at(const struct source *source, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(source->is_fortran ? "^\\s*" FORTRAN_HEADER : "^[\\s{]*" C_HEADER,
                                          G_REGEX_RAW | (source->is_fortran ? G_REGEX_CASELESS : 0), 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch_all(match) : NULL;
}

static bool uses(const char *text, const char *format, const char *name)
{
    g_auto(GStrv) halves = g_strsplit(format, "NAME", 2);
    g_autofree char *pattern = g_strconcat(halves[0], "\\b", name, "\\b", halves[1], NULL);
    return text_matches(text, pattern);
}

static enum inner_loop inner_loop_of(const struct source *source, const char *variable, const char *body)
{
    g_auto(GStrv) inner = header_at(source, body);
    if (inner) {
        return uses(inner[2], "NAME", variable) || uses(inner[3], "NAME", variable) ? INNER_LOOP_NONE
                                                                                    : INNER_LOOP_COLLAPSIBLE;
    }
    return text_matches(body, "^[\\s{]*(for|do)\\b") ? INNER_LOOP_UNKNOWN : INNER_LOOP_NONE;
}

/* In a flattened array, the start of the row may be in the loop's lower bound. */
static bool follows_outer_loop(const struct source *source, uint32_t directive_line, const char *lower,
                               const char *body)
{
    for (uint32_t line = directive_line - 1; line > 0 && line + FARTHEST_OUTER_LOOP >= directive_line; line--) {
        g_autofree char *text = text_of(source, line, line);
        g_auto(GStrv) outer = header_at(source, text);
        if (outer) {
            return uses(body, source->is_fortran ? "\\w\\([^()]*NAME" : "\\[[^]]*NAME", outer[1]) ||
                   (strchr(lower, '*') && uses(lower, "NAME", outer[1]));
        }
    }
    return false;
}

struct loop_header loop_header_read(const struct source *source, uint32_t directive_line)
{
    g_autofree char *text = text_below(source, directive_line);
    g_auto(GStrv) parts = header_at(source, text);
    struct loop_header header = {0};
    if (!parts) {
        return header;
    }
    const char *body = text + strlen(parts[0]), *lower = parts[2], *upper = parts[3];
    header.starts_low = text_matches(lower, "^\\d[ul]*$");
    if (text_matches(lower, PLAIN_VALUE) && text_matches(upper, PLAIN_VALUE)) {
        header.size = header.starts_low               ? g_strdup(upper)
                      : text_matches(lower, "^\\w+$") ? g_strdup_printf("%s - %s", upper, lower)
                                                      : g_strdup_printf("%s - (%s)", upper, lower);
    }
    if (text_matches(lower, "^(0|[1-9]\\d*)$") && text_matches(upper, "^[1-9]\\d*$")) {
        int64_t span = g_ascii_strtoll(upper, NULL, 10) - g_ascii_strtoll(lower, NULL, 10);
        header.trips = (uint64_t)MAX(0, span) + (source->is_fortran || strstr(parts[0], "<="));
    }
    header.inner = inner_loop_of(source, parts[1], body);
    header.has_several_loops =
        text_matches(body, source->is_fortran ? "(?s)" FORTRAN_LOOP ".*" FORTRAN_LOOP : "(?s)" C_LOOP ".*" C_LOOP);
    header.follows_outer_loop = follows_outer_loop(source, directive_line, lower, body);
    return header;
}

bool loop_nest_is_rectangular(const struct source *source, uint32_t directive_line, uint64_t depth)
{
    g_autofree char *text = text_below(source, directive_line);
    g_autoptr(GRegex) any_loop = g_regex_new(source->is_fortran ? "\\bdo[ \\t\\d,]*([a-z]\\w*)\\s*=((?:&\\s*|[^\\n!])*)"
                                                                : "\\bfor\\s*\\([^;=]*?(\\w+)\\s*=([^;]*;[^;]*)",
                                             G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GString) outer = g_string_new("");
    for (g_regex_match(any_loop, text, 0, &match); depth-- > 0 && g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        g_autofree char *names = g_strdup_printf("(%s)", outer->str);
        if (outer->len && uses(parts[2], "NAME", names)) {
            return false;
        }
        g_string_append_printf(outer, "%s%s", outer->len ? "|" : "", parts[1]);
    }
    return true;
}

void loop_header_clear(struct loop_header *header)
{
    g_free(header->size);
}
