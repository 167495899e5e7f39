#include "measure/analysis/openmp/assignment.h"

#include "measure/analysis/openmp/source.h"

#define BRACKETS "(?(DEFINE)(?<brackets>[[(](?:[^][()]++|(?&brackets))*[])]))"
#define NAME "[a-z_]\\w*+"
#define MEMBER "(?:\\.|->|%|::)(?!" METHOD ")" NAME
#define METHOD "(?:fetch_\\w+|store|push_back|emplace_back)\\s*\\("
#define VARIABLE "\\*?(?<variable>" NAME "(?:" MEMBER ")*+)(?:\\s*(?&brackets)|" MEMBER ")*+"
#define STATEMENT_START "(?:^[\\s\\d]*|[;{}]|\\belse\\b)\\s*(?:(?:if|while)\\s*(?&brackets)\\s*)*+"
#define UPDATE "\\s*(?:[-+*/|&^]?=(?![=>])|\\+\\+|--|(?:\\.|->)" METHOD ")"
#define ATOMIC_DIRECTIVE "omp\\s+atomic\\b"
#define FETCH_AND_ADD "\\w*(?:fetch_(?:and_)?(?:add|sub)|(?:add|sub)_(?:and_)?fetch)\\w*\\s*(?&brackets)"
#define ELEMENT "\\*?" NAME "(?:\\s*(?&brackets)|" MEMBER ")*+"
#define UNUSED_SUM                                                                                                     \
    "(?:(?:std::|" ELEMENT "(?:\\.|->))?" FETCH_AND_ADD "|(?:\\+\\+|--)" ELEMENT "|" ELEMENT                           \
    "\\s*(?:\\+\\+|--|[-+]=[^;]*))"
#define CONSTANT "(?:-?[\\d.]+|\\.?(?:true|false)\\.?)"
#define LOOP_HEADER "\\bfor\\s*(?&brackets)"

static const GRegexCompileFlags flags = G_REGEX_CASELESS | G_REGEX_RAW;

static char *without_loop_headers(const char *line)
{
    g_autoptr(GRegex) header = g_regex_new(LOOP_HEADER BRACKETS, flags, 0, NULL);
    char *statements = g_regex_replace_literal(header, line, -1, 0, ";", 0, NULL);
    return statements ? statements : g_strdup("");
}

char *assigned_variable(const char *line)
{
    g_autoptr(GRegex) assignment = g_regex_new(
        STATEMENT_START "(?<before>\\+\\+|--)?" VARIABLE "(?(<before>)|" UPDATE ")" BRACKETS, flags, 0, NULL);
    g_autofree char *statements = without_loop_headers(line);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *found = NULL;
    for (g_regex_match(assignment, statements, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *variable = g_match_info_fetch_named(match, "variable");
        if (found && !g_str_equal(found, variable)) {
            return NULL;
        }
        found = found ? found : g_steal_pointer(&variable);
    }
    return g_steal_pointer(&found);
}

bool replaces_scalar(const char *line)
{
    return text_matches(line, "^[\\s\\d]*(" NAME ")\\s*=(?!=|.*\\b\\1\\b|\\s*" CONSTANT "\\s*([;!]|$))");
}

bool only_accumulates(const char *line_before, const char *line)
{
    const char *directive = text_matches(line, ATOMIC_DIRECTIVE)          ? line
                            : text_matches(line_before, ATOMIC_DIRECTIVE) ? line_before
                                                                          : NULL;
    if (directive) {
        return !text_matches(directive, "\\b(capture|read|write|compare)\\b");
    }
    g_autofree char *statements = without_loop_headers(line);
    return !text_matches(statements, "=.*(fetch|exchange|compare)") &&
           text_matches(statements, STATEMENT_START UNUSED_SUM "\\s*;" BRACKETS);
}
