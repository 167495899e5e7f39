#include "opari-lite/fortran/fortran.h"

#include "opari-lite/fortran/emit.h"
#include "opari-lite/fortran/includes.h"
#include "opari-lite/fortran/sites.h"

static void rewrite(struct program *program)
{
    controls_rewrite(program);
    calls_rewrite(program);
    regions_rewrite(program);
    for (guint i = 0; i < program->scopes->len; i++) {
        sites_place_declarations(program, program->scopes->pdata[i]);
    }
    writer_finish(program);
}

static enum instrument_result instrument_expanded(struct unit *unit)
{
    struct program program;
    program_init(&program, unit);
    bool scanned = program_scan(&program);
    if (scanned && !program.already_instrumented) {
        rewrite(&program);
    }
    program_clear(&program);
    return !scanned ? INSTRUMENT_REFUSED : edits_empty(unit->edits) ? INSTRUMENT_UNCHANGED : INSTRUMENT_CHANGED;
}

enum instrument_result fortran_instrument(struct unit *unit)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool revealed;
    if (!includes_expand(unit, text, &revealed)) {
        return INSTRUMENT_REFUSED;
    }
    struct unit expanded;
    unit_init(&expanded, text->str, text->len, unit->options, unit->diagnostics);
    enum instrument_result result = instrument_expanded(&expanded);
    result = result == INSTRUMENT_UNCHANGED && revealed ? INSTRUMENT_CHANGED : result;
    if (result == INSTRUMENT_CHANGED) {
        g_autoptr(GString) output = g_string_new(NULL);
        edits_apply(expanded.edits, text->str, text->len, output);
        edits_replace(unit->edits, 0, unit->length, output->str);
    }
    unit_clear(&expanded);
    return result;
}
