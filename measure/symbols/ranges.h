/* Ranges of addresses that do not overlap, in a GArray, for binary search. */
#ifndef MEASURE_SYMBOLS_RANGES_H
#define MEASURE_SYMBOLS_RANGES_H

#include <elfutils/libdw.h>
#include <glib.h>

struct range {
    Dwarf_Addr start, end;
    union {
        void *die; /* its `addr`, which is a quarter of its size */
        const char *name;
    };
};

GArray *ranges_new(void);
void ranges_add_die(GArray *ranges, Dwarf_Die *die);

/* Of ranges with one start, the one that was added last is found. */
void ranges_sort(GArray *ranges);
const struct range *ranges_find(const GArray *ranges, Dwarf_Addr address);

/* How many ranges start at or before the address. */
guint ranges_count_up_to(const GArray *ranges, Dwarf_Addr address);

#endif
