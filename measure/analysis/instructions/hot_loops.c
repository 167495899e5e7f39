#include "measure/analysis/instructions/hot_loops.h"

#include "measure/analysis/findings/findings.h"
#include "measure/analysis/findings/wording.h"
#include "measure/analysis/machine/counter_rates.h"

#include <math.h>

enum { LOOPS_IN_TEXT = 5 };

/* From the best to the worst. */
enum order { ORDER_NONE, ORDER_SEQUENTIAL, ORDER_UNKNOWN, ORDER_INDIRECT, ORDER_STRIDED };

static const char *const order_names[] = {"", "in order", "unknown stride", "indirect", "strided"};

static const char *const remark_flags[COMPILER_COUNT] = {
    [COMPILER_UNKNOWN] = "-fopt-info-vec-missed (GCC) or -Rpass-analysis=loop-vectorize (Clang)",
    [COMPILER_GCC] = "-O3 -fopt-info-vec-missed",
    [COMPILER_LLVM] = "-Rpass-analysis=loop-vectorize",
    [COMPILER_INTEL] = "-qopt-report=3",
    [COMPILER_NVIDIA] = "-Minfo=vect"};

struct hot_loop {
    const struct region *region;
    const char *text;
    struct code_line line;
    enum compiler compiler;
    double seconds, region_s; /* sampled */
    uint64_t samples, footprint, stride;
    uint64_t instructions, loads, stores, divides, lanes;
    bool is_floating;
    bool overfills_set; /* of the cache, in passes too short for a finding */
    enum order order;
};

GArray *hot_loops_new(void)
{
    return g_array_new(false, false, sizeof(struct hot_loop));
}

static enum order order_of(const struct stream *stream)
{
    const struct walk *walk = &stream->walk;
    switch (walk->kind) {
    case WALK_NONE:
        return ORDER_NONE;
    case WALK_UNKNOWN:
        return ORDER_UNKNOWN;
    case WALK_STEADY:
        return walk->used_share <= threshold.wasteful_use_share ? ORDER_STRIDED : ORDER_SEQUENTIAL;
    case WALK_ROWS:
        return stream->row_bytes >= CACHE_LINE ? ORDER_STRIDED : ORDER_INDIRECT;
    default:
        return ORDER_INDIRECT;
    }
}

/* Its width is the commonest among its floating-point instructions, or without any, among its vector instructions. */
static void count_instructions(struct hot_loop *row, const struct sampled_loop *loop)
{
    unsigned by_lanes[2][UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < loop->code->count; i++) {
        const struct effect *effect = &loop->code->steps[i].effect;
        const struct stream *stream = &loop->streams[i];
        row->loads += (effect->traits & EFFECT_LOADS) != 0;
        row->stores += (effect->traits & EFFECT_STORES) != 0;
        row->divides += (effect->traits & EFFECT_DIVIDES) != 0;
        row->is_floating |= (effect->traits & EFFECT_FLOATING) != 0;
        by_lanes[(effect->traits & EFFECT_FLOATING) != 0][effect->lanes] += effect->lanes > 0;
        row->order = MAX(row->order, order_of(stream));
        row->stride = MAX(row->stride, order_of(stream) == ORDER_STRIDED ? stream_stride(stream) : 0);
    }
    row->instructions = loop->code->count;
    row->lanes = 1;
    for (unsigned lanes = 2; lanes <= UINT8_MAX; lanes++) {
        const unsigned *counts = by_lanes[row->is_floating];
        row->lanes = counts[lanes] > counts[row->lanes] ? lanes : row->lanes;
    }
}

static const struct code_line *hottest_line(const struct observations *observations, const struct sampled_loop *loop)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    const struct code_line *hottest = NULL;
    guint most = 0;
    for (guint i = 0; i < loop->samples->len; i++) {
        const struct code_line *line =
            observation_line(observations, g_array_index(loop->samples, struct loop_sample, i).observation, 0);
        guint count = line ? GPOINTER_TO_UINT(g_hash_table_lookup(counts, line->place)) + 1 : 0;
        g_hash_table_insert(counts, line ? (void *)line->place : NULL, GUINT_TO_POINTER(count));
        hottest = count > most ? line : hottest;
        most = MAX(most, count);
    }
    return hottest;
}

static struct hot_loop *row_for(GArray *rows, const struct observations *observations, const struct sampled_loop *loop)
{
    for (guint i = 0; i < rows->len; i++) {
        struct hot_loop *row = &g_array_index(rows, struct hot_loop, i);
        if (row->region == loop->region && row->text == loop->text) {
            return row;
        }
    }
    const struct code_line *line = hottest_line(observations, loop);
    if (!line) {
        return NULL;
    }
    struct hot_loop row = {loop->region, loop->text, *line, .compiler = loop->code->compiler};
    count_instructions(&row, loop);
    g_array_append_val(rows, row);
    return &g_array_index(rows, struct hot_loop, rows->len - 1);
}

/* With the constructs inside it, as its counters are. */
static double seconds_within(const struct observations *observations, const struct region *region)
{
    double seconds = 0;
    for (guint i = 0; i < observations->list->len; i++) {
        const struct observation *observation = &g_array_index(observations->list, struct observation, i);
        const struct path *path = observation->path;
        while (path && path->region != region) {
            path = path->parent;
        }
        seconds += path ? observation->seconds : 0;
    }
    return seconds;
}

/* As a tile does in an array whose rows are a power of two long. What that costs differs too much between processors
 * for a finding. */
static bool overfills_cache_set(const struct hot_loop *row, const struct sampled_loop *loop)
{
    return row->stride && row->stride % PAGE_BYTES == 0 && loop->iterations > MOST_CACHE_WAYS &&
           loop->iterations < threshold.least_crossing_iterations;
}

void hot_loops_add(GArray *rows, const struct observations *observations, const GPtrArray *loops)
{
    for (guint i = 0; i < loops->len; i++) {
        const struct sampled_loop *loop = loops->pdata[i];
        struct hot_loop *row = loop->streams ? row_for(rows, observations, loop) : NULL;
        if (row) {
            row->seconds += loop->seconds;
            row->region_s += seconds_within(observations, loop->region);
            row->samples += loop->samples->len;
            row->overfills_set |= overfills_cache_set(row, loop);
            row->footprint = MAX(row->footprint, loop->footprint);
        }
    }
}

static int by_time(const void *left, const void *right)
{
    const struct hot_loop *a = left, *b = right;
    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

void hot_loops_settle(GArray *rows, struct model *model)
{
    g_array_sort(rows, by_time);
    for (guint i = 0; i < rows->len; i++) {
        const struct hot_loop *row = &g_array_index(rows, struct hot_loop, i);
        if (row->region && !row->region->hot_lanes) {
            model->regions[row->region->index]->hot_lanes = (uint32_t)row->lanes;
        }
    }
}

static bool is_scalar_floating(const struct hot_loop *row)
{
    return row->is_floating && row->lanes == 1;
}

/* Counters are read at constructs, so they describe a loop only if that is most of one. */
static double rate_of(const struct model *model, const struct hot_loop *row, const char *key)
{
    bool fills_region = row->region && row->seconds >= threshold.counted_loop_share * row->region_s;
    return fills_region ? counter_rate_of_region(model, row->region, key) : NAN;
}

static void add_row(struct model *model, struct table *table, const struct hot_loop *row)
{
    struct words where = say_in_tables(row->region);
    struct words width = row->lanes > 1 ? say("vector of %u", (unsigned)row->lanes) : say("%s", "scalar");
    struct words arithmetic = say("%s%s", width.text, row->is_floating ? "" : ", integer");
    struct words vector = row->lanes > 1 ? say("%u wide", (unsigned)row->lanes) : say("%s", "no");
    struct words access =
        row->stride ? say("stride %s", say_bytes(row->stride).text) : say("%s", order_names[row->order]);
    struct words footprint = row->footprint ? say_bytes(row->footprint) : say("%s", "");
    table_add_row(model, table,
                  (union value[]){{.text = where.text},
                                  {.text = row->line.function},
                                  {.text = row->line.place},
                                  {.number = row->seconds},
                                  {.text = arithmetic.text},
                                  {.text = vector.text},
                                  {.count = row->lanes},
                                  {.count = row->instructions},
                                  {.count = row->divides},
                                  {.count = row->loads},
                                  {.count = row->stores},
                                  {.text = access.text},
                                  {.text = order_names[row->order]},
                                  {.count = row->stride},
                                  {.text = footprint.text},
                                  {.number = row->footprint ? (double)row->footprint : NAN},
                                  {.number = rate_of(model, row, "ipc")},
                                  {.number = rate_of(model, row, "l3_miss_ratio")},
                                  {.text = is_scalar_floating(row) ? remark_flags[row->compiler] : ""},
                                  {.count = row->samples},
                                  {.text = row->line.file},
                                  {.count = row->line.line}});
}

void hot_loops_report(const GArray *rows, struct model *model, double sampled_s)
{
    const struct hot_loop *all = (const void *)rows->data, *scalar = NULL;
    uint32_t shown = 0;
    bool has_ipc = false, has_misses = false;
    for (; shown < MIN(rows->len, LOOPS_IN_TEXT) && all[shown].seconds >= threshold.notable_share * sampled_s;
         shown++) {
        scalar = !scalar && is_scalar_floating(&all[shown]) ? &all[shown] : scalar;
        if (all[shown].overfills_set) {
            model_note(model,
                       "The hot loop at %s takes steps that are a multiple of 4 kB, so its data compete for a few "
                       "places in the cache. That can make it several times slower: try padding that dimension of the "
                       "array by 64 bytes.",
                       all[shown].line.place);
        }
        has_ipc |= !isnan(rate_of(model, &all[shown], "ipc"));
        has_misses |= !isnan(rate_of(model, &all[shown], "l3_miss_ratio"));
    }
    const struct column columns[] = {
        {"region", NULL, COLUMN_TEXT},
        {"function", NULL, COLUMN_TEXT},
        {"place", "Line", COLUMN_TEXT},
        {"time_s", "Time", COLUMN_SECONDS},
        {"arithmetic", NULL, COLUMN_TEXT},
        {NULL, "Vector", COLUMN_TEXT},
        {"lanes", NULL, COLUMN_COUNT},
        {"instructions", NULL, COLUMN_COUNT},
        {"divides", "Divides", COLUMN_COUNT},
        {"loads", "Loads", COLUMN_COUNT},
        {"stores", NULL, COLUMN_COUNT},
        {NULL, "Access", COLUMN_TEXT},
        {"access", NULL, COLUMN_TEXT},
        {"stride_bytes", NULL, COLUMN_BYTES},
        {NULL, "Footprint", COLUMN_TEXT},
        {"footprint_bytes", NULL, COLUMN_NUMBER},
        {"ipc", has_ipc ? "IPC" : NULL, COLUMN_NUMBER},
        {"l3_miss_ratio", has_misses ? "L3 misses" : NULL, COLUMN_SHARE},
        {"remarks_flag", NULL, COLUMN_TEXT},
        {"samples", NULL, COLUMN_COUNT},
        {"file", NULL, COLUMN_TEXT},
        {"line", NULL, COLUMN_COUNT},
    };
    g_autofree char *note = g_strconcat(
        "Counts are for one iteration of the machine's loop, which may be several of yours.",
        scalar ? say(" To learn why a loop is not vectorised, compile it with %s.", remark_flags[scalar->compiler]).text
               : NULL,
        NULL);
    struct table *table = table_add(model, &(struct table){"hot_loops", "Hot loops", SECTION_SOURCE, note,
                                                           .text_rows = shown, TABLE_COLUMNS(columns)});
    for (guint i = 0; i < rows->len; i++) {
        add_row(model, table, &all[i]);
    }
}
