#include "measure/symbols/directives.h"

#include "measure/platform/file_stamp.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>

enum { NEAR = 4, FAR = 2000, LARGEST_SOURCE = 64 << 20 };

#define SENTINEL "^(?:\\xef\\xbb\\xbf)?\\s*(?:#\\s*pragma\\s+omp\\s|[!c*]\\$omp)\\s*"
#define OUTER_PARTS "(?:(?:target|teams|distribute|parallel|master|masked)\\s*)*"
#define DIRECTIVE(name) SENTINEL OUTER_PARTS "(?:" name ")\\b"
#define ENDS_IN_BARRIER SENTINEL "(?:for|do|workshare|scope)\\b(?!.*\\bnowait\\b)"
#define NO_STATEMENT "^\\s*(?:!|//|$)|^[c*]\\$|\\\\\\s*$"
#define END_OF_PROCEDURE "^\\s*end\\s*(?:subroutine|function|program)\\b"

/* Tried in order. A reach is in lines, not counting those that continue a directive: negative upwards, 0 for the line
 * itself. */
static const struct search {
    enum pomp_kind kind;
    int reach;
    enum producer only; /* BY_OTHER: for every compiler */
    const char *pattern;
} searches[] = {
    {KIND_PARALLEL, -NEAR, BY_OTHER, DIRECTIVE("parallel")},
    {KIND_LOOP, -NEAR, BY_OTHER, DIRECTIVE("for|do|loop")},
    {KIND_LOOP, FAR, BY_GCC, DIRECTIVE("for|do")},
    {KIND_SINGLE, -FAR, BY_GCC, DIRECTIVE("single")}, /* the address is in its body */
    {KIND_SINGLE, FAR, BY_GCC, DIRECTIVE("single")},
    {KIND_SECTIONS, FAR, BY_GCC, DIRECTIVE("sections")},
    {KIND_SECTION, FAR, BY_GCC, DIRECTIVE("sections")},
    {KIND_BARRIER, 0, BY_GCC, DIRECTIVE("barrier")},
    {KIND_BARRIER, -FAR, BY_GCC, ENDS_IN_BARRIER},
    {KIND_BARRIER, FAR, BY_GCC, ENDS_IN_BARRIER},
    {KIND_CRITICAL, -NEAR, BY_GCC, DIRECTIVE("critical")},
    {KIND_CRITICAL, FAR, BY_GCC, DIRECTIVE("critical")},
    {KIND_ORDERED, -NEAR, BY_GCC, DIRECTIVE("ordered")},
    {KIND_ORDERED, FAR, BY_GCC, DIRECTIVE("ordered")},
    {KIND_MASTER, -1, BY_OTHER, DIRECTIVE("master|masked")},
    {KIND_TASK, -NEAR, BY_GCC, DIRECTIVE("task")},
    {KIND_TASKLOOP, -NEAR, BY_GCC, DIRECTIVE("taskloop")},
    {KIND_TASKGROUP, FAR, BY_GCC, DIRECTIVE("taskgroup")},
    {KIND_TASKWAIT, FAR, BY_GCC, DIRECTIVE("taskwait")},
    {KIND_ATOMIC, -1, BY_GCC, DIRECTIVE("atomic")},
    {KIND_ATOMIC, NEAR, BY_GCC, DIRECTIVE("atomic")},
    {KIND_PARALLEL, -FAR, BY_FLANG, DIRECTIVE("parallel")}, /* the line is one of its body */
    {KIND_LOOP, -FAR, BY_FLANG, DIRECTIVE("do")},           /* or its last */
    {KIND_CRITICAL, FAR, BY_FLANG, DIRECTIVE("critical")},
};

enum { SEARCH_COUNT = G_N_ELEMENTS(searches) };

struct source {
    char *text;
    GPtrArray *lines;
    uint64_t changed_ns;
};

struct directives {
    GHashTable *sources;
    GHashTable *regexes; /* by the address of their pattern; compiled on first use, which keeps a run's exit short */
};

static void source_free(gpointer data)
{
    struct source *source = data;
    g_free(source->text);
    g_ptr_array_unref(source->lines);
    g_free(source);
}

struct directives *directives_new(void)
{
    struct directives *directives = g_new(struct directives, 1);
    directives->sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, source_free);
    directives->regexes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_regex_unref);
    return directives;
}

void directives_free(struct directives *directives)
{
    g_hash_table_unref(directives->regexes);
    g_hash_table_unref(directives->sources);
    g_free(directives);
}

static bool matches(const struct directives *directives, const char *pattern, const char *text)
{
    GRegex *regex = g_hash_table_lookup(directives->regexes, pattern);
    if (!regex) {
        regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
        g_hash_table_insert(directives->regexes, (char *)pattern, regex);
    }
    return g_regex_match(regex, text, 0, NULL);
}

bool directive_line_is_loose(enum pomp_kind kind, enum producer producer)
{
    for (size_t i = 0; i < SEARCH_COUNT; i++) {
        if (searches[i].kind == kind && searches[i].only == producer && ABS(searches[i].reach) == FAR) {
            return true;
        }
    }
    return false;
}

static struct source *read_source(const char *file)
{
    struct source *source = g_new0(struct source, 1);
    source->lines = g_ptr_array_new();
    struct stat status;
    if (stat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= LARGEST_SOURCE &&
        g_file_get_contents(file, &source->text, NULL, NULL)) {
        source->changed_ns = file_modified_ns(&status);
        for (char *rest = source->text; rest;) {
            g_ptr_array_add(source->lines, strsep(&rest, "\n"));
        }
    }
    return source;
}

static bool ends_function(const struct directives *directives, const char *text)
{
    return text[0] == '}' || (g_ascii_strncasecmp(text + strspn(text, " \t"), "end", 3) == 0 &&
                              matches(directives, END_OF_PROCEDURE, text));
}

/* Patterns are slow, so each is tried only where it can decide something. */
static int look(const struct directives *directives, const GPtrArray *lines, int start, size_t search)
{
    int left = ABS(searches[search].reach), step = searches[search].reach < 0 ? -1 : 1;
    bool may_run_out = (step < 0 ? start : (int)lines->len - start) > left;
    for (int line = start; line >= 1 && (guint)line <= lines->len && left >= 0; line += step) {
        const char *text = lines->pdata[line - 1];
        if (strcasestr(text, "omp") && matches(directives, searches[search].pattern, text)) {
            return line;
        }
        if ((line != start || step > 0) && ends_function(directives, text)) {
            break;
        }
        left -= may_run_out && (line == start || !matches(directives, NO_STATEMENT, text));
    }
    return 0;
}

int directives_find(struct directives *directives, struct source_line place, enum pomp_kind kind,
                    enum producer producer, uint64_t built_ns)
{
    int line = 0;
    for (size_t i = 0; i < SEARCH_COUNT && !line; i++) {
        if (searches[i].kind != kind || (searches[i].only != BY_OTHER && searches[i].only != producer)) {
            continue;
        }
        struct source *source = g_hash_table_lookup(directives->sources, place.file);
        if (!source) {
            source = read_source(place.file);
            g_hash_table_insert(directives->sources, g_strdup(place.file), source);
        }
        line = source->changed_ns <= built_ns ? look(directives, source->lines, place.line, i) : 0;
    }
    return line;
}
