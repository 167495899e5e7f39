#include "measure/analysis/openmp/source.h"

#include "measure/analysis/model/model_index.h"
#include "measure/platform/file_stamp.h"
#include "pomp/ctc.h"

#include <sys/stat.h>

enum { LARGEST_SOURCE = 8 << 20 };

#define FORTRAN_COMMENT "(?:\\s*!|[c*](?:\\s|$|[-=*c][-=*c]))(?!\\$)"
#define DIRECTIVE "^\\s*(#\\s*pragma\\s+omp\\s|[!c*]\\$omp)"

/* Compiling a pattern takes far longer than matching a line, so each is kept. NULL for an invalid one. */
static GRegex *regex_of(const char *pattern)
{
    static GMutex mutex;
    static GHashTable *compiled;
    g_mutex_lock(&mutex);
    compiled = compiled ? compiled : g_hash_table_new(g_str_hash, g_str_equal);
    GRegex *regex = g_hash_table_lookup(compiled, pattern);
    if (!regex) {
        regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
        g_hash_table_insert(compiled, (void *)g_intern_string(pattern), regex);
    }
    g_mutex_unlock(&mutex);
    return regex ? g_regex_ref(regex) : NULL;
}

bool text_matches(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = regex_of(pattern);
    return regex && g_regex_match(regex, text, 0, NULL);
}

char *text_group(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = regex_of(pattern);
    g_autoptr(GMatchInfo) match = NULL;
    return regex && g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

char *source_fortran_code(const char *line)
{
    char *code =
        text_group(line, "^(?!" FORTRAN_COMMENT ")(?:(?:\\s*!|[c*])\\$\\s)?((?:[^!'\"]|'[^']*'?|\"[^\"]*\"?)*+)");
    return code ? code : g_strdup("");
}

/* NULL unless the file was built through the wrappers. */
static const char *recorded_checksum(const struct model *model, const char *file)
{
    for (uint32_t i = 0; i < model->region_count; i++) {
        const struct region *region = model->regions[i];
        if (*region->checksum && strcmp(region->file, file) == 0) {
            return region->checksum;
        }
    }
    return NULL;
}

static bool is_as_measured(const struct model *model, const char *file, const struct stat *status, const char *text)
{
    const char *recorded = recorded_checksum(model, file);
    if (recorded) {
        g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, -1);
        return g_ascii_strcasecmp(checksum, recorded) == 0;
    }
    return model->process_count && file_modified_ns(status) <= model->processes[0].start_realtime_ns;
}

/* Just past the comment or literal that starts here, or `at` itself. A quote after a digit separates digits. */
static char *past_comment_or_literal(const char *text, char *at)
{
    if (at[0] == '/' && at[1] == '/') {
        return at + strcspn(at, "\n");
    }
    if (at[0] == '/' && at[1] == '*') {
        char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    if (*at != '"' && (*at != '\'' || (at > text && g_ascii_isxdigit(at[-1])))) {
        return at;
    }
    char *end = at + 1;
    while (*end && *end != *at && *end != '\n') {
        end += *end == '\\' && end[1] ? 2 : 1;
    }
    return end + (*end == *at);
}

static void blank_comments_and_literals(char *text)
{
    for (char *at = text; *at;) {
        char *end = past_comment_or_literal(text, at);
        for (char *inside = at; inside < end; inside++) {
            *inside = *inside == '\n' ? '\n' : ' ';
        }
        at = MAX(end, at + 1);
    }
}

static char *read_as_measured(const struct model *model, const char *file, struct stat *status)
{
    g_autofree char *text = NULL;
    bool is_right = stat(file, status) == 0 && S_ISREG(status->st_mode) && status->st_size <= LARGEST_SOURCE &&
                    g_file_get_contents(file, &text, NULL, NULL) && is_as_measured(model, file, status, text);
    return is_right ? g_steal_pointer(&text) : NULL;
}

char *source_compiled_checksum(const struct model *model, const char *file)
{
    const char *recorded = recorded_checksum(model, file);
    if (recorded) {
        return source_of(model, file)->lines ? g_ascii_strdown(recorded, -1) : NULL;
    }
    struct stat source, binary;
    g_autofree char *text = read_as_measured(model, file, &source);
    for (uint32_t i = 0; text && i < model->region_count; i++) {
        char module[PATH_MAX];
        ctc_get(model->regions[i]->ctc, CTC_MODULE, module, sizeof module);
        if (*module && strcmp(model->regions[i]->file, file) == 0 &&
            (stat(module, &binary) != 0 || file_modified_ns(&source) > file_modified_ns(&binary))) {
            return NULL;
        }
    }
    return text ? g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, -1) : NULL;
}

static struct source *read_source(const struct model *model, const char *file)
{
    struct source *source = g_new0(struct source, 1);
    struct stat status;
    g_autofree char *text = read_as_measured(model, file, &status);
    source->first_lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    source->is_fortran = text_matches(file, "\\.(f|for|ftn|fpp|f\\d\\d)$");
    if (text) {
        if (!source->is_fortran) {
            blank_comments_and_literals(text);
        }
        source->lines = g_strsplit(text, "\n", -1);
        source->line_count = g_strv_length(source->lines);
    }
    return source;
}

static void free_source(void *pointer)
{
    struct source *source = pointer;
    g_hash_table_unref(source->first_lines);
    g_strfreev(source->lines);
    g_free(source);
}

const struct source *source_of(const struct model *model, const char *file)
{
    struct model_index *index = model->index;
    if (!index->sources) {
        index->sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_source);
    }
    struct source *source = g_hash_table_lookup(index->sources, file);
    if (!source) {
        source = read_source(model, file);
        g_hash_table_insert(index->sources, g_strdup(file), source);
    }
    return source;
}

const char *source_line(const struct source *source, uint32_t line)
{
    return line >= 1 && line <= source->line_count ? source->lines[line - 1] : "";
}

static uint32_t find_with_word(const struct source *source, const char *word, const char *pattern, uint32_t first,
                               uint32_t last)
{
    g_autoptr(GRegex) regex = regex_of(pattern);
    for (uint32_t line = first; line <= MIN(last, source->line_count); line++) {
        const char *text = source_line(source, line);
        if (strcasestr(text, word) && g_regex_match(regex, text, 0, NULL) &&
            !(source->is_fortran && text_matches(text, "^" FORTRAN_COMMENT))) {
            return line;
        }
    }
    return 0;
}

uint32_t source_find(const struct source *source, const char *pattern, uint32_t first, uint32_t last)
{
    return find_with_word(source, "", pattern, first, last);
}

uint32_t source_first(const struct source *source, const char *word, const char *pattern)
{
    void *line;
    if (!g_hash_table_lookup_extended(source->first_lines, pattern, NULL, &line)) {
        line = GUINT_TO_POINTER(find_with_word(source, word, pattern, 1, source->line_count));
        g_hash_table_insert(source->first_lines, g_strdup(pattern), line);
    }
    return GPOINTER_TO_UINT(line);
}

uint32_t source_statement_start(const struct source *source, uint32_t line)
{
    while (line > 1 && (text_matches(source_line(source, line - 1), "^[^!]*&\\s*(!.*)?$") ||
                        text_matches(source_line(source, line), "^     [^\\sa-z0!]"))) {
        line--;
    }
    return line;
}

uint32_t source_directive_end(const struct source *source, uint32_t line)
{
    while (text_matches(source_line(source, line), source->is_fortran ? "&\\s*(!.*)?$" : "\\\\\\s*$") ||
           (source->is_fortran && text_matches(source_line(source, line + 1), "^[!c*]\\$omp[^\\s0]"))) {
        line++;
    }
    return line;
}

/* A statement ends at a semicolon or a closing brace outside all brackets, unless `else` follows. */
static uint32_t c_statement_end(const struct source *source, uint32_t first)
{
    int depth = 0;
    uint32_t end = 0;
    for (uint32_t line = first; line <= source->line_count && depth >= 0; line++) {
        const char *at = source_line(source, line);
        if (at[strspn(at, " \t")] == '#') {
            line = source_directive_end(source, line);
            continue;
        }
        for (; *at; at++) {
            if (g_ascii_isspace(*at)) {
                continue;
            }
            if (end && !g_str_has_prefix(at, "else")) {
                return end;
            }
            depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
            end = depth == 0 && (*at == ';' || *at == '}') ? line : 0;
        }
    }
    return end;
}

/* A loop that names a label ends on the line with that label, and so do any loops inside that name the same. */
static uint32_t fortran_loop_end(const struct source *source, uint32_t first)
{
    g_autoptr(GRegex) opening =
        regex_of("^\\s*(?:\\d+\\s+)?(?:\\w+\\s*:\\s*)?do(?:\\s*0*(\\d+)[\\s,]|\\s+\\w|\\s*(?:!|$))");
    g_autoptr(GRegex) closing = regex_of("^\\s*(?:\\d+\\s+)?end\\s*do\\b");
    int depth = 0;
    for (uint32_t line = first; line <= source->line_count; line++) {
        g_auto(GStrv) statements = g_regex_split_simple("!.*|;", source_line(source, line), G_REGEX_RAW, 0);
        for (char **statement = statements; *statement; statement++) {
            g_autoptr(GMatchInfo) match = NULL;
            if (g_regex_match(opening, *statement, 0, &match)) {
                g_autofree char *label = g_match_info_fetch(match, 1);
                if (label && *label) {
                    g_autofree char *labelled = g_strdup_printf("^\\s*0*%s\\s", label);
                    line = source_find(source, labelled, line + 1, source->line_count);
                    break;
                }
                depth++;
            } else if (g_regex_match(closing, *statement, 0, NULL)) {
                depth--;
            }
        }
        if (depth <= 0 || !line) {
            return line;
        }
    }
    return 0;
}

uint32_t source_construct_end(const struct source *source, uint32_t line)
{
    uint32_t first = source_directive_end(source, line) + 1;
    if (!source->is_fortran) {
        return c_statement_end(source, first);
    }
    if (text_matches(source_line(source, line), "(parallel|omp|^\\W*\\w{2,7}\\W)\\s*(do|loop)\\b")) {
        uint32_t loop = source_find(source, "^\\s*[^\\s#!](?!\\$)", first, source->line_count);
        return loop ? fortran_loop_end(source, loop) : 0;
    }
    for (uint32_t end = first; end <= source->line_count; end++) {
        if (text_matches(source_line(source, end), "^\\s*[!c*].{0,9}end\\s*parallel")) {
            return end;
        }
        if (text_matches(source_line(source, end), "^\\s*end\\s*(subroutine|function|program|$)")) {
            break;
        }
    }
    return 0;
}

uint32_t source_region_end(const struct source *source, const struct region *region)
{
    return MAX(region->end_line, source_construct_end(source, region->line));
}

char *source_directive_of(const struct source *source, const struct region *region)
{
    GString *text = g_string_new(region->directive);
    if (!text->len && text_matches(source_line(source, region->line), DIRECTIVE)) {
        for (uint32_t line = region->line, last = source_directive_end(source, line); line <= last; line++) {
            g_string_append(text, source_line(source, line));
        }
    }
    return g_string_free(text, false);
}
