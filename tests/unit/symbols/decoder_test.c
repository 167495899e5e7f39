#include "measure/symbols/binary.h"
#include "measure/symbols/ranges.h"
#include "tests/unit/unit.h"

#include <string.h>

static bool are_equal(const struct effect *a, const struct effect *b)
{
    return a->reads == b->reads && a->writes == b->writes && a->target == b->target && a->has_target == b->has_target &&
           a->length == b->length && a->flow == b->flow && a->lanes == b->lanes && a->traits == b->traits &&
           a->operation == b->operation && a->result == b->result && a->left == b->left && a->right == b->right &&
           a->base == b->base && a->index == b->index && a->scale == b->scale && a->size == b->size &&
           a->displacement == b->displacement && a->constant == b->constant;
}

static bool is_read_as_decoded(struct decoder *decoder, decode_function *decode, const uint8_t *bytes, size_t size)
{
    struct effect decoded, read;
    struct last_field field;
    bool is_valid = decode(bytes, size, &decoded, &field);
    return decoder_read(decoder, bytes, size, &read) == is_valid && (!is_valid || are_equal(&read, &decoded));
}

static bool has_right_outline(const uint8_t *bytes, size_t size)
{
    struct effect full, outline;
    struct last_field field;
    return !effect_decode(bytes, size, &full, &field) ||
           (effect_decode_outline(bytes, size, &outline, &field) && outline.length == full.length &&
            outline.has_target == full.has_target && outline.target == full.target);
}

/* The decoders remember the forms of all tests. */
static bool is_read_right(const uint8_t *bytes, size_t size)
{
    static struct decoder *full, *outline;
    full = full ? full : decoder_new(effect_decode);
    outline = outline ? outline : decoder_new(effect_decode_outline);
    return is_read_as_decoded(full, effect_decode, bytes, size) &&
           is_read_as_decoded(outline, effect_decode_outline, bytes, size) && has_right_outline(bytes, size);
}

TEST(compiled_code_is_read_as_it_is_decoded_from_every_byte_on)
{
    struct binary *binary = binary_open("/proc/self/exe", "/proc/self/exe", "", SYMBOL_ONLY);
    size_t differences = 0;
    for (guint i = 0; i < binary->symbols->len; i++) {
        const struct range *symbol = &g_array_index(binary->symbols, struct range, i);
        const uint8_t *bytes = binary_code(binary, symbol->start, symbol->end);
        for (size_t at = 0, size = symbol->end - symbol->start; bytes && at < size; at++) {
            differences += !is_read_right(bytes + at, size - at);
        }
    }
    CU_ASSERT_EQUAL(differences, 0);
    binary_free(binary);
}

/* The starts are those of x86-64's segments, short addresses, vector encodings and long jumps. Each form is met again
 * with other numbers at its end, and cut short. */
TEST(a_form_is_recalled_with_any_number_at_its_end)
{
    static const char *const starts[] = {"",     "\x48",     "\x64\x48",     "\x65",     "\x67", "\x66\x0f",
                                         "\x0f", "\x0f\x0f", "\x62\xf1\xfd", "\xc4\xe3", "\xc5", "\xf0\x48"};
    static const uint8_t numbers[] = {0, 1, 0x28, 0x7f, 0x80, 0xff};
    uint64_t seed = 1;
    size_t differences = 0;
    for (size_t round = 0; round < 30000; round++) {
        uint8_t bytes[16];
        const char *start = starts[round % G_N_ELEMENTS(starts)];
        for (size_t i = 0; i < sizeof bytes; i++) {
            bytes[i] = i < strlen(start) ? (uint8_t)start[i] : (uint8_t)unit_random(&seed, 256);
        }
        for (size_t from = 10; from-- > strlen(start) + 1;) {
            for (size_t i = from; i < sizeof bytes; i++) {
                bytes[i] = unit_random(&seed, 2) ? 0 : numbers[unit_random(&seed, sizeof numbers)];
            }
            differences += !is_read_right(bytes, sizeof bytes);
            differences += !is_read_right(bytes, from);
        }
    }
    CU_ASSERT_EQUAL(differences, 0);
}

TEST(the_canary_and_a_threads_variable_are_not_mistaken_for_each_other)
{
    CU_ASSERT(is_read_right((const uint8_t *)"\x64\x48\x8b\x04\x25\x28\0\0\0", 9));
    CU_ASSERT(is_read_right((const uint8_t *)"\x64\x48\x8b\x04\x25\xf8\xff\xff\xff", 9));
}
