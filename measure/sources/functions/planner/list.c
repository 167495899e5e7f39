#include "measure/sources/functions/planner/list.h"

#include "pomp/message.h"

#include <fnmatch.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define NO_BREAK_SPACE "\xC2\xA0"
#define ONCE "once"

enum { MOST_WARNINGS = 10 };

static void clear_entry(void *data)
{
    struct list_entry *entry = data;
    g_free(entry->text);
    g_free(entry->key);
    g_free(entry->pattern);
}

static char *without_blanks(const char *text)
{
    char *result = g_strdup(text), *end = result;
    for (const char *c = text; *c; c++) {
        if (!g_ascii_isspace(*c)) {
            *end++ = *c;
        }
    }
    *end = '\0';
    return result;
}

/* Between brackets a star is part of a C++ type, unless it stands alone. */
static char *pattern_of(const char *key)
{
    GString *pattern = g_string_new(NULL);
    bool has_wildcard = false;
    size_t depth = 0;
    for (const char *c = key; *c; c++) {
        depth += *c == '(' || *c == '<';
        depth -= depth && (*c == ')' || *c == '>');
        bool is_wildcard = *c == '?' || (*c == '*' && (!depth || strchr("(<", c[-1])));
        if (!is_wildcard && strchr("*[\\", *c)) {
            g_string_append_c(pattern, '\\');
        }
        g_string_append_c(pattern, *c);
        has_wildcard |= is_wildcard;
    }
    return g_string_free(pattern, !has_wildcard);
}

/* The names of lambdas hold '#' too, but never after a blank. */
static void cut_comment(char *line)
{
    for (char *c = line; *c; c++) {
        if (*c == '#' && (c == line || g_ascii_isspace(c[-1]))) {
            *c = '\0';
            return;
        }
    }
}

static bool take_once(char **text)
{
    size_t length = strlen(*text), word = strlen(ONCE);
    if (length <= word) {
        return false;
    }
    if (g_ascii_strncasecmp(*text, ONCE, word) == 0 && g_ascii_isspace((*text)[word])) {
        *text += word;
        return true;
    }
    char *last = *text + length - word;
    if (g_ascii_strcasecmp(last, ONCE) == 0 && g_ascii_isspace(last[-1])) {
        *last = '\0';
        return true;
    }
    return false;
}

static struct list_entry entry_of(char *text, unsigned line)
{
    struct list_entry entry = {.action = ACTION_MEASURE, .line = line};
    if (*text == '!') {
        entry.action = ACTION_NONE;
        text++;
    } else if (take_once(&text)) {
        entry.action = ACTION_ONCE;
    }
    entry.text = g_strstrip(g_strdup(text));
    entry.key = without_blanks(entry.text);
    entry.pattern = pattern_of(entry.key);
    return entry;
}

/* In place, since an editor may have left a mark at the start of each file that was joined into the list. */
static void blank_out(char *text, const char *sequence)
{
    for (char *found = strstr(text, sequence); found; found = strstr(found, sequence)) {
        memset(found, ' ', strlen(sequence));
    }
}

static void add_lines(GArray *list, char *text)
{
    for (unsigned number = 1; *text; number++) {
        char *line = text, *end = text + strcspn(text, "\r\n");
        text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        cut_comment(line);
        if (*g_strstrip(line)) {
            struct list_entry entry = entry_of(line, number);
            g_array_append_val(list, entry);
        }
    }
}

GArray *list_parse(const char *text, size_t length, const char *origin, GError **error)
{
    if (memchr(text, '\0', length)) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s is not a list of functions: it holds NUL bytes. Save it as plain text in UTF-8", origin);
        return NULL;
    }
    g_autofree char *copy = g_strndup(text, length);
    blank_out(copy, BYTE_ORDER_MARK);
    blank_out(copy, NO_BREAK_SPACE);
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(struct list_entry));
    g_array_set_clear_func(list, clear_entry);
    add_lines(list, copy);
    if (!list->len) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s names no function. Write one name or pattern on each line; * stands for all", origin);
        return NULL;
    }
    if (g_array_index(list, struct list_entry, 0).action == ACTION_NONE) {
        char everything[] = "*";
        struct list_entry entry = entry_of(everything, 0);
        g_array_prepend_val(list, entry);
    }
    return g_steal_pointer(&list);
}

GArray *list_read(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s must be an ordinary file, because each measured process reads the list of functions", path);
        return NULL;
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    if (!file) {
        return NULL;
    }
    size_t length = g_mapped_file_get_length(file);
    if (length > LIST_MAX_BYTES) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s is larger than the %d MB that a list may have", path,
                    LIST_MAX_BYTES >> 20);
        return NULL;
    }
    return list_parse(length ? g_mapped_file_get_contents(file) : "", length, path, error);
}

/* An index leads from a name without blanks to the numbers of the functions that have it. */
static GHashTable *index_names(const GPtrArray *spellings, bool in_lower_case)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (guint function = 0; function < spellings->len; function++) {
        for (char **name = spellings->pdata[function]; *name; name++) {
            g_autofree char *squeezed = without_blanks(*name);
            g_autofree char *key = in_lower_case ? g_ascii_strdown(squeezed, -1) : g_steal_pointer(&squeezed);
            GArray *functions = g_hash_table_lookup(index, key);
            if (!functions) {
                functions = g_array_new(FALSE, FALSE, sizeof function);
                g_hash_table_insert(index, g_steal_pointer(&key), functions);
            }
            g_array_append_val(functions, function);
        }
    }
    return index;
}

static bool set_actions(enum probe_action *actions, const GArray *functions, enum probe_action action)
{
    for (guint i = 0; functions && i < functions->len; i++) {
        actions[g_array_index(functions, guint, i)] = action;
    }
    return functions != NULL;
}

static bool apply_pattern(enum probe_action *actions, GHashTable *index, const struct list_entry *entry, int flags)
{
    bool has_matched = false;
    GHashTableIter next;
    void *name, *functions;
    g_hash_table_iter_init(&next, index);
    while (entry->pattern && g_hash_table_iter_next(&next, &name, &functions)) {
        if (fnmatch(entry->pattern, name, flags) == 0) {
            has_matched |= set_actions(actions, functions, entry->action);
        }
    }
    return has_matched;
}

enum probe_action *list_select(GArray *list, const GPtrArray *spellings)
{
    enum probe_action *actions = g_new0(enum probe_action, spellings->len + 1);
    g_autoptr(GHashTable) exact = index_names(spellings, false);
    g_autoptr(GHashTable) folded = index_names(spellings, true);
    for (guint i = 0; i < list->len; i++) {
        struct list_entry *entry = &g_array_index(list, struct list_entry, i);
        g_autofree char *lower = g_ascii_strdown(entry->key, -1);
        entry->has_matched |= set_actions(actions, g_hash_table_lookup(exact, entry->key), entry->action) ||
                              apply_pattern(actions, exact, entry, 0) ||
                              set_actions(actions, g_hash_table_lookup(folded, lower), entry->action) ||
                              apply_pattern(actions, exact, entry, FNM_CASEFOLD);
    }
    return actions;
}

void list_warn_of_unmatched(const GArray *list, const char *origin, const char *program)
{
    guint count = 0;
    for (guint i = 0; i < list->len; i++) {
        const struct list_entry *entry = &g_array_index(list, struct list_entry, i);
        if (!entry->has_matched && ++count <= MOST_WARNINGS) {
            pomp_message("%s:%u: '%s' matches no function of %s (it may have been inlined everywhere)", origin,
                         entry->line, entry->text, program);
        }
    }
    if (count > MOST_WARNINGS) {
        pomp_message("%s: %u more entries match no function", origin, count - MOST_WARNINGS);
    }
}
