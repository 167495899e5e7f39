/* Numbers the forms of instructions: their first bytes, as many as decide all that a user wants to remember. The user
 * keeps that in an array of MOST_FORMS. An older form may be forgotten at any time. For one thread at a time. */
#ifndef MEASURE_SYMBOLS_FORMS_H
#define MEASURE_SYMBOLS_FORMS_H

#include <stddef.h>
#include <stdint.h>

enum { NO_FORM = 0, MOST_FORMS = 1 << 12 };

struct forms {
    uint16_t slots[2 * MOST_FORMS]; /* by hash; a later form displaces an earlier */
    uint16_t count;
    uint64_t keys[MOST_FORMS];
};

/* Also prepares a new one. */
void forms_forget(struct forms *forms);

/* The form that these bytes start with, or NO_FORM. No form may be the start of another. */
unsigned forms_find(const struct forms *forms, const uint8_t *bytes, size_t size);

/* NO_FORM if it is too long. */
unsigned forms_add(struct forms *forms, const uint8_t *bytes, size_t length);

#endif
