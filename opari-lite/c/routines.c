#include "opari-lite/c/emitters.h"

/* The routine is still called from the user's line. Its argument is evaluated once and converted as before, and all
 * is one expression, so that temporaries in the argument live through the call. */
static void write_with_argument(struct writer *writer, const struct site *site, struct call call)
{
    const struct routine *routine = site->routine;
    g_autofree char *argument = g_strdup_printf("pomp_argument_%d", call.region);
    g_autofree char *result = g_strdup_printf("pomp_result_%d", call.region);
    bool has_result = strcmp(routine->result_type, "void") != 0;
    const char *lock_type = strstr(routine->name, "_nest_") ? "omp_nest_lock_t *" : "omp_lock_t *";
    const char *type = g_str_has_suffix(routine->name, "_lock") ? lock_type : routine->argument_type;
    call.first = argument;
    call.second = result;
    write_code(writer, "__extension__ ({ %s %s = 0; ", type, argument);
    if (has_result) {
        write_code(writer, "%s %s = 0; ", routine->result_type, result);
    }
    write_code(writer, "%s = (", argument);
    writer_replace(writer, site->start, site->head_end);

    writer_begin(writer, site->start);
    writer->at_line_start = false;
    write_code(writer, ", ");
    if (routine->before) {
        write_call(writer, routine->before, call);
        write_code(writer, ", ");
    }
    write_code(writer, "%s%s%s%s(%s)", has_result ? result : "", has_result ? " = " : "",
               writer->unit->text[site->start] == ':' ? "::" : "", routine->name, argument);
    if (routine->after) {
        write_code(writer, ", ");
        write_call(writer, routine->after, call);
    }
    write_code(writer, "; %s%s})", has_result ? result : "", has_result ? "; " : "");
}

void emit_routine_call(struct writer *writer, const struct site *site)
{
    const struct routine *routine = site->routine;
    struct context context = {
        .kind = routine_kind(routine), .extent = site_extent(writer->unit, site), .name = routine->name};
    g_autofree char *ctc = context_string(writer->unit, &context);
    struct call call = {.region = writer->regions++, .ctc = ctc};
    writer_begin(writer, site->start);
    if (routine->argument_type) {
        write_with_argument(writer, site, call);
    } else {
        write_code(writer, "(");
        write_call(writer, routine->before, call);
        write_code(writer, ",");
        writer_replace(writer, site->start, site->start);
        writer_begin(writer, site->end);
        write_code(writer, ")");
    }
    writer_close(writer, site->end);
}
