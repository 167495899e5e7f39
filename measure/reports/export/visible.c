#include "measure/reports/export/visible.h"

#include <glib.h>
#include <stdbool.h>

enum { FIRST_PICTURE = 0x2400, DELETE = 0x7F, DELETE_PICTURE = 0x2421, REPLACEMENT = 0xFFFD };

static gunichar visible_character(gunichar character)
{
    if (character < ' ') {
        return FIRST_PICTURE + character;
    }
    if (character <= DELETE) {
        return character == DELETE ? DELETE_PICTURE : character;
    }
    GUnicodeType type = g_unichar_type(character);
    bool breaks_line = type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
    return type == G_UNICODE_CONTROL || breaks_line || character == 0xFFFE || character == 0xFFFF ? REPLACEMENT
                                                                                                  : character;
}

char *visible_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    GString *visible = g_string_new("");
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        g_string_append_unichar(visible, visible_character(g_utf8_get_char(at)));
    }
    return g_string_free(visible, false);
}
