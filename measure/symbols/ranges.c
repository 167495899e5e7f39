#include "measure/symbols/ranges.h"

#include <dwarf.h>
#include <stdbool.h>

GArray *ranges_new(void)
{
    return g_array_new(false, false, sizeof(struct range));
}

void ranges_add_die(GArray *ranges, Dwarf_Die *die)
{
    /* Most entries have no code, and this tells without reading their attributes. A split unit's are its skeleton's. */
    if (dwarf_tag(die) != DW_TAG_compile_unit && !dwarf_hasattr(die, DW_AT_high_pc) &&
        !dwarf_hasattr(die, DW_AT_ranges)) {
        return;
    }
    struct range range = {.die = die->addr};
    Dwarf_Addr base = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &range.start, &range.end)) > 0;) {
        if (range.start && range.start < range.end) { /* code that the linker dropped starts at 0 */
            g_array_append_val(ranges, range);
        }
    }
}

enum { DIGIT_BITS = 11, DIGIT_VALUES = 1 << DIGIT_BITS };

static void sort_by_digit(const struct range *from, guint count, unsigned shift, struct range *to)
{
    guint places[DIGIT_VALUES + 1] = {0};
    for (guint i = 0; i < count; i++) {
        places[(from[i].start >> shift) % DIGIT_VALUES + 1]++;
    }
    for (int digit = 1; digit < DIGIT_VALUES; digit++) {
        places[digit] += places[digit - 1];
    }
    for (guint i = 0; i < count; i++) {
        to[places[(from[i].start >> shift) % DIGIT_VALUES]++] = from[i];
    }
}

/* A radix sort: to compare the symbols of libc would be an eighth of a run's exit. */
void ranges_sort(GArray *ranges)
{
    struct range *sorted = (struct range *)(void *)ranges->data;
    Dwarf_Addr differing = 0;
    for (guint i = 1; i < ranges->len; i++) {
        differing |= sorted[i].start ^ sorted[0].start;
    }
    g_autofree struct range *between = g_new(struct range, ranges->len);
    for (unsigned shift = 0; shift < 64 && differing >> shift; shift += 2 * DIGIT_BITS) {
        sort_by_digit(sorted, ranges->len, shift, between);
        sort_by_digit(between, ranges->len, shift + DIGIT_BITS, sorted);
    }
}

guint ranges_count_up_to(const GArray *ranges, Dwarf_Addr address)
{
    guint low = 0;
    for (guint high = ranges->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(ranges, struct range, middle).start <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const struct range *ranges_find(const GArray *ranges, Dwarf_Addr address)
{
    guint count = ranges_count_up_to(ranges, address);
    const struct range *last = count ? &g_array_index(ranges, struct range, count - 1) : NULL;
    return last && address < last->end ? last : NULL;
}
