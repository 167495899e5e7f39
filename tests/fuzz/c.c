/* A libFuzzer target: any text is instrumented or refused, as C and as C++. Its length chooses the options. */
#include "opari-lite/instrument.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) input = g_string_new_len((const char *)data, (gssize)size);
    struct instrument_options options = instrument_defaults("input");
    options.language = size & 1 ? LANGUAGE_C : LANGUAGE_CXX;
    options.compiler = size & 2 ? COMPILER_CLANG : COMPILER_GCC;
    options.preprocessed = size & 4;
    options.levels = size & 8 ? levels_highest() : options.levels;

    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) diagnostics = g_string_new(NULL);
    enum instrument_result result = instrument(input->str, size, &options, output, diagnostics);
    if ((result == INSTRUMENT_CHANGED) != (output->len > 0) || (result == INSTRUMENT_REFUSED && !diagnostics->len)) {
        abort();
    }
    return 0;
}
