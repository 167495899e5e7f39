/* Finds work that every thread of a team does alike, since nothing that tells the threads apart leads to it. */
#include "measure/analysis/instructions/causes.h"
#include "measure/platform/user_modules.h"
#include "measure/symbols/divergence.h"
#include "measure/symbols/symbols.h"

/* Of one parallel region on one call path. */
struct team {
    GHashTable *threads, *repeating_threads;
    const struct observation *first_repeated;
    bool has_second_thread; /* that repeated anything */
    double seconds, repeated_s;
};

static void team_free(void *data)
{
    struct team *team = data;
    g_hash_table_unref(team->threads);
    g_hash_table_unref(team->repeating_threads);
    g_free(team);
}

static bool is_in(const struct stored_frame *frame, bool (*has_module)(const char *))
{
    return frame && frame->module && has_module(frame->module->path);
}

static bool is_in_task(const struct path *path)
{
    while (path != path->team && path_kind(path) != KIND_TASK) {
        path = path->parent;
    }
    return path != path->team;
}

/* With more than one, the code that creates a task may be another task, which not every thread runs. */
static unsigned task_constructs_of(const struct observations *observations, const struct path *team)
{
    g_autoptr(GHashTable) regions = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < observations->process->stored->node_count; i++) {
        const struct path *path = observations->process->paths[i];
        if (path->team == team && path_kind(path) == KIND_TASK) {
            g_hash_table_add(regions, (void *)path->region);
        }
    }
    return g_hash_table_size(regions);
}

/* Every frame up to the region's body must be alike. */
static bool is_repeated(const struct observations *observations, const struct observation *observation)
{
    const struct stored_frame *frame = divergence_first_frame(observation->snapshot->frame);
    const char *answer = NULL;
    for (; is_in(frame, is_user_library) && (!answer || divergence_follows_caller(answer)); frame = frame->caller) {
        answer = symbols_find_fact(model_symbols(observations->model), frame->module->path, frame->module->build,
                                   frame->offset, CODE_DIVERGENCE);
        answer = answer ? answer : MAY_DIVERGE;
    }
    if (is_in_task(observation->path)) {
        return g_strcmp0(answer, ALIKE_IN_TASK) == 0 && task_constructs_of(observations, observation->path->team) == 1;
    }
    return g_strcmp0(answer, ALIKE_IN_TEAM) == 0 ||
           (g_strcmp0(answer, ALIKE_AFTER_JUMP) == 0 && is_in(frame, module_is_runtime));
}

enum stores { STORES_UNKNOWN, STORES_PRIVATE, STORES_COMMON };

/* Threads that take turns, as under a lock, have no samples at the same moment. */
static bool runs_at_once(const struct sampled_loop *loop)
{
    const struct loop_sample *samples = (const void *)loop->samples->data;
    guint pairs = 0;
    for (guint i = 1; i < loop->samples->len; i++) {
        const struct observation *a = samples[i - 1].observation, *b = samples[i].observation;
        pairs += a->thread != b->thread &&
                 (double)(b->snapshot->state.wall_ns - a->snapshot->state.wall_ns) * 1e-9 < threshold.same_moment_s;
    }
    return 4 * pairs >= loop->samples->len;
}

/* A loop that fills each thread's own array is work that no other thread could do for it. One in which all threads fill
 * the same array is repeated, whatever its bounds were computed from, unless a branch or a mask can skip the store. */
static enum stores stores_of(const struct sampled_loop *loop)
{
    size_t branches = 0;
    bool has_common = false;
    for (size_t i = 0; loop->streams && i < loop->code->count; i++) {
        const struct effect *effect = &loop->code->steps[i].effect;
        const struct stream *stream = &loop->streams[i];
        branches += effect->flow == FLOW_BRANCH || effect->traits & (EFFECT_SYNCHRONISES | EFFECT_MASKED);
        if (effect->traits & EFFECT_STORES && stream->is_private) {
            return STORES_PRIVATE;
        }
        has_common |= effect->traits & EFFECT_STORES && stream->is_common && stream->walk.used_share == 1 &&
                      stream_stride(stream) <= CACHE_LINE;
    }
    return has_common && branches == 1 && runs_at_once(loop) ? STORES_COMMON : STORES_UNKNOWN;
}

static enum stores stores_known_of(GHashTable *known, const struct sampled_loop *loop)
{
    bool is_new = !g_hash_table_contains(known, loop);
    enum stores *stores = entry_in(known, loop, sizeof *stores);
    *stores = is_new ? stores_of(loop) : *stores;
    return *stores;
}

/* The line of the region's body that a sample came from. */
static const void *place_in_body(const struct observations *observations, const struct observation *observation)
{
    const struct stored_frame *frame = observation->snapshot->frame;
    while (frame->caller && !is_in(frame->caller, module_is_runtime)) {
        frame = frame->caller;
    }
    const struct code_line *line = code_index_attribute(observations->index, frame).line;
    return line ? line->place : NULL;
}

/* Keeps those at whose place another thread was seen too. */
static void drop_lonely(const struct observations *observations, GPtrArray *repeated)
{
    g_autoptr(GHashTable) first_at = g_hash_table_new(NULL, NULL), common = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < repeated->len; i++) {
        struct observation *observation = repeated->pdata[i];
        void *place = (void *)place_in_body(observations, observation);
        const struct observation *first = g_hash_table_lookup(first_at, place);
        if (!first) {
            g_hash_table_insert(first_at, place, observation);
        } else if (first->thread != observation->thread) {
            g_hash_table_add(common, place);
        }
    }
    for (guint i = repeated->len; i-- > 0;) {
        if (!g_hash_table_contains(common, place_in_body(observations, repeated->pdata[i]))) {
            g_ptr_array_remove_index_fast(repeated, i);
        }
    }
}

static struct team *team_of(GHashTable *teams, const struct observation *observation)
{
    struct team *team = g_hash_table_lookup(teams, observation->path->team);
    if (!team) {
        team = g_new(struct team, 1);
        *team = (struct team){g_hash_table_new(NULL, NULL), .repeating_threads = g_hash_table_new(NULL, NULL)};
        g_hash_table_insert(teams, observation->path->team, team);
    }
    return team;
}

/* A run does not save what its threads did alike there, and a report must not depend on whether the binary is left. */
static void drop_teams_of_one(GHashTable *teams, GPtrArray *repeated)
{
    for (guint i = repeated->len; i-- > 0;) {
        if (!team_of(teams, repeated->pdata[i])->has_second_thread) {
            g_ptr_array_remove_index_fast(repeated, i);
        }
    }
}

void replication_charge(GPtrArray *causes, const struct observations *observations)
{
    g_autoptr(GHashTable) teams = g_hash_table_new_full(NULL, NULL, NULL, team_free);
    g_autoptr(GHashTable) stores = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) repeated = g_ptr_array_new();
    for (guint i = 0; i < observations->list->len; i++) {
        struct observation *observation = &g_array_index(observations->list, struct observation, i);
        if (!observation->path->team ||
            divergence_team_of(observations->process->stored, observation->snapshot->node) == STORED_NONE) {
            continue;
        }
        struct team *team = team_of(teams, observation);
        g_hash_table_add(team->threads, GUINT_TO_POINTER(observation->thread));
        team->seconds += observation->seconds;
        enum stores kind = observation->loop ? stores_known_of(stores, observation->loop) : STORES_UNKNOWN;
        if (kind == STORES_COMMON || (kind == STORES_UNKNOWN && is_repeated(observations, observation))) {
            g_ptr_array_add(repeated, observation);
            team->first_repeated = team->first_repeated ? team->first_repeated : observation;
            team->has_second_thread |= team->first_repeated->thread != observation->thread;
        }
    }
    drop_teams_of_one(teams, repeated);
    drop_lonely(observations, repeated);
    for (guint i = 0; i < repeated->len; i++) {
        const struct observation *observation = repeated->pdata[i];
        struct team *team = team_of(teams, observation);
        g_hash_table_add(team->repeating_threads, GUINT_TO_POINTER(observation->thread));
        team->repeated_s += observation->seconds;
    }
    for (guint i = 0; i < repeated->len; i++) {
        struct observation *observation = repeated->pdata[i];
        const struct team *team = team_of(teams, observation);
        double threads = g_hash_table_size(team->repeating_threads);
        const struct code_line *line = observation_line(observations, observation, 0);
        if (line && threads > 1 && threads >= threshold.full_team_share * g_hash_table_size(team->threads) &&
            team->repeated_s >= threshold.least_repeated_share * team->seconds) {
            struct cause *cause = causes_find(causes, PROBLEM_REPLICATION, observation->path->team->region, NULL);
            cause->is_in_tasks = is_in_task(observation->path);
            cause_charge(cause, observation, line, 1 - 1 / threads);
        }
    }
}

void replication_describe(const struct cause *cause, struct finding *finding)
{
    const struct code_line *line = cause_hottest_line(cause);
    finding->file = NULL;
    finding->line = 0;
    finding_text(finding, "function", line->function);
    finding_text(finding, "place", line->place);
    finding_evidence(finding, "Each of its threads does the same work, most of it at {place} in {function}. No "
                              "worksharing construct divides that work, and nor does the thread's number.");
    if (cause->is_in_tasks) {
        finding_advice(finding, "Every thread creates all the tasks. Put omp single around the code that creates them, "
                                "and compare the results afterwards.");
        return;
    }
    finding_advice(finding, "Share out the outermost loop whose iterations are independent: put omp for, or omp do in "
                            "Fortran, before it. What the iterations add up then needs a reduction clause, and the "
                            "arrays that they fill must be shared. Compare the results afterwards.");
}
