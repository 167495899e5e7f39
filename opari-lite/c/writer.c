#include "opari-lite/c/writer.h"

#include "pomp/tally.h"

#include <string.h>

enum { MOST_ARGUMENTS = 7, WIDEST_INDENT = 200, SHORT_LINE = 48 };

/* In a value: $r the region's number, $t the thread's, $c the CTC string, $1 and $2 the call's own expressions. */
struct argument {
    const char *type, *value;
};

/* clang-format off */
#define OPEN   {"void **", "&__pomp_handles[$r]"}, {"int", "$t"}
#define LATER  {"void *", "__pomp_handles[$r]"}, {"int", "$t"}
#define CTC    {"const char *", "$c"}
#define ZERO   {"long", "0"}
#define LOCK   {"const void *", "$1"}
static const struct argument signatures[][MOST_ARGUMENTS + 1] = {
    [SIGNATURE_HANDLE]     = {{"void **", "&__pomp_handles[$r]"}, CTC},
    [SIGNATURE_OPEN]       = {OPEN, CTC},
    [SIGNATURE_LATER]      = {LATER},
    [SIGNATURE_PARALLEL]   = {OPEN, {"int", "$1"}, {"int", "$2"}, CTC},
    [SIGNATURE_TEAM]       = {LATER, {"unsigned long *", "&__pomp_new_$r"}},
    [SIGNATURE_MEMBER]     = {LATER, {"unsigned long", "__pomp_token_$r"}, {"int", "__pomp_team_size()"}},
    [SIGNATURE_LOOP]       = {OPEN, ZERO, ZERO, ZERO, ZERO, CTC},
    [SIGNATURE_CHUNK]      = {LATER, {"long", "$1"}, {"long", "$2"}},
    [SIGNATURE_ITERATION]  = {LATER, {"long", "$1"}},
    [SIGNATURE_CREATE]     = {OPEN, {"unsigned long *", "&__pomp_new_$r"}, CTC},
    [SIGNATURE_TASK]       = {LATER, {"unsigned long", "$1"}},
    [SIGNATURE_LOCK_OPEN]  = {OPEN, LOCK, CTC},
    [SIGNATURE_LOCK_LATER] = {LATER, LOCK},
    [SIGNATURE_LOCK_TEST]  = {OPEN, LOCK, {"int", "$2"}, CTC},
    [SIGNATURE_SETTER]     = {OPEN, {"int", "$1"}, CTC},
};
/* clang-format on */

void writer_init(struct writer *writer, struct unit *unit)
{
    *writer = (struct writer){.unit = unit, .text = g_string_new(NULL), .declarations = g_string_new(NULL)};
}

void writer_clear(struct writer *writer)
{
    g_string_free(writer->text, TRUE);
    g_string_free(writer->declarations, TRUE);
}

/* The start of the line that holds `offset`, if that is near. */
static size_t line_start(const struct unit *unit, size_t offset)
{
    size_t start = offset;
    while (start > 0 && offset - start < WIDEST_INDENT && unit->text[start - 1] != '\n') {
        start--;
    }
    return start;
}

void writer_begin(struct writer *writer, size_t offset)
{
    const char *text = writer->unit->text;
    size_t start = line_start(writer->unit, offset);
    g_string_truncate(writer->text, 0);
    writer->place = line_map_locate(writer->unit->lines, offset);
    writer->in_code = false;
    writer->at_line_start = start == offset;
    const char *line =
        text[offset] == '#' ? memchr(text + offset, '\n', MIN(WIDEST_INDENT, writer->unit->length - offset)) : NULL;
    writer->indent = (int)MIN(strspn(line ? line + 1 : text + start, " \t"), WIDEST_INDENT);
}

static void append_blanks(GString *text, size_t count)
{
    g_string_set_size(text, text->len + count);
    memset(text->str + text->len - count, ' ', count);
}

static void start_line(struct writer *writer, struct source_position location)
{
    GString *text = writer->text;
    while (writer->in_code && text->str[text->len - 1] == ' ') {
        g_string_truncate(text, text->len - 1);
    }
    if (text->len || !writer->at_line_start) {
        g_string_append_c(text, '\n');
    }
    bool preprocessed = writer->unit->options->preprocessed;
    location.file = preprocessed || location.file != writer->place.file ? location.file : NULL;
    writer->last_marker = text->len;
    location_append_marker(text, location, preprocessed);
    writer->in_code = false;
}

/* Generated code counts as a system header's, so that no warning option of the user's applies to it. */
static void start_code_line(struct writer *writer)
{
    start_line(writer, (struct source_position){writer->place.file, writer->place.line, true});
    append_blanks(writer->text, (size_t)writer->indent);
    writer->in_code = true;
}

/* Makes the user's text go on at the line and column of `offset`. */
static void resume(struct writer *writer, size_t offset)
{
    if (!writer->text->len) {
        return;
    }
    struct source_position location = line_map_locate(writer->unit->lines, offset);
    if (writer->unit->text[offset] == '\n') {
        /* The user's own line end finishes the marker. */
        location.line++;
        start_line(writer, location);
        g_string_truncate(writer->text, writer->text->len - 1);
    } else {
        start_line(writer, location);
        append_blanks(writer->text, offset - line_start(writer->unit, offset));
    }
}

void writer_replace(struct writer *writer, size_t start, size_t end)
{
    if (!writer->text->len && line_map_locate(writer->unit->lines, end).line != writer->place.line) {
        g_string_append_c(writer->text, ' ');
    }
    resume(writer, end);
    edits_replace(writer->unit->edits, start, end, writer->text->str);
}

void writer_close(struct writer *writer, size_t offset)
{
    if (writer->text->len) {
        resume(writer, offset);
        edits_close(writer->unit->edits, offset, writer->text->str);
        edits_mark_tail(writer->unit->edits, writer->text->len - writer->last_marker + 1);
    }
}

void write_code(struct writer *writer, const char *format, ...)
{
    if (!writer->in_code) {
        start_code_line(writer);
    }
    if (!strchr(format, '%')) {
        g_string_append(writer->text, format);
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(writer->text, format, arguments);
    va_end(arguments);
}

void write_pragma(struct writer *writer, const char *directive)
{
    start_line(writer, writer->place);
    g_string_append(g_string_append(writer->text, "#pragma omp "), directive);
}

const char *thread_number(const struct writer *writer, const char *variable)
{
    if (variable) {
        return variable;
    }
    if (!writer->unit->options->openmp) {
        return "0";
    }
    if (writer->unit->options->is_for_our_library) {
        return writer->may_lack_runtime ? "(__pomp_details() && &__pomp_thread ? __pomp_thread() : 0)"
                                        : "(__pomp_details() ? __pomp_thread() : 0)";
    }
    return writer->may_lack_runtime ? "(&__pomp_thread ? __pomp_thread() : 0)" : "__pomp_thread()";
}

char *thread_variable(int region, bool inside)
{
    return g_strdup_printf("__pomp_%s_%d", inside ? "inner_thread" : "thread", region);
}

void write_thread_variable(struct writer *writer, const char *name)
{
    write_code(writer, "int %s __attribute__((__unused__)) = %s; ", name, thread_number(writer, NULL));
}

void write_member_variable(struct writer *writer, const char *name)
{
    write_code(writer, "int %s __attribute__((__unused__)) = __pomp_thread(); ", name);
}

static void append_value(struct writer *writer, const char *value, struct call call)
{
    GString *text = writer->text;
    for (; *value; value++) {
        if (*value != '$') {
            g_string_append_c(text, *value);
        } else if (*++value == 'r') {
            append_number(text, (unsigned long)call.region);
        } else if (*value == 'c') {
            append_c_string(text, call.ctc);
        } else {
            g_string_append(text, *value == 't'   ? thread_number(writer, call.thread)
                                  : *value == '1' ? call.first
                                                  : call.second);
        }
    }
}

/* Whether only a trace has a use for it. */
static bool is_detail(enum pomp_event event)
{
    return event == POMP_EVENT_Critical_end || event == POMP_EVENT_Ordered_end || event == POMP_EVENT_Task_create ||
           event == POMP_EVENT_Unset_lock_event || event == POMP_EVENT_Unset_nest_lock_event;
}

void write_call(struct writer *writer, enum pomp_event event, struct call call)
{
    bool is_optional = writer->unit->options->is_for_our_library && is_detail(event);
    if (is_optional && event == POMP_EVENT_Task_create) { /* which also fills the handle */
        write_code(writer, "(__pomp_details() || !__pomp_handles[%d] ? ", call.region);
    } else if (is_optional) {
        write_code(writer, "(__pomp_details() ? ");
    }
    writer->used[event] = true;
    write_code(writer, "__pomp_");
    g_string_append(writer->text, event_table[event].name);
    g_string_append_c(writer->text, '(');
    for (const struct argument *argument = signatures[event_table[event].signature]; argument->type; argument++) {
        append_value(writer, argument->value, call);
        g_string_append(writer->text, argument[1].type ? ", " : "");
    }
    g_string_append(writer->text, is_optional ? ") : (void)0)" : ")");
}

void write_event(struct writer *writer, enum pomp_event event, struct call call)
{
    write_call(writer, event, call);
    g_string_append(writer->text, "; ");
}

/* Each line costs a marker, so short statements share one. */
static void break_long_line(struct writer *writer)
{
    if (writer->in_code && strlen(strrchr(writer->text->str, '\n')) > (size_t)writer->indent + SHORT_LINE) {
        start_code_line(writer);
    }
}

static void write_tally_call(struct writer *writer, const struct node *point, const char *thread, const char *ctc)
{
    writer->needs_tally = true;
    write_code(writer, "__pomp_tally(&__pomp_handles[%d], %s, %d, __pomp_tally_%d, ", point->tally_site,
               thread_number(writer, thread), plan_tallied_event(writer->unit, point), point->tally_site);
    append_c_string(writer->text, ctc);
    write_code(writer, "); ");
}

static void write_tallies(struct writer *writer, enum pomp_event step, struct call call)
{
    for (const struct node *point = call.node->points; point; point = point->next_point) {
        if (plan_tallied_event(writer->unit, point) && step == STEP_START_TALLIES) {
            write_code(writer, "__pomp_tally_%d = %d; ", point->tally_site, TALLY_FRESH);
        } else if (plan_tallied_event(writer->unit, point)) {
            write_code(writer, "if (__pomp_tally_%d <= 0) ", point->tally_site);
            write_tally_call(writer, point, call.thread, "");
        }
    }
}

void write_tally_variables(struct writer *writer, const struct node *node)
{
    for (const struct node *point = node->points; point; point = point->next_point) {
        write_code(writer, "int __pomp_tally_%d __attribute__((__unused__)); ", point->tally_site);
    }
}

void write_steps(struct writer *writer, const struct steps *steps, struct call call)
{
    for (int i = 0; i < steps->count; i++) {
        if (steps->list[i] == STEP_BARRIER) {
            write_pragma(writer, "barrier");
        } else if (steps->list[i] == STEP_LAST_BARRIER) {
            write_code(writer, "if (__pomp_owes_%d) { int __pomp_once; ", call.region);
            write_pragma(writer, "for schedule(static)");
            write_code(writer, "for (__pomp_once = 0; __pomp_once < 1; __pomp_once++) {} } ");
        } else if (steps->list[i] == STEP_OWE_BARRIER) {
            write_code(writer, "__pomp_owes_%d = 1; ", call.team);
        } else if (steps->list[i] == STEP_START_TALLIES || steps->list[i] == STEP_END_TALLIES) {
            write_tallies(writer, steps->list[i], call);
        } else if (steps->list[i] == STEP_TALLY) {
            write_code(writer, "if (__builtin_expect(++__pomp_tally_%1$d > 0, 0)) __pomp_tally_%1$d = ", call.region);
            write_tally_call(writer, call.node, call.thread, call.ctc);
        } else if (steps->list[i] == STEP_MASK) {
            write_pragma(writer, call.mask);
            write_code(writer, "{ ");
        } else if (steps->list[i] == STEP_UNMASK) {
            write_code(writer, "} ");
        } else if (steps->list[i] == STEP_TUNABLE_ENTER) {
            writer->needs_tunable = true;
            write_code(writer, "__pomp_tunable_enter(%s); ", call.tunable);
        } else if (steps->list[i] == STEP_TUNABLE_LEAVE) {
            write_code(writer, "__pomp_tunable_leave(); ");
        } else {
            break_long_line(writer);
            write_event(writer, steps->list[i], call);
        }
    }
}

void write_cleanup(struct writer *writer, enum pomp_event event, int region)
{
    writer->used[event] = writer->used_in_cleanup[event] = true;
    write_code(writer, "int __pomp_guard_%d __attribute__((__unused__, __cleanup__(__pomp_on_leaving_%s))) = %d; ",
               region, event_table[event].name, region);
}

void append_parameters(GString *text, enum pomp_event event, bool types, bool names)
{
    const struct argument *arguments = signatures[event_table[event].signature];
    g_string_append(text, !arguments->type && types ? "(void" : "(");
    for (int i = 0; arguments[i].type; i++) {
        g_string_append_printf(text, "%s%s", i ? ", " : "", types ? arguments[i].type : "");
        if (names) {
            g_string_append_printf(text, types ? " __pomp_%d" : "__pomp_%d", i);
        }
    }
    g_string_append_c(text, ')');
}
