/* A libFuzzer target: any bytes are a list of functions or are refused, and a list selects the same with CRLF. */
#include "measure/sources/functions/planner/list.h"

#include <stdlib.h>
#include <string.h>

static char *functions[][3] = {{"main"}, {"init_grid"}, {"put", "put(char*, int)"}, {"V<int>::operator[]"}, {"\xFF"}};

static enum probe_action *select_by(const char *text, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) list = list_parse(text, size, "input", &error);
    if (!list == !error) {
        abort();
    }
    g_autoptr(GPtrArray) spellings = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        g_ptr_array_add(spellings, functions[i]);
    }
    return list ? list_select(list, spellings) : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) saved = g_string_new("\xEF\xBB\xBF");
    for (size_t i = 0; i < size; i++) {
        g_string_append(saved, data[i] == '\n' ? " \r" : "");
        g_string_append_c(saved, (char)data[i]);
    }
    g_autofree enum probe_action *plain = select_by((const char *)data, size);
    g_autofree enum probe_action *same = select_by(saved->str, saved->len);
    if (!plain != !same || (plain && memcmp(plain, same, G_N_ELEMENTS(functions) * sizeof *plain) != 0)) {
        abort();
    }
    return 0;
}
