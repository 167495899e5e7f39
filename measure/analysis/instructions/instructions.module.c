/* Finds the causes that a sample's instructions and registers show, and describes the hot loops. */
#include "measure/analysis/findings/wording.h"
#include "measure/analysis/instructions/causes.h"
#include "measure/analysis/instructions/hot_loops.h"
#include "measure/analysis/model/module.h"
#include "measure/analysis/openmp/atomics.h"

struct state {
    struct code_index *index;
    GPtrArray *causes;
    GArray *hot_loops;
    double sampled_s, unchecked_s;
};

static double running_seconds(const struct stored_samples *sampled)
{
    double seconds = 0;
    for (uint32_t i = 0; i < sampled->sample_count; i++) {
        seconds += sampled->samples[i].kind == SAMPLE_RUNNING ? sampled->samples[i].seconds : 0;
    }
    return seconds;
}

static void read_process(void *data, struct model *model, const struct loaded_process *process)
{
    struct state *state = data;
    if (!state->index) {
        state->index = code_index_of(model);
        state->causes = causes_new();
        state->hot_loops = hot_loops_new();
    }
    struct observations observations = observations_read(model, state->index, process);
    g_autoptr(GPtrArray) loops = sampled_loops_read(&observations);
    hot_loops_add(state->hot_loops, &observations, loops);
    /* A sample goes to the first of these that explains it. */
    replication_charge(state->causes, &observations);
    spinning_charge(state->causes, &observations);
    sharing_charge(state->causes, &observations);
    interleaving_charge(state->causes, &observations);
    atomic_updates_charge(state->causes, &observations);
    memory_access_charge(state->causes, &observations, loops);
    denormals_charge(state->causes, &observations);
    for (guint i = 0; i < state->causes->len; i++) {
        cause_end_process(state->causes->pdata[i], process);
    }
    double running_s = running_seconds(&process->stored->sampled);
    state->sampled_s += running_s;
    state->unchecked_s += process->stored->sampled.snapshot_count ? observations.undecoded_s : running_s;
    observations_clear(&observations);
}

static void describe(void *data, struct model *model)
{
    struct state *state = data;
    if (state->hot_loops) {
        hot_loops_settle(state->hot_loops, model);
    }
}

static void pass_to_atomics(const struct cause *cause, struct atomic_samples *atomics)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, cause->lines);
    for (void *line, *seconds; g_hash_table_iter_next(&each, &line, &seconds);) {
        const struct region *atomic =
            ((const struct code_line *)line)->line ? cause_atomic_construct(cause, line) : NULL;
        if (atomic) {
            atomics[atomic->index].seconds += *(double *)seconds;
            atomics[atomic->index].called_at = cause_caller(cause);
        }
    }
}

/* An atomic construct that was counted has a finding of its own. */
static void report(const struct cause *cause, struct model *model, struct table *cache_lines,
                   struct atomic_samples *atomics)
{
    if ((double)cause->samples < threshold.least_cause_samples) {
        return;
    }
    if (cause->problem == PROBLEM_DENORMALS) {
        cause_report(cause, model, denormals_describe);
    } else if (cause->problem == PROBLEM_REPLICATION) {
        cause_report(cause, model, replication_describe);
    } else if (cause->problem == PROBLEM_COLUMN_WALK || cause->problem == PROBLEM_SPARSE_FIELDS) {
        cause_report(cause, model, memory_access_describe);
    } else if (cause_atomic_construct(cause, cause_hottest_line(cause))) {
        pass_to_atomics(cause, atomics);
    } else if (cause->problem != PROBLEM_FREQUENT_ATOMIC && sharing_is_fault(cause, model)) {
        cache_lines_add(cache_lines, cause, cause_report(cause, model, sharing_describe));
    } else if (cause->problem == PROBLEM_FREQUENT_ATOMIC && cause_accumulates(cause, model)) {
        cause_report(cause, model, atomic_updates_describe);
    }
}

static void detect(void *data, struct model *model)
{
    struct state *state = data;
    struct table *cache_lines = cache_lines_table(model);
    g_autofree struct atomic_samples *atomics = g_new0(struct atomic_samples, model->region_count);
    if (state->causes) {
        causes_merge(state->causes);
    }
    for (guint i = 0; state->causes && i < state->causes->len; i++) {
        report(state->causes->pdata[i], model, cache_lines, atomics);
    }
    detect_atomics(model, atomics);
    if (state->unchecked_s > MAX(threshold.notable_share * state->sampled_s, threshold.least_unchecked_s)) {
        model_note(model,
                   "%s of the sampled time was not checked for false sharing, contended words, denormals, bad strides "
                   "or repeated work. That "
                   "needs an x86-64 processor, a profiler that was built with Zydis, and a program with its symbols.",
                   say_share(state->unchecked_s / state->sampled_s).text);
    } else if (state->sampled_s - state->unchecked_s > threshold.least_unchecked_s) {
        model_checked(model, "shared cache lines, denormals");
    }
    g_clear_pointer(&state->causes, g_ptr_array_unref);
}

static void explain(void *data, struct model *model)
{
    struct state *state = data;
    g_autoptr(GArray) hot_loops = state->hot_loops ? state->hot_loops : hot_loops_new();
    hot_loops_report(hot_loops, model, state->sampled_s);
}

const struct analysis_module instructions_module = {
    .state_size = sizeof(struct state),
    .read = read_process,
    .phases = {[PHASE_DESCRIBE] = describe, [PHASE_DETECT] = detect, [PHASE_EXPLAIN] = explain}};
