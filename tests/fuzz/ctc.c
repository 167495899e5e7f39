/* A libFuzzer target: any text can be searched as a CTC string, stored as a value in one, and read as levels. */
#include "pomp/ctc.h"
#include "pomp/levels.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size), small[8], error[64];
    ctc_get(text, "file", small, size % (sizeof small + 1));
    ctc_number(text, "slines");

    const struct ctc_field fields[] = {{"name", text}, {"slines", "7"}};
    size_t length = ctc_format(NULL, 0, fields, 2);
    char *ctc = malloc(length + 1), *back = malloc(size + 1);
    ctc_format(ctc, length + 1, fields, 2);
    if (!ctc_get(ctc, "name", back, size + 1) || strcmp(back, text) != 0 || ctc_number(ctc, "slines") != 7) {
        abort();
    }

    size_t used = strlen(text) + (strlen(text) < size);
    char *rest = strndup((const char *)data + used, size - used);
    struct pomp_levels levels = levels_default();
    levels_parse(&levels, rest, error, sizeof error);
    free(rest);
    free(back);
    free(ctc);
    free(text);
    return 0;
}
