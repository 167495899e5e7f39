#include "measure/analysis/samples/samples.h"

#include <string.h>

enum grouping { BY_HOST = 1, BY_FUNCTION = 2, BY_PLACE = 4 };

/* Ties are broken by name, so that a report does not depend on where things lie in memory. */
static int hottest_first(const void *left, const void *right)
{
    const struct hot_spot *a = left, *b = right;
    if (a->seconds != b->seconds) {
        return a->seconds < b->seconds ? 1 : -1;
    }
    int order = a->place != b->place ? strcmp(a->place, b->place) : strcmp(a->function, b->function);
    return order ? order : (a->region ? (int)a->region->index : -1) - (b->region ? (int)b->region->index : -1);
}

static char *key_of(const struct hot_spot *spot, int grouping)
{
    return g_strdup_printf("%p %p %p %p %p", (void *)spot->region, grouping & BY_HOST ? (void *)spot->host : NULL,
                           grouping & BY_FUNCTION ? (void *)spot->function : NULL,
                           grouping & BY_PLACE ? (void *)spot->file : NULL,
                           grouping & BY_PLACE ? (void *)spot->place : NULL);
}

/* From a key to the first spot that has it, with the sums of all. */
static GHashTable *sum_up(const GArray *spots, int grouping)
{
    GHashTable *sums = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < spots->len; i++) {
        const struct hot_spot *spot = &g_array_index(spots, struct hot_spot, i);
        g_autofree char *key = key_of(spot, grouping);
        struct hot_spot *sum = g_hash_table_lookup(sums, key);
        if (sum) {
            sum->count += spot->count;
            sum->seconds += spot->seconds;
        } else {
            g_hash_table_insert(sums, g_steal_pointer(&key), g_memdup2(spot, sizeof *spot));
        }
    }
    return sums;
}

static GArray *group(const GArray *spots, int grouping)
{
    g_autoptr(GHashTable) sums = sum_up(spots, grouping);
    g_autoptr(GList) values = g_hash_table_get_values(sums);
    GArray *groups = g_array_new(false, false, sizeof(struct hot_spot));
    for (const GList *link = values; link; link = link->next) {
        g_array_append_vals(groups, link->data, 1);
    }
    g_array_sort(groups, hottest_first);
    return groups;
}

static double seconds_in(GHashTable *sums, const struct hot_spot *spot, int grouping)
{
    g_autofree char *key = key_of(spot, grouping);
    return ((const struct hot_spot *)g_hash_table_lookup(sums, key))->seconds;
}

GArray *hot_spots_by_line(const GArray *spots)
{
    return group(spots, BY_FUNCTION | BY_PLACE);
}

GArray *hot_spots_by_function(const GArray *spots)
{
    g_autoptr(GArray) lines = group(spots, BY_HOST | BY_FUNCTION | BY_PLACE);
    g_autoptr(GHashTable) hosts = sum_up(lines, BY_HOST);
    g_autoptr(GHashTable) parts = sum_up(lines, BY_HOST | BY_FUNCTION);
    for (guint i = 0; i < lines->len; i++) {
        struct hot_spot *line = &g_array_index(lines, struct hot_spot, i);
        if (3 * seconds_in(parts, line, BY_HOST | BY_FUNCTION) < seconds_in(hosts, line, BY_HOST)) {
            line->function = line->host;
        }
    }
    return group(lines, BY_FUNCTION);
}
