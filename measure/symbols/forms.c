#include "measure/symbols/forms.h"

#include <glib.h>
#include <string.h>

enum { LONGEST_FORM = 7 };

void forms_forget(struct forms *forms)
{
    memset(forms->slots, 0, sizeof forms->slots);
    forms->keys[NO_FORM] = 0;
    forms->count = NO_FORM + 1;
}

/* A key is a form's bytes behind a 1, which tells how many there are. */
static uint64_t extend_key(uint64_t key, uint8_t byte)
{
    return key << 8 | byte;
}

static size_t slot_of(uint64_t key)
{
    return key * 0x9E3779B97F4A7C15U / (UINT64_MAX / (2 * MOST_FORMS) + 1);
}

unsigned forms_find(const struct forms *forms, const uint8_t *bytes, size_t size)
{
    uint64_t key = 1;
    for (size_t i = 0; i < MIN(size, LONGEST_FORM); i++) {
        key = extend_key(key, bytes[i]);
        unsigned form = forms->slots[slot_of(key)];
        if (forms->keys[form] == key) {
            return form;
        }
    }
    return NO_FORM;
}

unsigned forms_add(struct forms *forms, const uint8_t *bytes, size_t length)
{
    if (length > LONGEST_FORM) {
        return NO_FORM;
    }
    uint64_t key = 1;
    for (size_t i = 0; i < length; i++) {
        key = extend_key(key, bytes[i]);
    }
    if (forms->count == MOST_FORMS) {
        forms_forget(forms);
    }
    forms->slots[slot_of(key)] = forms->count;
    forms->keys[forms->count] = key;
    return forms->count++;
}
