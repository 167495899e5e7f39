#include "opari-lite/wrapper/survey.h"

#include <string.h>

/* Past this the preprocessor is the cheaper way to find out. */
enum { MOST_INCLUDES = 400 };

static const char standard_headers[] =
#include "opari-lite/wrapper/standard_headers.def"
    ;

struct survey {
    bool openmp;
    GPtrArray *folders;
    GHashTable *seen_names;
    GHashTable *seen_files;
};

static bool survey_text(struct survey *survey, const char *folder, const char *text, size_t size);

/* The word "omp" or "pomp", as in a directive, a macro that makes one, or the start of a routine's name. */
static bool has_our_words(const struct survey *survey, const char *text, size_t size)
{
    for (const char *at = text; (at = memmem(at, size - (size_t)(at - text), "omp", 3)); at += 3) {
        const char *start = at > text && at[-1] == 'p' ? at - 1 : at;
        bool is_word = (start == text || !g_ascii_isalnum(start[-1])) && !g_ascii_isalnum(at[3]);
        if (is_word && (survey->openmp || start < at) && at[3] != '.') {
            return true;
        }
    }
    static const char parallel_mode[] = "_GLIBCXX_PARALLEL";
    return survey->openmp && memmem(text, size, parallel_mode, strlen(parallel_mode));
}

static bool is_standard(const char *name)
{
    size_t length = strcspn(name, "/");
    g_autofree char *entry = g_strdup_printf(" %.*s ", (int)length + (name[length] == '/'), name);
    return strstr(standard_headers, entry);
}

static bool survey_file(struct survey *survey, const char *folder, const char *name, bool *found)
{
    g_autofree char *path = g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return false;
    }
    *found = true;
    if (!g_hash_table_add(survey->seen_files, g_strdup(path))) {
        return false;
    }
    g_autofree char *text = NULL;
    g_autofree char *own_folder = g_path_get_dirname(path);
    gsize size;
    return g_file_get_contents(path, &text, &size, NULL) ? survey_text(survey, own_folder, text, size) : survey->openmp;
}

/* Every file of that name is read, so the order of the search and #include_next do not matter. */
static bool survey_include(struct survey *survey, const char *folder, const char *name)
{
    bool found = false;
    if (g_hash_table_size(survey->seen_names) + g_hash_table_size(survey->seen_files) > MOST_INCLUDES) {
        return survey->openmp;
    }
    if (folder && survey_file(survey, folder, name, &found)) {
        return true;
    }
    if (found || !g_hash_table_add(survey->seen_names, g_strdup(name))) {
        return false;
    }
    for (guint i = 0; i < survey->folders->len; i++) {
        if (survey_file(survey, survey->folders->pdata[i], name, &found)) {
            return true;
        }
    }
    return !found && survey->openmp && !is_standard(name);
}

static bool follows_hash(const char *text, const char *at)
{
    while (at > text && (g_ascii_isspace(at[-1]) || at[-1] == '\\')) {
        at--;
    }
    return at > text && (at[-1] == '#' || (at - text > 1 && (!strncmp(at - 2, "%:", 2) || !strncmp(at - 2, "*/", 2))));
}

/* `rest` follows the word "include". */
static bool survey_directive(struct survey *survey, const char *folder, const char *rest)
{
    bool is_next = g_str_has_prefix(rest, "_next");
    rest += is_next ? strlen("_next") : 0;
    rest += strspn(rest, " \t");
    if (*rest != '"' && *rest != '<') {
        return survey->openmp;
    }
    g_autofree char *name = g_strndup(rest + 1, strcspn(rest + 1, "\">\n"));
    return (is_next && survey->openmp && !is_standard(name)) ||
           survey_include(survey, *rest == '"' ? folder : NULL, name);
}

static bool survey_text(struct survey *survey, const char *folder, const char *text, size_t size)
{
    static const char word[] = "include";
    if (has_our_words(survey, text, size)) {
        return true;
    }
    for (const char *at = text; (at = memmem(at, size - (size_t)(at - text), word, strlen(word))); at++) {
        if (follows_hash(text, at) && survey_directive(survey, folder, at + strlen(word))) {
            return true;
        }
    }
    return false;
}

static bool names_folder(const struct argument *argument)
{
    static const char *const flags[] = {"-I", "-isystem", "-iquote", "-idirafter", "--include-directory"};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        if (argument->value && g_str_has_prefix(argument->words[0], flags[i])) {
            return true;
        }
    }
    return false;
}

static bool survey_flag(struct survey *survey, const struct argument *flag)
{
    const char *word = flag->words[0];
    if (!strcmp(word, "-include") || !strcmp(word, "-imacros")) {
        return survey_include(survey, ".", flag->value);
    }
    if (g_str_has_prefix(word, "-D") || g_str_has_prefix(word, "-U")) {
        return has_our_words(survey, flag->value, strlen(flag->value));
    }
    return survey->openmp && strcmp(word, "-MP") != 0;
}

static bool survey_flags(struct survey *survey, const struct invocation *call)
{
    FOR_EACH_ARGUMENT (argument, call) {
        if (names_folder(argument)) {
            words_add(survey->folders, argument->value, NULL);
        }
    }
    FOR_EACH_ARGUMENT (argument, call) {
        if (argument->role == ROLE_PREPROCESSOR && survey_flag(survey, argument)) {
            return true;
        }
    }
    return false;
}

bool survey_may_need_instrumenting(const struct invocation *call, const char *path, const char *text, size_t size)
{
    g_autoptr(GPtrArray) folders = words_new();
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    struct survey survey = {invocation_uses_openmp(call), folders, names, files};
    return survey_flags(&survey, call) || survey_text(&survey, folder, text, size);
}
