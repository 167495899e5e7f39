#include "measure/analysis/openmp/mentions.h"

#include <string.h>

#define SPACE " \t\r"

struct mentions {
    GHashTable *uses;
    GStringChunk *names;
};

struct word {
    const char *name;
    uint32_t line;
    bool is_call;
};

/* The inside of a pair of braces, or of a Fortran procedure. */
struct scope {
    const char *owner;
    bool holds_code; /* and not only declarations */
};

struct reader {
    struct mentions *mentions;
    const struct source *source;
    GArray *scopes;
    GString *head; /* the text since the last brace or semicolon */
    GArray *words; /* of that text */
};

static void uses_free(void *uses)
{
    g_array_unref(((struct name_uses *)uses)->mentions);
    g_free(uses);
}

struct mentions *mentions_new(void)
{
    struct mentions *mentions = g_new(struct mentions, 1);
    *mentions = (struct mentions){g_hash_table_new_full(NULL, NULL, NULL, uses_free), g_string_chunk_new(4096)};
    return mentions;
}

void mentions_free(struct mentions *mentions)
{
    g_hash_table_unref(mentions->uses);
    g_string_chunk_free(mentions->names);
    g_free(mentions);
}

static const char *name_of(struct mentions *mentions, const char *text, size_t length)
{
    while (length > 1 && text[length - 1] == '_') {
        length--;
    }
    g_autofree char *name = g_ascii_strdown(text, (gssize)length);
    return g_string_chunk_insert_const(mentions->names, name);
}

static struct name_uses *uses_of(struct mentions *mentions, const char *name)
{
    struct name_uses *uses = g_hash_table_lookup(mentions->uses, name);
    if (!uses) {
        uses = g_new(struct name_uses, 1);
        *uses = (struct name_uses){.mentions = g_array_new(false, false, sizeof(struct mention))};
        g_hash_table_insert(mentions->uses, (void *)name, uses);
    }
    return uses;
}

const struct name_uses *mentions_of(struct mentions *mentions, const char *name)
{
    return uses_of(mentions, name_of(mentions, name, strlen(name)));
}

/* Notes that the text defines the name in the pattern's first group, and returns that name or NULL. */
static const char *define(struct reader *reader, const char *text, const char *pattern, enum definition definition)
{
    g_autofree char *found = text_group(text, pattern);
    const char *name = found ? name_of(reader->mentions, found, strlen(found)) : NULL;
    if (name) {
        uses_of(reader->mentions, name)->definitions |= definition;
    }
    return name;
}

static void add_text(struct reader *reader, const char *text, size_t length, uint32_t line)
{
    g_string_append_c(g_string_append_len(reader->head, text, (gssize)length), ' ');
    for (const char *at = text, *end = text; at < text + length; at = MAX(end, at + 1)) {
        for (end = at; g_ascii_isalnum(*end) || *end == '_';) {
            end++;
        }
        if (end > at && !g_ascii_isdigit(*at)) {
            const struct word *before =
                reader->words->len ? &g_array_index(reader->words, struct word, reader->words->len - 1) : NULL;
            char next = end[strspn(end, SPACE)];
            struct word word = {name_of(reader->mentions, at, (size_t)(end - at)), line,
                                next == '(' || next == '<' || (before && g_str_equal(before->name, "call"))};
            g_array_append_val(reader->words, word);
        }
    }
}

/* Gives the words that were read to a scope. Those of a declaration use nothing. */
static void settle(struct reader *reader, struct scope scope)
{
    for (guint i = 0; scope.holds_code && i < reader->words->len; i++) {
        const struct word *word = &g_array_index(reader->words, struct word, i);
        struct mention mention = {reader->source, scope.owner, word->line, word->is_call};
        if (word->name != scope.owner || word->is_call) {
            g_array_append_val(uses_of(reader->mentions, word->name)->mentions, mention);
        }
    }
    g_array_set_size(reader->words, 0);
    g_string_truncate(reader->head, 0);
}

/* A definition does not use its own name. */
static void forget_word(struct reader *reader, const char *name)
{
    for (guint i = reader->words->len; i-- > 0;) {
        if (g_array_index(reader->words, struct word, i).name == name) {
            g_array_remove_index(reader->words, i);
        }
    }
}

static struct scope innermost(const struct reader *reader)
{
    const GArray *scopes = reader->scopes;
    return scopes->len ? g_array_index(scopes, struct scope, scopes->len - 1) : (struct scope){0};
}

static void leave_scope(struct reader *reader)
{
    g_array_set_size(reader->scopes, MAX(reader->scopes->len, 1) - 1);
}

/* Returns the last line of a line for the preprocessor. */
static uint32_t read_preprocessor_line(const struct reader *file, uint32_t first)
{
    g_autoptr(GString) head = g_string_new("");
    g_autoptr(GArray) words = g_array_new(false, false, sizeof(struct word));
    struct reader reader = {file->mentions, file->source, .head = head, .words = words};
    const char *macro = define(&reader, source_line(file->source, first), "^\\s*#\\s*define\\s+(\\w+)", DEFINES_MACRO);
    for (uint32_t line = first;; line++) {
        const char *text = source_line(file->source, line);
        add_text(&reader, text, strlen(text), line);
        if (!text_matches(text, "\\\\\\s*$")) {
            forget_word(&reader, macro);
            settle(&reader, (struct scope){macro, macro != NULL});
            return line;
        }
    }
}

static struct scope scope_after_head(struct reader *reader)
{
    static const char lambda[] = "\\]\\s*(<.*>\\s*)?(\\(.*\\)[\\w\\s]*(->.*)?|mutable\\s*)?$";
    static const char type[] = "\\b(?:struct|class|union)\\s+(?:alignas\\s*\\(.*?\\)\\s*)?(\\w+)(?:<.*>)?\\s*"
                               "(?:final\\s*)?(?::[^()]*)?$";
    static const char function[] = "^(?:(?:__attribute__|__declspec|decltype|alignas)\\s*(?&brackets)|"
                                   "template\\s*<[^()]*?>|[^(=])*?"
                                   "\\b(?!__attribute__|__declspec|decltype|alignas)(\\w+)\\s*(?:<[^()]*>\\s*)?\\("
                                   "(?(DEFINE)(?<brackets>\\((?:[^()]++|(?&brackets))*\\)))";
    const char *head = reader->head->str;
    const struct scope unnamed = {.holds_code = true}, outer = innermost(reader);
    if (outer.holds_code) {
        bool is_own_code = (strchr(head, ']') && text_matches(head, lambda)) ||
                           ((strstr(head, "struct") || strstr(head, "class")) && text_matches(head, type));
        return is_own_code ? unnamed : outer;
    }
    if (define(reader, head, type, DEFINES_TYPE) || text_matches(head, "\\b(namespace\\b[^(]*|extern\\s*)$")) {
        return outer;
    }
    bool has_name = !text_matches(head, "\\boperator\\b");
    return (struct scope){has_name ? define(reader, head, function, DEFINES_FUNCTION) : NULL, true};
}

static void end_c_statement(struct reader *reader, char mark)
{
    struct scope scope = innermost(reader), inner = mark == '{' ? scope_after_head(reader) : scope;
    bool initialises = strchr(reader->head->str, '=');
    if (mark == '{' && !scope.holds_code) {
        forget_word(reader, inner.owner);
    }
    settle(reader, scope.holds_code ? scope : mark == '{' ? inner : (struct scope){NULL, initialises});
    if (mark == '{') {
        g_array_append_val(reader->scopes, inner);
    } else if (mark == '}') {
        leave_scope(reader);
    }
}

static void read_c_line(struct reader *reader, const char *text, uint32_t line)
{
    while (*text) {
        size_t length = strcspn(text, "{};");
        add_text(reader, text, length, line);
        text += length;
        if (*text) {
            end_c_statement(reader, *text++);
        }
    }
}

static void read_fortran_line(struct reader *reader, const char *whole, uint32_t line)
{
    static const char start[] =
        "^\\s*(?:(?:(?:im)?pure|elemental|(?:non_)?recursive|module|integer|real|double|precision|"
        "complex|logical|character|type|class)[\\s*\\d]*(?:\\(.*\\)\\s*)?)*(?:subroutine|function)\\s+(\\w+)";
    static const char end[] = "^[\\s\\d]*end\\s*((subroutine|function|program)\\b[\\w\\s]*)?$";
    static const char declaration[] = "^\\s*(use|public|private|external|import|integer)\\b(?!.*=)";
    g_autofree char *text = source_fortran_code(whole);
    const char *procedure = define(reader, text, start, DEFINES_FUNCTION);
    procedure = procedure ? procedure : define(reader, text, "^\\s*program\\s+(\\w+)", DEFINES_FUNCTION);
    if (procedure) {
        struct scope scope = {procedure, true};
        g_array_append_val(reader->scopes, scope);
    } else if (text_matches(text, end)) {
        leave_scope(reader);
    } else if (!text_matches(text, declaration)) {
        add_text(reader, text, strlen(text), line);
        settle(reader, (struct scope){innermost(reader).owner, true});
    }
}

static void read_lines(struct reader *reader)
{
    const struct source *source = reader->source;
    for (uint32_t line = 1; line <= source->line_count; line++) {
        const char *text = source_line(source, line);
        if (text[strspn(text, SPACE)] == '#') {
            line = read_preprocessor_line(reader, line);
        } else {
            (source->is_fortran ? read_fortran_line : read_c_line)(reader, text, line);
        }
    }
}

void mentions_add(struct mentions *mentions, const struct source *source)
{
    g_autoptr(GArray) scopes = g_array_new(false, false, sizeof(struct scope));
    g_autoptr(GArray) words = g_array_new(false, false, sizeof(struct word));
    g_autoptr(GString) head = g_string_new("");
    struct reader reader = {mentions, source, scopes, head, words};
    read_lines(&reader);
    /* Both branches of an #if may open a brace, and then no owner is sure. */
    if (scopes->len && !source->is_fortran) {
        g_array_set_size(scopes, 0);
        for (uint32_t line = 1; line <= source->line_count; line++) {
            add_text(&reader, source_line(source, line), strlen(source_line(source, line)), line);
        }
        settle(&reader, (struct scope){.holds_code = true});
    }
}
