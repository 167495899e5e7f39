#include "measure/symbols/needed_names.h"

#include "measure/platform/user_modules.h"
#include "measure/symbols/divergence.h"
#include "measure/symbols/loop.h"
#include "measure/symbols/operations.h"
#include "measure/symbols/region_address.h"

struct collector {
    const struct stored_process *process;
    struct resolver *resolver;
    struct address_table *table;
    uint32_t *region_lines; /* 0 where unknown */
};

static struct code_address address_of(const struct stored_frame *frame)
{
    return (struct code_address){frame->module->path, frame->module->build, frame->offset, KIND_UNKNOWN};
}

static bool is_users(const struct stored_frame *frame)
{
    return frame && frame->module && is_user_library(frame->module->path);
}

/* To unpack the debug information of libc takes longer than many runs, and reports name the user's lines. */
static enum lookup_depth depth_for(const struct stored_frame *frame)
{
    return is_users(frame) ? WITH_LINES : SYMBOL_ONLY;
}

static const struct address_entry *collect(const struct collector *collector, struct code_address address,
                                           enum lookup_depth depth)
{
    const struct address_entry *entry = address_table_find(collector->table, address);
    return entry ? entry : resolver_look_up(collector->resolver, address, depth, collector->table);
}

static void collect_regions(const struct collector *collector)
{
    for (uint32_t i = 0; i < collector->process->region_count; i++) {
        const char *ctc = collector->process->regions[i];
        struct region_address region;
        const struct address_entry *entry =
            region_address_read(&region, ctc) ? collect(collector, region.address, WITH_LINES) : NULL;
        collector->region_lines[i] =
            (uint32_t)(entry && entry->frame_count ? entry->frames[0].line : ctc_number(ctc, CTC_START_LINES));
    }
}

static void collect_frames(const struct collector *collector)
{
    const struct stored_samples *sampled = &collector->process->sampled;
    for (const struct stored_frame *frame = sampled->frames; frame < sampled->frames + sampled->frame_count; frame++) {
        if (frame->module) {
            collect(collector, address_of(frame), depth_for(frame));
        }
    }
}

static const char *collect_fact(const struct collector *collector, const struct stored_frame *frame,
                                enum code_fact fact)
{
    const struct address_entry *entry = address_table_find(collector->table, address_of(frame));
    return entry ? resolver_add_fact(collector->resolver, entry, fact, collector->table) : NULL;
}

static void collect_loop(const struct collector *collector, const struct stored_frame *frame)
{
    const char *loop = is_users(frame) ? collect_fact(collector, frame, CODE_LOOP) : NULL;
    struct code_address atomic = address_of(frame);
    atomic.offset = loop ? loop_next_atomic(loop) : 0;
    if (atomic.offset) {
        collect(collector, atomic, WITH_LINES);
    }
}

/* The table has one copy of each name. */
static const void *function_of(const struct collector *collector, const struct stored_frame *frame)
{
    const struct address_entry *entry =
        is_users(frame) ? address_table_find(collector->table, address_of(frame)) : NULL;
    return entry ? entry->symbol : NULL;
}

static const void *loop_of(const struct collector *collector, const struct stored_frame *frame)
{
    return resolver_find_loop(collector->resolver, address_of(frame));
}

/* Keeps the frames whose group, if they have one, has enough of them for a loop to be examined. */
static void keep_hot_groups(const struct collector *collector, GPtrArray *frames,
                            const void *(*group_of)(const struct collector *, const struct stored_frame *))
{
    g_autofree const void **groups = g_new(const void *, frames->len);
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < frames->len; i++) {
        groups[i] = group_of(collector, frames->pdata[i]);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, groups[i]));
        g_hash_table_insert(counts, (void *)groups[i], GUINT_TO_POINTER(count + 1));
    }
    for (guint i = frames->len; i-- > 0;) {
        if (!groups[i] || GPOINTER_TO_UINT(g_hash_table_lookup(counts, groups[i])) < FEWEST_SNAPSHOTS_OF_LOOP) {
            g_ptr_array_remove_index_fast(frames, i);
        }
    }
}

/* Functions are counted first, since that takes no decoding. */
static void collect_hot_loops(const struct collector *collector)
{
    const struct stored_samples *sampled = &collector->process->sampled;
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    for (uint32_t i = 0; i < sampled->snapshot_count; i++) {
        g_ptr_array_add(frames, (void *)sampled->snapshots[i].frame);
    }
    keep_hot_groups(collector, frames, function_of);
    keep_hot_groups(collector, frames, loop_of);
    for (guint i = 0; i < frames->len; i++) {
        collect_loop(collector, frames->pdata[i]);
    }
}

/* Teams are told apart by their lines, since a report takes the copies of a construct, as in a template, for one. NULL
 * where a snapshot cannot show repeated work. */
static void *team_of(const struct collector *collector, const struct stored_snapshot *snapshot)
{
    uint32_t node = divergence_team_of(collector->process, snapshot->node);
    uint32_t region = node == STORED_NONE ? STORED_NONE : collector->process->nodes[node].region;
    return region == STORED_NONE || !is_users(divergence_first_frame(snapshot->frame))
               ? NULL
               : GSIZE_TO_POINTER(collector->region_lines[region] + (gsize)1);
}

/* Work is repeated only if two threads of a team were seen at it. The first of the user's frames at which threads
 * differ settles that they do. */
static void collect_divergence(const struct collector *collector)
{
    const struct stored_process *process = collector->process;
    const struct stored_snapshot *first = process->sampled.snapshots, *end = first + process->sampled.snapshot_count;
    g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL), teams_of_two = g_hash_table_new(NULL, NULL);
    for (const struct stored_snapshot *each = first; each < end; each++) {
        void *team = team_of(collector, each), *thread = GUINT_TO_POINTER(process->nodes[each->node].thread), *other;
        if (team && g_hash_table_lookup_extended(threads, team, NULL, &other) && other != thread) {
            g_hash_table_add(teams_of_two, team);
        }
        g_hash_table_insert(threads, team, thread);
    }
    for (const struct stored_snapshot *each = first; each < end; each++) {
        const struct stored_frame *frame =
            g_hash_table_contains(teams_of_two, team_of(collector, each)) ? divergence_first_frame(each->frame) : NULL;
        while (is_users(frame) && divergence_follows_caller(collect_fact(collector, frame, CODE_DIVERGENCE))) {
            frame = frame->caller;
        }
    }
}

/* A finding names the line of an access or a multiplication near the sample, and the variable that was stored to.
 * What a division of denormals costs depends on whether it is in a loop. */
static void collect_operations(const struct collector *collector, const struct stored_snapshot *snapshot)
{
    const struct stored_frame *frame = snapshot->frame;
    const struct sampled_registers *registers = &snapshot->state.registers;
    struct code_address address = address_of(frame);
    const char *operations = collect_fact(collector, frame, CODE_OPERATIONS);
    struct nearby_code code;
    operations_parse(operations ? operations : "", &code);
    for (const struct operation *each = code.operations; each < code.operations + code.count; each++) {
        if ((each->kind == OPERATION_LOAD && each->position != -1) ||
            (is_arithmetic(each->kind) && !(each->float_registers & registers->denormal[each->format]))) {
            continue;
        }
        if (each->kind == OPERATION_DIVIDE) {
            collect_loop(collector, frame);
        }
        address.offset = frame->offset + (uint64_t)each->distance;
        collect(collector, address, depth_for(frame));
        address.offset = operation_address(each, registers) - (registers->instruction - frame->offset);
        if (resolver_has_symbol(collector->resolver, address)) {
            collect(collector, address, SYMBOL_ONLY);
        }
    }
}

struct address_table *needed_names_of(const struct stored_process *process, struct resolver *resolver)
{
    g_autofree uint32_t *region_lines = g_new(uint32_t, process->region_count);
    const struct collector collector = {process, resolver, address_table_new(), region_lines};
    collect_regions(&collector);
    collect_frames(&collector);
    collect_hot_loops(&collector);
    collect_divergence(&collector);
    /* Last, since functions that have been decoded by now need not be searched for their instructions. */
    for (uint32_t i = 0; i < process->sampled.snapshot_count; i++) {
        collect_operations(&collector, &process->sampled.snapshots[i]);
    }
    return collector.table;
}
