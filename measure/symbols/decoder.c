#include "measure/symbols/decoder.h"

#include "measure/symbols/forms.h"

#include <glib.h>
#include <string.h>

/* The bytes of an instruction before its last field decide its length, and all else of its effect. */
struct form {
    struct effect effect; /* as if that field were 0 */
    struct last_field field;
};

struct decoder {
    decode_function *decode;
    struct forms forms;
    struct form known[MOST_FORMS];
};

struct decoder *decoder_new(decode_function *decode)
{
    struct decoder *decoder = g_new(struct decoder, 1);
    decoder->decode = decode;
    forms_forget(&decoder->forms);
    return decoder;
}

static void add_field(struct effect *effect, const uint8_t *bytes, struct last_field field, int sign)
{
    const uint8_t *start = bytes + effect->length - field.size;
    int32_t value = field.size == sizeof(int8_t) ? (int8_t)*start : 0;
    if (field.size == sizeof value) {
        memcpy(&value, start, sizeof value);
    }
    int64_t change = (int64_t)sign * value * field.scale;
    if (effect->has_target) {
        effect->target = (int32_t)(effect->target + change);
        effect->constant += change;
    } else {
        effect->displacement += change;
    }
}

static void remember(struct decoder *decoder, const uint8_t *bytes, struct form form)
{
    if (form.field.scale && form.field.size != sizeof(int8_t) && form.field.size != sizeof(int32_t)) {
        form.field.size = 0;
    }
    add_field(&form.effect, bytes, form.field, -1);
    decoder->known[forms_add(&decoder->forms, bytes, form.effect.length - form.field.size)] = form;
}

bool decoder_read(struct decoder *decoder, const uint8_t *bytes, size_t size, struct effect *effect)
{
    unsigned form = forms_find(&decoder->forms, bytes, size);
    const struct form *known = &decoder->known[form];
    if (form != NO_FORM && known->effect.length <= size) {
        *effect = known->effect;
        add_field(effect, bytes, known->field, 1);
        return true;
    }
    struct last_field field;
    if (!decoder->decode(bytes, size, effect, &field)) {
        return false;
    }
    remember(decoder, bytes, (struct form){.effect = *effect, .field = field});
    return true;
}
