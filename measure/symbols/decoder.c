#include "measure/symbols/decoder.h"

#include <glib.h>
#include <string.h>

enum { LONGEST_FORM = 7, SLOT_BITS = 13, SLOT_COUNT = 1 << SLOT_BITS, MOST_FORMS = SLOT_COUNT / 2 };

/* The bytes of an instruction before its last field. They decide its length, and all else of its effect. */
struct form {
    uint64_t key;
    struct effect effect; /* as if that field were 0 */
    struct last_field field;
};

struct decoder {
    decode_function *decode;
    uint16_t slots[SLOT_COUNT]; /* by hash, the number of a form; a later one displaces an earlier */
    uint16_t form_count;
    struct form forms[MOST_FORMS]; /* the first fits no key */
};

static void forget_forms(struct decoder *decoder)
{
    memset(decoder->slots, 0, sizeof decoder->slots);
    decoder->forms[0].key = 0;
    decoder->form_count = 1;
}

struct decoder *decoder_new(decode_function *decode)
{
    struct decoder *decoder = g_new(struct decoder, 1);
    decoder->decode = decode;
    forget_forms(decoder);
    return decoder;
}

/* A key is a form's bytes behind a 1, which tells how many there are. */
static uint64_t extend_key(uint64_t key, uint8_t byte)
{
    return key << 8 | byte;
}

static uint16_t *slot_of(struct decoder *decoder, uint64_t key)
{
    return &decoder->slots[key * 0x9E3779B97F4A7C15U >> (64 - SLOT_BITS)];
}

static const struct form *recall(struct decoder *decoder, const uint8_t *bytes, size_t size)
{
    uint64_t key = 1;
    for (size_t i = 0; i < MIN(size, LONGEST_FORM); i++) {
        key = extend_key(key, bytes[i]);
        const struct form *form = &decoder->forms[*slot_of(decoder, key)];
        if (form->key == key) {
            return form->effect.length <= size ? form : NULL;
        }
    }
    return NULL;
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
    int length = form.effect.length - form.field.size;
    if (length > LONGEST_FORM) {
        return;
    }
    form.key = 1;
    for (int i = 0; i < length; i++) {
        form.key = extend_key(form.key, bytes[i]);
    }
    add_field(&form.effect, bytes, form.field, -1);
    if (decoder->form_count == MOST_FORMS) {
        forget_forms(decoder);
    }
    *slot_of(decoder, form.key) = decoder->form_count;
    decoder->forms[decoder->form_count++] = form;
}

bool decoder_read(struct decoder *decoder, const uint8_t *bytes, size_t size, struct effect *effect)
{
    const struct form *known = recall(decoder, bytes, size);
    if (known) {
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
