#include "measure/analysis/samples/samples.h"

#include "measure/analysis/findings/thresholds.h"
#include "measure/platform/hash.h"

#include <string.h>

/* Equal lines have equal keys. Each comes first in a struct keyed_line. */
struct line_key {
    const struct region *region, *next_parallel;
    const struct code_line *code, *caller;
    const char *callee;
    uintptr_t is_serial;
};

struct keyed_line {
    struct line_key key;
    struct hot_line line;
};

static guint hash_key(const void *key)
{
    return (guint)hash_bytes(key, sizeof(struct line_key));
}

static gboolean equal_keys(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct line_key)) == 0;
}

const struct region *samples_region_of(const struct path *path)
{
    while (path->region && (path->region->kind == KIND_FUNCTION || path->region->kind == KIND_BLAS)) {
        path = path->parent;
    }
    return path->region;
}

static void add_coverage(GHashTable *table, const struct region *region, struct coverage more)
{
    struct coverage *sum = g_hash_table_lookup(table, region);
    if (!sum) {
        sum = g_new0(struct coverage, 1);
        g_hash_table_insert(table, (void *)region, sum);
    }
    sum->elapsed_s += more.elapsed_s;
    sum->sampled_s += more.sampled_s;
    sum->without_cpu_s += more.without_cpu_s;
    sum->count += more.count;
    sum->has_gaps |= more.has_gaps;
}

struct coverage samples_coverage(GHashTable *table, const struct region *region)
{
    const struct coverage *sum = g_hash_table_lookup(table, region);
    return sum ? *sum : (struct coverage){0};
}

static void read_elapsed(struct samples *samples, const struct loaded_process *process)
{
    const struct stored_process *stored = process->stored;
    bool has_gaps = coverage_has_gaps(stored, true);
    for (uint32_t i = 0; i < stored->node_count; i++) {
        const struct stored_node *node = &stored->nodes[i];
        const struct path *path = process->paths[i];
        add_coverage(samples->regions, samples_region_of(path),
                     (struct coverage){.elapsed_s = node->self_s + node->wait_s + node->fork_s});
        if (node->serial_s > 0 && path->region) {
            add_coverage(samples->serial_phases, path->region,
                         (struct coverage){node->serial_s, .has_gaps = has_gaps || node->thread != 0});
        }
    }
    add_coverage(samples->serial_phases, NULL, (struct coverage){stored->serial_tail_s, .has_gaps = has_gaps});
}

static const struct region *next_parallel_of(const struct loaded_process *process, const struct stored_sample *sample)
{
    return sample->next_region == STORED_NONE ? NULL : process->regions[sample->next_region];
}

static void add_sample(struct samples *samples, const struct loaded_process *process,
                       const struct stored_sample *sample, struct attribution attribution)
{
    /* A finding on serial code leaves BLAS calls out. */
    bool is_serial = sample->is_serial && process->stored->nodes[sample->node].kind != KIND_BLAS;
    struct line_key key = {samples_region_of(process->paths[sample->node]),
                           next_parallel_of(process, sample),
                           attribution.line,
                           is_serial ? attribution.caller : NULL,
                           attribution.callee,
                           is_serial};
    struct keyed_line *sum = g_hash_table_lookup(samples->lines, &key);
    if (!sum) {
        sum = g_new(struct keyed_line, 1);
        *sum = (struct keyed_line){
            key, {key.region, key.next_parallel, is_serial, *key.code, .callee = key.callee, .caller = key.caller}};
        g_hash_table_add(samples->lines, sum);
    }
    sum->line.count += sample->count;
    sum->line.seconds += sample->seconds;
    sum->line.stream_s += (attribution.calls | library_calls_of(key.callee)) & CALL_STREAM ? sample->seconds : 0;
    sum->line.page_fault_s += sample->kind == SAMPLE_PAGE_FAULT ? sample->seconds : 0;
    sum->line.system_call_s += sample->kind == SAMPLE_SYSTEM_CALL ? sample->seconds : 0;
}

/* An MPI call spins while it waits, as the OpenMP runtime does. */
static bool is_work(const struct stored_process *stored, const struct stored_sample *sample)
{
    return sample->kind != SAMPLE_WAITING && sample->kind != SAMPLE_WITHOUT_CPU &&
           stored->nodes[sample->node].kind != KIND_MPI;
}

struct attribution *samples_read(struct samples *samples, struct model *model, const struct loaded_process *process)
{
    const struct stored_samples *sampled = &process->stored->sampled;
    if (!samples->index) {
        samples->index = code_index_of(model);
        samples->lines = g_hash_table_new_full(hash_key, equal_keys, g_free, NULL);
        samples->regions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        samples->serial_phases = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    }
    samples->period_s = MAX(samples->period_s, coverage_period_s(process->stored));
    read_elapsed(samples, process);
    struct attribution *attributions = g_new(struct attribution, sampled->sample_count + sampled->watch.block_count);
    for (uint32_t i = 0; i < sampled->sample_count; i++) {
        const struct stored_sample *sample = &sampled->samples[i];
        attributions[i] = is_work(process->stored, sample) ? code_index_attribute(samples->index, sample->frame)
                                                           : (struct attribution){.owner = OWNER_RUNTIME};
        if (sample->is_serial) {
            add_coverage(samples->serial_phases, next_parallel_of(process, sample),
                         (struct coverage){.sampled_s = sample->seconds,
                                           .count = sample->count,
                                           .without_cpu_s = sample->kind == SAMPLE_WITHOUT_CPU ? sample->seconds : 0});
        }
        if (attributions[i].line) {
            add_sample(samples, process, sample, attributions[i]);
        }
    }
    for (uint32_t i = 0; i < sampled->watch.block_count; i++) {
        const struct stored_frame *frame = sampled->watch.blocks[i].frame;
        attributions[sampled->sample_count + i] =
            frame ? code_index_attribute(samples->index, frame) : (struct attribution){.owner = OWNER_LIBRARY};
        samples->has_serial_wait |= !process->paths[sampled->watch.blocks[i].node]->team &&
                                    (frame ? attributions[sampled->sample_count + i].owner != OWNER_RUNTIME
                                           : sampled->watch.totals.refused_stacks > 0);
    }
    samples->was_watched |= (double)sampled->watch.totals.looks >= threshold.least_blocking_samples;
    return attributions;
}

GArray *samples_hot_lines(const struct samples *samples)
{
    GArray *lines = g_array_new(false, false, sizeof(struct hot_line));
    g_autoptr(GList) sums = samples->lines ? g_hash_table_get_keys(samples->lines) : NULL;
    for (const GList *link = sums; link; link = link->next) {
        g_array_append_val(lines, ((const struct keyed_line *)link->data)->line);
    }
    return lines;
}

void samples_clear(struct samples *samples)
{
    g_clear_pointer(&samples->lines, g_hash_table_unref);
    g_clear_pointer(&samples->regions, g_hash_table_unref);
    g_clear_pointer(&samples->serial_phases, g_hash_table_unref);
}
