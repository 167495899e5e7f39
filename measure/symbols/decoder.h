/* Gives the effects of instructions, and remembers their forms. Compiled code repeats a few thousand forms with other
 * displacements and targets, and to recall one is much faster than to decode it. For one thread at a time. */
#ifndef MEASURE_SYMBOLS_DECODER_H
#define MEASURE_SYMBOLS_DECODER_H

#include "measure/platform/effects.h"

struct decoder;

typedef bool decode_function(const uint8_t *bytes, size_t size, struct effect *effect, struct last_field *field);

/* For effect_decode or effect_decode_outline. Release it by g_free. */
struct decoder *decoder_new(decode_function *decode);

/* Gives what its function would. */
bool decoder_read(struct decoder *decoder, const uint8_t *bytes, size_t size, struct effect *effect);

#endif
