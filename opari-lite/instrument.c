#include "opari-lite/instrument.h"

#include "opari-lite/c/c.h"
#include "opari-lite/fortran/fortran.h"
#include "opari-lite/source/unit.h"

struct instrument_options instrument_defaults(const char *file_name)
{
    return (struct instrument_options){
        .levels = levels_default(), .file_name = file_name, .preprocessed = true, .openmp = true, .optimized = true};
}

enum instrument_result instrument(const char *text, size_t length, const struct instrument_options *options,
                                  GString *output, GString *diagnostics)
{
    return instrument_into(text, length, options, string_sink(output), diagnostics);
}

enum instrument_result instrument_into(const char *text, size_t length, const struct instrument_options *options,
                                       struct text_sink output, GString *diagnostics)
{
    struct unit unit;
    unit_init(&unit, text, length, options, diagnostics);
    enum instrument_result result = INSTRUMENT_REFUSED;
    if (options->language == LANGUAGE_FORTRAN) {
        result = fortran_instrument(&unit);
    } else {
        result = c_instrument(&unit);
    }
    if (result == INSTRUMENT_CHANGED) {
        edits_stream(unit.edits, text, length, output);
    }
    unit_clear(&unit);
    return result;
}
