#include "measure/analysis/samples/stretches.h"

#include "measure/analysis/findings/thresholds.h"

#include <math.h>

static GArray *lines_new(void)
{
    return g_array_new(false, false, sizeof(struct hot_line));
}

static void stretch_free(void *stretch)
{
    g_array_unref(((struct stretch *)stretch)->lines);
    g_free(stretch);
}

struct stretches stretches_new(const struct model *model)
{
    struct stretches stretches = {model->samples,
                                  g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                                  g_ptr_array_new_with_free_func(stretch_free), 0};
    g_autoptr(GArray) lines = samples_hot_lines(model->samples);
    for (guint i = 0; i < lines->len; i++) {
        struct hot_line line = g_array_index(lines, struct hot_line, i);
        if (line.is_serial && !g_hash_table_contains(stretches.lines, line.next_parallel)) {
            g_hash_table_insert(stretches.lines, (void *)line.next_parallel, lines_new());
        }
        if (line.is_serial) {
            line.region = NULL;
            g_array_append_val(g_hash_table_lookup(stretches.lines, line.next_parallel), line);
            stretches.start_up_s += line.code.origin == ORIGIN_START_UP ? line.seconds : 0;
        }
    }
    return stretches;
}

void stretches_clear(struct stretches *stretches)
{
    g_hash_table_unref(stretches->lines);
    g_ptr_array_unref(stretches->all);
}

/* Short phases may also hold a little of some long work that is done once, and needs other advice. */
static bool has_place(const struct stretch *stretch, const char *place)
{
    double seconds = 0;
    for (guint i = 0; i < stretch->lines->len; i++) {
        const struct hot_line *line = &g_array_index(stretch->lines, struct hot_line, i);
        seconds += line->code.place == place ? line->seconds : 0;
    }
    return seconds > (stretch->barriers_s > 0 ? threshold.dominant_serial_share * stretch->sampled_s : 0);
}

/* Without a name it is always a new one. A long function has many parts, so `place`, if given, must be in it too. */
static struct stretch *stretch_of(struct stretches *stretches, enum code_origin origin, const char *name,
                                  const char *place)
{
    for (guint i = 0; name && i < stretches->all->len; i++) {
        struct stretch *known = stretches->all->pdata[i];
        if (known->origin == origin && known->name == name && (!place || has_place(known, place))) {
            return known;
        }
    }
    struct stretch *stretch = g_new(struct stretch, 1);
    *stretch = (struct stretch){.origin = origin, .name = name, .lines = lines_new()};
    g_ptr_array_add(stretches->all, stretch);
    return stretch;
}

static void add_line(struct stretch *stretch, const struct hot_line *line)
{
    g_array_append_vals(stretch->lines, line, 1);
    stretch->sampled_s += line->seconds;
    stretch->sample_count += line->count;
}

/* With its hottest place; all NULL if no function stands out. */
static struct code_line dominant_function(const struct stretch *stretch)
{
    g_autoptr(GArray) functions = hot_lines_by_function(stretch->lines);
    const struct hot_line *hottest = functions->len ? &g_array_index(functions, struct hot_line, 0) : NULL;
    return hottest && (double)stretch->sample_count >= threshold.least_hot_samples &&
                   hottest->seconds >= threshold.dominant_line_share * stretch->sampled_s &&
                   hottest->seconds >= threshold.hot_share * (stretch->seconds - stretch->without_cpu_s)
               ? hottest->code
               : (struct code_line){0};
}

static void merge(struct stretch *sum, const struct stretch *part)
{
    for (guint i = 0; i < part->lines->len; i++) {
        add_line(sum, &g_array_index(part->lines, struct hot_line, i));
    }
    sum->seconds += part->seconds;
    sum->barriers_s += part->barriers_s;
    sum->blocked_s += part->blocked_s;
    sum->without_cpu_s += part->without_cpu_s;
    if (!sum->beside || part->seconds > sum->beside_s) {
        sum->beside = part->beside;
        sum->is_last = part->is_last;
        sum->phases = part->phases;
        sum->beside_s = part->seconds;
    }
}

/* Threads cannot share the giving back of memory to the kernel. If it is repeated, it has a finding of its own. */
static struct hot_line without_releasing(struct hot_line line)
{
    const char *function = line.callee ? line.callee : line.code.function;
    if (line.system_call_s > 0 && library_calls_of(function) & (CALL_ALLOCATOR | CALL_MAPPING)) {
        line.count = (uint64_t)llround((double)line.count * (1 - line.system_call_s / line.seconds));
        line.seconds -= line.system_call_s;
        line.system_call_s = 0;
    }
    return line;
}

void stretches_add(struct stretches *stretches, const struct region *next_parallel, const struct region *beside,
                   double seconds, uint64_t phases, double barriers_s)
{
    const GArray *lines = g_hash_table_lookup(stretches->lines, next_parallel);
    g_autoptr(GArray) own_lines = lines_new();
    struct coverage coverage = samples_coverage(stretches->samples->serial_phases, next_parallel);
    struct stretch own = {.seconds = seconds,
                          .blocked_s = coverage_blocked_s(coverage, stretches->samples->period_s),
                          .lines = own_lines,
                          .beside = beside,
                          .is_last = !next_parallel,
                          .phases = phases,
                          .barriers_s = barriers_s};
    double start_up_s = 0;
    for (guint i = 0; lines && i < lines->len; i++) {
        const struct hot_line *line = &g_array_index(lines, struct hot_line, i);
        enum code_origin origin = line->code.origin;
        if (origin == ORIGIN_USER) {
            struct hot_line rest = without_releasing(*line);
            own.seconds -= line->seconds - rest.seconds;
            if (rest.count) {
                add_line(&own, &rest);
            }
            continue;
        }
        own.seconds -= line->seconds;
        if (origin == ORIGIN_START_UP) {
            start_up_s += line->seconds;
        } else if (!(barriers_s > 0)) {
            struct stretch *foreign = stretch_of(stretches, origin, line->code.module, NULL);
            add_line(foreign, line);
            foreign->seconds += line->seconds;
        }
    }
    /* Start-up also has its share of the waiting for the disk and for a CPU, which goes to no line. */
    double share = start_up_s > 0 ? start_up_s / MAX(start_up_s, coverage.sampled_s - coverage.without_cpu_s) : 0;
    stretches->start_up_s += share * (own.blocked_s + coverage.without_cpu_s);
    own.seconds -= share * (own.blocked_s + coverage.without_cpu_s);
    own.blocked_s *= 1 - share;
    own.without_cpu_s = (1 - share) * coverage.without_cpu_s;
    /* A runtime may wait long for its threads to end. A wait of the program's own would have been seen. */
    if (!next_parallel && stretches->samples->was_watched && !stretches->samples->has_serial_wait) {
        stretches->start_up_s += own.blocked_s;
        own.seconds -= own.blocked_s;
        own.blocked_s = 0;
    }
    /* Beside a library's region, only samples can show that any code of the user's ran. */
    if (beside->library) {
        own.seconds = (double)own.sample_count >= threshold.least_hot_samples ? MIN(own.seconds, own.sampled_s) : 0;
        own.blocked_s = 0;
    }
    struct code_line dominant = dominant_function(&own);
    if (own.seconds > 0 && (dominant.function || !(barriers_s > 0))) {
        merge(stretch_of(stretches, ORIGIN_USER, dominant.function, dominant.place), &own);
    }
}
