#include "pomp/ctc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct output {
    char *buffer;
    size_t size, length;
};

static void put(struct output *out, const char *text, size_t length)
{
    if (out->length + 1 < out->size) {
        size_t room = out->size - out->length - 1;
        memcpy(out->buffer + out->length, text, length < room ? length : room);
    }
    out->length += length;
}

static void terminate(struct output *out)
{
    if (out->size) {
        out->buffer[out->length < out->size ? out->length : out->size - 1] = '\0';
    }
}

static void put_fields(struct output *out, const struct ctc_field *fields, size_t count)
{
    put(out, "*", 1);
    for (const struct ctc_field *field = fields; field < fields + count; field++) {
        if (!field->value) {
            continue;
        }
        put(out, field->key, strlen(field->key));
        put(out, "=", 1);
        for (const char *c = field->value; *c;) {
            size_t plain = strcspn(c, "*%");
            put(out, plain ? c : *c == '*' ? "%2A" : "%25", plain ? plain : 3);
            c += plain ? plain : 1;
        }
        put(out, "*", 1);
    }
    put(out, "*", 1);
}

size_t ctc_format(char *buffer, size_t size, const struct ctc_field *fields, size_t count)
{
    struct output measured = {0}, out = {buffer, size, 0};
    char digits[24];
    put_fields(&measured, fields, count);
    put(&out, digits, (size_t)snprintf(digits, sizeof digits, "%zu", measured.length));
    put_fields(&out, fields, count);
    terminate(&out);
    return out.length;
}

/* The leading number is skipped because the published dialects disagree on what it counts. */
static const char *find_value(const char *ctc, const char *key)
{
    size_t length = strlen(key);
    for (const char *star = strchr(ctc, '*'); star && star[1] != '*'; star = strchr(star + 1, '*')) {
        if (strncasecmp(star + 1, key, length) == 0 && star[1 + length] == '=') {
            return star + length + 2;
        }
    }
    return NULL;
}

bool ctc_get(const char *ctc, const char *key, char *value, size_t size)
{
    struct output out = {value, size, 0};
    const char *found = find_value(ctc, key);
    for (const char *c = found; c && *c && *c != '*';) {
        const char *plain = strncmp(c, "%2A", 3) == 0 ? "*" : strncmp(c, "%25", 3) == 0 ? "%" : NULL;
        put(&out, plain ? plain : c, 1);
        c += plain ? 3 : 1;
    }
    terminate(&out);
    return found != NULL;
}

long long ctc_number(const char *ctc, const char *key)
{
    const char *found = find_value(ctc, key);
    return found ? strtoll(found, NULL, strncasecmp(found, "0x", 2) == 0 ? 16 : 10) : 0;
}
