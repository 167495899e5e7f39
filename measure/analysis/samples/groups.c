#include "measure/analysis/findings/thresholds.h"
#include "measure/analysis/samples/samples.h"

#include <string.h>

enum grouping { BY_HOST = 1, BY_FUNCTION = 2, BY_PLACE = 4, BY_CALLEE = 8 };

/* Ties are broken by name, so that a report does not depend on where things lie in memory. */
static int hottest_first(const void *left, const void *right)
{
    const struct hot_line *a = left, *b = right;
    if (a->seconds != b->seconds) {
        return a->seconds < b->seconds ? 1 : -1;
    }
    int order = a->code.place != b->code.place ? strcmp(a->code.place, b->code.place)
                                               : strcmp(a->code.function, b->code.function);
    return order ? order : (a->region ? (int)a->region->index : -1) - (b->region ? (int)b->region->index : -1);
}

static char *key_of(const struct hot_line *line, int grouping)
{
    const struct code_line *code = &line->code;
    return g_strdup_printf(
        "%p %p %p %p %p %p", (void *)line->region, grouping & BY_HOST ? (void *)code->host : NULL,
        grouping & BY_FUNCTION ? (void *)code->function : NULL, grouping & BY_PLACE ? (void *)code->file : NULL,
        grouping & BY_PLACE ? (void *)code->place : NULL, grouping & BY_CALLEE ? (void *)line->callee : NULL);
}

/* From a key to the first line that has it, with the sums of all. */
static GHashTable *sum_up(const GArray *lines, int grouping)
{
    GHashTable *sums = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < lines->len; i++) {
        const struct hot_line *line = &g_array_index(lines, struct hot_line, i);
        g_autofree char *key = key_of(line, grouping);
        struct hot_line *sum = g_hash_table_lookup(sums, key);
        if (sum) {
            sum->count += line->count;
            sum->seconds += line->seconds;
            sum->page_fault_s += line->page_fault_s;
            sum->stream_s += line->stream_s;
            sum->system_call_s += line->system_call_s;
        } else {
            sum = g_new(struct hot_line, 1);
            *sum = *line;
            g_hash_table_insert(sums, g_steal_pointer(&key), sum);
        }
    }
    return sums;
}

static GArray *group(const GArray *lines, int grouping)
{
    g_autoptr(GHashTable) sums = sum_up(lines, grouping);
    g_autoptr(GList) values = g_hash_table_get_values(sums);
    GArray *groups = g_array_new(false, false, sizeof(struct hot_line));
    for (const GList *link = values; link; link = link->next) {
        g_array_append_vals(groups, link->data, 1);
    }
    g_array_sort(groups, hottest_first);
    return groups;
}

static double seconds_in(GHashTable *sums, const struct hot_line *line, int grouping)
{
    g_autofree char *key = key_of(line, grouping);
    return ((const struct hot_line *)g_hash_table_lookup(sums, key))->seconds;
}

/* A group takes the callee of its hottest part, and loses it again unless that has most of the time. */
static GArray *group_with_callees(const GArray *lines, int grouping)
{
    g_autoptr(GArray) parts = group(lines, grouping | BY_CALLEE);
    g_autoptr(GHashTable) part_sums = sum_up(parts, grouping | BY_CALLEE);
    GArray *groups = group(parts, grouping);
    for (guint i = 0; i < groups->len; i++) {
        struct hot_line *line = &g_array_index(groups, struct hot_line, i);
        if (seconds_in(part_sums, line, grouping | BY_CALLEE) < threshold.dominant_callee_share * line->seconds) {
            line->callee = NULL;
        }
    }
    return groups;
}

GArray *hot_lines_by_line(const GArray *lines)
{
    return group_with_callees(lines, BY_FUNCTION | BY_PLACE);
}

GArray *hot_lines_by_function(const GArray *lines)
{
    g_autoptr(GArray) places = group_with_callees(lines, BY_HOST | BY_FUNCTION | BY_PLACE);
    g_autoptr(GHashTable) hosts = sum_up(places, BY_HOST);
    g_autoptr(GHashTable) parts = sum_up(places, BY_HOST | BY_FUNCTION);
    for (guint i = 0; i < places->len; i++) {
        struct hot_line *line = &g_array_index(places, struct hot_line, i);
        if (seconds_in(parts, line, BY_HOST | BY_FUNCTION) <
            threshold.inlined_function_share * seconds_in(hosts, line, BY_HOST)) {
            line->code.function = line->code.host;
        }
    }
    return group(places, BY_FUNCTION);
}
