/* For other processors, and for a build without Zydis. */
#include "measure/platform/effects.h"

const struct calling_convention calling_convention = {0};

bool effect_decode(const uint8_t *bytes, size_t size, struct effect *effect, struct last_field *field)
{
    (void)bytes, (void)size, (void)effect, (void)field;
    return false;
}

bool effect_decode_outline(const uint8_t *bytes, size_t size, struct effect *effect, struct last_field *field)
{
    return effect_decode(bytes, size, effect, field);
}
