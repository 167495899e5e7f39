/* A libFuzzer target: any text is instrumented or refused as Fortran. Its length chooses the options. */
#include "opari-lite/instrument.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const int line_lengths[] = {0, -1, 132, 20};
    g_autofree char *text = g_strndup("", size);
    memcpy(text, data, size);
    struct instrument_options options = instrument_defaults("input");
    options.language = LANGUAGE_FORTRAN;
    options.fixed_form = size & 1;
    options.compiler = size & 2 ? COMPILER_CLANG : COMPILER_GCC;
    options.preprocessed = options.fortran95 = options.backslash = size & 4;
    options.levels = size & 8 ? levels_highest() : options.levels;
    options.line_length = line_lengths[size >> 4 & 3];

    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) diagnostics = g_string_new(NULL);
    enum instrument_result result = instrument(text, size, &options, output, diagnostics);
    if (result == INSTRUMENT_CHANGED ? !output->len
                                     : output->len || (result == INSTRUMENT_REFUSED && !diagnostics->len)) {
        abort();
    }
    return 0;
}
