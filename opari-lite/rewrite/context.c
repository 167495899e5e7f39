#include "opari-lite/rewrite/context.h"

#include "pomp/ctc.h"

/* Longer texts are cut, since every experiment stores them. */
enum { LONGEST_TEXT = 400 };
enum { USUAL_SIZE = 512 };

static char *one_line(const char *text)
{
    if (!text) {
        return NULL;
    }
    GString *line = g_string_new(NULL);
    for (; *text && (line->len < LONGEST_TEXT || (*text & 0xC0) == 0x80); text++) {
        if (!g_ascii_isspace(*text)) {
            g_string_append_c(line, *text);
        } else if (!g_ascii_isspace(text[1])) {
            g_string_append_c(line, ' ');
        }
    }
    g_string_append(line, *text ? "..." : "");
    return g_string_free(line, FALSE);
}

static const char *flag(bool set)
{
    return set ? "1" : NULL;
}

char *context_string(struct unit *unit, const struct context *context)
{
    const struct extent *extent = &context->extent;
    const struct source_file *file = unit_file(unit, extent->file);
    long last = MAX(extent->first_line, extent->last_line);
    long end_first = MAX(last, extent->end_first_line);
    g_autofree char *start_lines = g_strdup_printf("%ld,%ld", extent->first_line, last);
    g_autofree char *end_lines = g_strdup_printf("%ld,%ld", end_first, MAX(end_first, extent->end_last_line));
    g_autofree char *directive = one_line(context->directive);
    g_autofree char *schedule = one_line(context->schedule);
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *tunable = context->tunable_id ? g_strdup_printf("%ld", context->tunable_id) : NULL;
    const struct ctc_field fields[] = {
        {CTC_TYPE, kind_ctc_type(context->kind)},
        {CTC_FILE, file->path},
        {CTC_START_LINES, start_lines},
        {CTC_END_LINES, end_lines},
        {CTC_NAME, context->name},
        {CTC_FUNCTION, extent->function},
        {CTC_DIRECTIVE, directive},
        {CTC_SCHEDULE, schedule},
        {CTC_HAS_NOWAIT, flag(context->has_nowait)},
        {CTC_COMBINED, flag(context->combined)},
        {CTC_ENDS_TEAM, flag(context->ends_team)},
        {CTC_HIDDEN_BARRIER, flag(context->hidden_barrier)},
        {CTC_HIDDEN_TASKS, flag(context->hidden_tasks)},
        {CTC_OPTIMIZED, unit->options->optimized ? NULL : "0"},
        {CTC_TUNABLE, tunable},
        {CTC_CHECKSUM, file->checksum},
        {CTC_FOLDER, file->checksum ? folder : NULL},
    };
    char *text = g_malloc(USUAL_SIZE);
    size_t size = ctc_format(text, USUAL_SIZE, fields, G_N_ELEMENTS(fields)) + 1;
    if (size > USUAL_SIZE) {
        text = g_realloc(text, size);
        ctc_format(text, size, fields, G_N_ELEMENTS(fields));
    }
    return text;
}
