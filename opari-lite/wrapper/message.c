#include "opari-lite/wrapper/message.h"

#include <stdio.h>

static void say(const char *severity, const char *format, va_list list)
{
    g_autofree char *text = g_strdup_vprintf(format, list);
    fprintf(stderr, "%s: %s: %s\n", g_get_prgname(), severity, text);
}

void wrapper_warning(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    say("warning", format, list);
    va_end(list);
}

bool wrapper_error(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    say("error", format, list);
    va_end(list);
    return false;
}
