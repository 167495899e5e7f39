#include "measure/analysis/tuning/loop_clauses.h"

#include "measure/analysis/findings/wording.h"
#include "measure/analysis/openmp/loop_safety.h"
#include "measure/analysis/openmp/loop_work.h"
#include "measure/analysis/openmp/schedule.h"
#include "measure/analysis/openmp/source.h"
#include "measure/analysis/openmp/thread_number.h"
#include "measure/analysis/repairs/repair.h"
#include "pomp/ctc.h"
#include "pomp/tunable/tunable.h"

#include <math.h>

/* Chunks for each thread: few enough to keep data together, and enough to even out almost anything. */
enum { FEW_CHUNKS = 32, MANY_CHUNKS = 256 };
enum { MOST_NOTES = 3 };

/* Or a parallel region that holds loops, which can only be run on one thread. */
struct loop {
    const struct region *region;
    double wall_s, wait_s; /* on the wall clock */
    double work_s, threads, passes, trips;
};

static long id_of(const struct region *region)
{
    return (long)ctc_number(region->ctc, CTC_TUNABLE);
}

static struct loop measure_team(const struct model *model, const struct region *region)
{
    struct loop team = {.region = region, .threads = 1};
    for (const struct path *top = region->paths; top; top = top->next_of_region) {
        team.wall_s += top->teams.span_s / model->rank_count;
        team.passes += (double)top->teams.instances;
        team.threads = fmax(team.threads, top->teams.size);
        for (const struct path *path = top; path; path = path_next_below(path, top)) {
            team.work_s += path_work_s(path);
        }
    }
    return team;
}

/* A loop without a barrier of its own makes its team wait at the join. */
static struct loop measure_loop(const struct model *model, const struct region *region)
{
    if (region->kind == KIND_PARALLEL) {
        return measure_team(model, region);
    }
    struct loop loop = {.region = region, .threads = 1};
    for (const struct path *path = region->paths; path; path = path->next_of_region) {
        const struct path *team = path->team;
        double join_s =
            team && (region->nowait || region->combined) ? path_wall_s(model, team, team->totals.wait_s) : 0;
        double threads = team ? team->teams.size : 1;
        loop.wall_s += team && region->combined ? team->teams.span_s / model->rank_count
                                                : path_wall_s(model, path, path->totals.inclusive_s) + join_s;
        loop.wait_s += path_wall_s(model, path, path->totals.wait_s) + join_s;
        loop.work_s += path->totals.inclusive_s - path->totals.wait_s;
        loop.passes += (double)path->totals.visits / threads;
        loop.threads = fmax(loop.threads, threads);
    }
    loop.trips = loop_trip_count(region) * loop.passes;
    return loop;
}

struct listing {
    GPtrArray *candidates;
    const struct loop *loop;
    unsigned number;
};

static bool is_same_clause(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " \t"), b += strspn(b, " \t");
        if (!*a || g_ascii_tolower(*a) != g_ascii_tolower(*b)) {
            return !*a && !*b;
        }
    }
}

static void add_clause(const struct listing *listing, enum tunable_way way, long chunk, const char *clause)
{
    const struct region *region = listing->loop->region;
    if (is_same_clause(clause, say("schedule(%s)", *region->schedule ? region->schedule : "static").text)) {
        return;
    }
    for (guint i = listing->candidates->len; i-- > 0;) {
        const struct change *earlier = listing->candidates->pdata[i];
        if (earlier->loop == region && g_str_equal(earlier->clause, clause)) {
            return;
        }
    }
    changes_add(listing->candidates,
                (struct change){.stage = STAGE_LOOPS,
                                .group = listing->number,
                                .text = g_strdup_printf("%s at %s", clause, say_place(region).text),
                                .loop = region,
                                .clause = g_strdup(clause),
                                .request = g_strdup_printf("%ld:%d:%ld", id_of(region), way, chunk)});
}

static const char *const way_names[] = {[WAY_STATIC] = "static", [WAY_DYNAMIC] = "dynamic", [WAY_GUIDED] = "guided"};

static void add_schedule(const struct listing *listing, enum tunable_way way, long chunk)
{
    add_clause(listing, way, chunk, say(chunk ? "schedule(%s, %ld)" : "schedule(%s)", way_names[way], chunk).text);
}

static void add_advised(const struct listing *listing, const struct model *model)
{
    const struct region *region = listing->loop->region;
    for (guint i = 0; i < model->findings->len; i++) {
        const GArray *edits = ((const struct finding *)model->findings->pdata[i])->edits;
        const struct source_edit *edit = edits->len == 1 ? &g_array_index(edits, struct source_edit, 0) : NULL;
        if (!edit || !edit->clause || edit->line != region->line || !g_str_equal(edit->file, region->file)) {
            continue;
        }
        const char *comma = strchr(edit->clause, ',');
        long chunk = comma ? strtol(comma + 1, NULL, 10) : 0;
        for (enum tunable_way way = WAY_STATIC; way <= WAY_GUIDED; way++) {
            if (g_str_has_prefix(edit->clause, say("schedule(%s", way_names[way]).text) && (chunk > 0 || !comma)) {
                add_schedule(listing, way, chunk);
            }
        }
    }
}

/* A power of two that gives each thread about this many chunks, unless they would be too short to pay for themselves.
 */
static long chunk_size(const struct loop *loop, double chunks, long unknown)
{
    if (loop->trips <= 0) {
        return unknown;
    }
    double even = loop->trips / loop->passes / loop->threads / chunks;
    double cheap = 2 * threshold.tune_chunk_s * loop->trips / loop->work_s;
    return lround(exp2(floor(log2(CLAMP(fmax(even, cheap), 1, G_MAXINT32)))));
}

static void add_schedules(const struct listing *listing)
{
    const struct loop *loop = listing->loop;
    long coarse = chunk_size(loop, FEW_CHUNKS, MANY_CHUNKS), fine = chunk_size(loop, MANY_CHUNKS, FEW_CHUNKS);
    add_schedule(listing, WAY_STATIC, 0);
    if (loop->trips <= 0 || (double)coarse * loop->threads * loop->passes < loop->trips) {
        add_schedule(listing, WAY_STATIC, loop->trips > 0 ? coarse : 1);
        add_schedule(listing, WAY_DYNAMIC, coarse);
        add_schedule(listing, WAY_DYNAMIC, fine);
        add_schedule(listing, WAY_GUIDED, fine);
    }
}

static bool is_split_evenly(const struct region *loop)
{
    struct schedule schedule = schedule_of(loop);
    return schedule.kind == SCHEDULE_NONE || (schedule.kind == SCHEDULE_STATIC && !schedule.has_chunk);
}

/* Whether it shares its work through evenly split loops, and in no other way. */
static bool has_only_plain_loops(const struct region *team)
{
    bool has_loop = false;
    for (const struct path *top = team->paths; top; top = top->next_of_region) {
        for (const struct path *path = top->first_child; path; path = path_next_below(path, top)) {
            enum pomp_kind kind = path_kind(path);
            if (kind == KIND_PARALLEL || kind == KIND_TASK || kind == KIND_SECTIONS ||
                (kind == KIND_LOOP && !is_split_evenly(path->region))) {
                return false;
            }
            has_loop |= kind == KIND_LOOP;
        }
    }
    return has_loop;
}

/* An `if` clause of the user's may be there for the result's sake. */
static bool may_be_better_serial(const struct model *model, const struct loop *loop)
{
    const struct region *region = loop->region;
    const struct path *team = region->kind == KIND_PARALLEL ? region->paths : region->paths->team;
    double span_s = loop->wall_s * model->rank_count;
    bool is_whole_team =
        region->kind == KIND_PARALLEL ? id_of(region) && has_only_plain_loops(region) : region->combined;
    return is_whole_team && team && !team->parent->team && !directive_has(region, "if") &&
           span_s < threshold.tune_small_region_s * loop->passes && loop->work_s < threshold.tune_hang_factor * span_s;
}

/* No schedule beats an even split that keeps every thread busy. A region and a loop in it cannot be timed apart, so
 * where the region is tried on one thread, the loop keeps its schedule. */
static bool may_be_scheduled_better(const struct model *model, const struct loop *loop)
{
    const struct path *top = loop->region->paths->team;
    if (loop->region->kind != KIND_LOOP || !top) {
        return false;
    }
    struct loop team = measure_team(model, top->region);
    return !may_be_better_serial(model, &team) &&
           (!is_split_evenly(loop->region) || loop->wait_s > threshold.tune_loop_gain_share * loop->wall_s);
}

static const char *reliance_of_team(const struct model *model, const struct region *team)
{
    const char *reason = NULL;
    for (const struct path *top = team->paths; top; top = top->next_of_region) {
        for (const struct path *path = top; path && !reason; path = path_next_below(path, top)) {
            reason = path_kind(path) == KIND_LOOP ? loop_mapping_reliance(model, path->region) : NULL;
        }
    }
    return reason;
}

static const char *obstacle_to(struct model *model, const struct region *region)
{
    struct source_edit edit;
    g_autoptr(Patch) patch = patch_new();
    if (!region_clause_edit(model, region, "schedule(static, 1234567)", &edit) || !patch_add(patch, &edit)) {
        return "its source has changed, or its directive is not written out there";
    }
    const char *reason =
        region->kind == KIND_LOOP ? loop_mapping_reliance(model, region) : reliance_of_team(model, region);
    reason = reason ? reason : thread_number_doubt(thread_number_uses_of(model));
    return reason || id_of(region) ? reason : "it was not built so that its schedule can be chosen as it runs";
}

static int longest_first(const void *left, const void *right)
{
    double a = ((const struct loop *)left)->wall_s, b = ((const struct loop *)right)->wall_s;
    return (a < b) - (a > b);
}

static GArray *loops_that_matter(const struct model *model, bool *is_tunable)
{
    GArray *loops = g_array_new(false, false, sizeof(struct loop));
    for (uint32_t i = 0; i < model->region_count; i++) {
        const struct region *region = model->regions[i];
        if ((region->kind != KIND_LOOP && !id_of(region)) || !region->paths || region->library) {
            continue;
        }
        struct loop loop = measure_loop(model, region);
        *is_tunable |= id_of(region) != 0;
        if (loop.threads > 1 && loop.wall_s > threshold.tune_loop_run_share * model->wall_s &&
            (may_be_scheduled_better(model, &loop) || may_be_better_serial(model, &loop))) {
            g_array_append_val(loops, loop);
        }
    }
    g_array_sort(loops, longest_first);
    return loops;
}

static bool blames_a_loop(const struct model *model)
{
    for (guint i = 0; i < model->findings->len; i++) {
        enum problem problem = ((const struct finding *)model->findings->pdata[i])->problem;
        if (problem == PROBLEM_UNBALANCED || problem == PROBLEM_UNEQUAL_REGION || problem == PROBLEM_TINY_CHUNKS ||
            problem == PROBLEM_TINY_REGION) {
            return true;
        }
    }
    return false;
}

void add_loop_clauses(GPtrArray *candidates, struct model *model, GPtrArray *notes)
{
    bool is_tunable = false;
    g_autoptr(GArray) loops = loops_that_matter(model, &is_tunable);
    if (!is_tunable && blames_a_loop(model)) {
        g_ptr_array_add(notes, g_strdup("Loops lose time, and no clause was tried on them: for that, build the program "
                                        "with pomp-cc --pomp-tunable."));
    }
    unsigned number = 0, left_alone = 0;
    for (guint i = 0; is_tunable && i < loops->len && number < MOST_TUNED_LOOPS; i++) {
        const struct loop *loop = &g_array_index(loops, struct loop, i);
        const char *obstacle = obstacle_to(model, loop->region);
        if (obstacle) {
            if (left_alone++ < MOST_NOTES) {
                g_ptr_array_add(notes,
                                g_strdup_printf("The %s is left alone: %s.", say_region(loop->region).text, obstacle));
            }
            continue;
        }
        struct listing listing = {candidates, loop, number};
        guint listed = candidates->len;
        add_advised(&listing, model);
        if (may_be_better_serial(model, loop)) {
            const struct source *source = source_of(model, loop->region->file);
            add_clause(&listing, WAY_SERIAL, 0, source->is_fortran ? "if(.false.)" : "if(0)");
        }
        if (may_be_scheduled_better(model, loop)) {
            add_schedules(&listing);
        }
        number += candidates->len > listed;
    }
    if (left_alone > MOST_NOTES) {
        g_ptr_array_add(notes, g_strdup_printf("%u loops are left alone in all.", left_alone));
    }
}

char *loop_requests(const GPtrArray *changes)
{
    GString *text = g_string_new("");
    for (guint i = 0; i < changes->len; i++) {
        const char *request = ((const struct change *)changes->pdata[i])->request;
        if (request) {
            g_string_append_printf(text, "%s%s", text->len ? "," : "", request);
        }
    }
    return g_string_free(text, false);
}

/* A loop that did not run has not got faster. */
void read_loop_times(const struct model *model, const GPtrArray *candidates, double *loop_s)
{
    g_autoptr(GHashTable) regions = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < model->region_count; i++) {
        g_hash_table_insert(regions, GSIZE_TO_POINTER(id_of(model->regions[i])), model->regions[i]);
    }
    for (guint i = 0; i < candidates->len; i++) {
        const struct change *change = candidates->pdata[i];
        if (change->loop) {
            const struct region *region = g_hash_table_lookup(regions, GSIZE_TO_POINTER(id_of(change->loop)));
            loop_s[change->group] = region ? measure_loop(model, region).wall_s : INFINITY;
        }
    }
}
