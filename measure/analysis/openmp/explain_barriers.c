/* Evidence and advice for waiting at barriers. */
#include "measure/analysis/model/flat_profile.h"
#include "measure/analysis/openmp/blame.h"
#include "measure/analysis/openmp/schedule.h"
#include "measure/analysis/openmp/schedule_advice.h"
#include "measure/analysis/openmp/source.h"

#include <math.h>

/* The work of a path by thread number, in the mean over ranks. */
struct spread {
    uint32_t busiest, idlest;
    double most_s, least_s, mean_s;
};

static void add_work(const struct model *model, const struct path *top, double *work_s)
{
    for (const struct path *path = top; path; path = path_next_below(path, top)) {
        bool is_work = metric_of_self(path->region->kind) != metric_of_wait(path->region->kind);
        for (uint32_t k = 0; is_work && k < path->cell_count; k++) {
            work_s[model->threads[path->cells[k].thread].number] += path->cells[k].self_s;
        }
    }
}

static struct spread spread_of(const struct model *model, const struct path *path)
{
    g_autofree double *work_s = g_new0(double, model->thread_count);
    g_autofree uint32_t *ranks = g_new0(uint32_t, model->thread_count);
    add_work(model, path, work_s);
    for (const struct cell *cell = path->cells; cell < path->cells + path->cell_count; cell++) {
        ranks[model->threads[cell->thread].number]++;
    }
    struct spread spread = {.least_s = INFINITY};
    for (uint32_t i = 0; i < model->thread_count; i++) {
        double seconds = ranks[i] ? work_s[i] / ranks[i] : NAN;
        if (seconds > spread.most_s) {
            spread.most_s = seconds;
            spread.busiest = i;
        }
        if (seconds < spread.least_s) {
            spread.least_s = seconds;
            spread.idlest = i;
        }
        spread.mean_s += ranks[i] ? work_s[i] / path->cell_count : 0;
    }
    return spread;
}

static bool slowest_changes(const struct spread *spread, const struct loss *loss)
{
    return spread->most_s - spread->mean_s < threshold.steady_skew_share * loss->largest_s;
}

/* The wait that one pass may owe to the system, by how much longer than the mean it took. */
static double stall_s(const struct model *model, const struct path *path, const struct spread *spread,
                      const struct loss *loss)
{
    double excess_s = path->totals.longest_s - (spread->mean_s + loss->largest_s) / team_passes(model, path);
    return CLAMP(excess_s, 0, threshold.longest_stall_s) * (1 - 1 / path->team->teams.size);
}

/* Under a dynamic schedule, threads make up for each other, so a slowest thread that changes is no sign of jitter. */
bool loss_is_jitter(const struct model *model, enum loss_kind kind, const struct loss *loss)
{
    const struct path *cause = loss->cause;
    bool is_loop = kind == LOSS_UNBALANCED && path_kind(cause) == KIND_LOOP;
    bool may_be_loop = kind == LOSS_UNEQUAL && cause->team == cause;
    if (!is_loop && !may_be_loop) {
        return false;
    }
    enum schedule_kind schedule = schedule_of(cause->region).kind;
    struct spread spread = spread_of(model, cause);
    if (team_passes(model, cause) < threshold.least_jitter_passes) {
        return loss->largest_s < threshold.core_speed_share * spread.mean_s;
    }
    bool is_even =
        slowest_changes(&spread, loss) || spread.most_s - spread.mean_s < threshold.core_speed_share * spread.mean_s;
    bool rotates = schedule != SCHEDULE_DYNAMIC && schedule != SCHEDULE_GUIDED && is_even;
    double share = rotates ? threshold.jitter_share : threshold.core_speed_share;
    return loss->largest_s - stall_s(model, cause, &spread, loss) < share * spread.mean_s;
}

static struct pass_work work_of_pass(const struct model *model, const struct spread *spread, const struct loss *loss)
{
    double passes = team_passes(model, loss->cause);
    return (struct pass_work){.passes = passes,
                              .mean_s = spread->mean_s / passes,
                              .wait_s = loss->largest_s / passes,
                              .most_s = spread->most_s / passes,
                              .busiest = spread->busiest,
                              .is_steady = !slowest_changes(spread, loss),
                              .has_starved_thread = spread->least_s < threshold.starved_share * spread->most_s};
}

/* These two set figures, and return the phrase that names them. */
static const char *add_passes(struct finding *finding, const struct path *path)
{
    uint64_t passes = llround(team_passes(finding->model, path));
    finding_count(finding, "passes", passes);
    return passes > 1 ? ", over {passes:pass}" : "";
}

static const char *add_barrier(struct finding *finding, const struct loss *loss)
{
    const struct path *place = loss->place;
    finding_region(finding, "waited_in", place->region);
    return place == loss->cause || combined_part(place) == loss->cause ? "at its end"
           : place->region->kind == KIND_BARRIER                       ? "in the {waited_in}"
           : place->team == place ? "at the end of the parallel region at {waited_in:place}"
                                  : "at the end of the {waited_in}";
}

static void add_spread(struct finding *finding, const struct spread *spread, const struct loss *loss)
{
    finding_count(finding, "busiest_thread", spread->busiest);
    finding_seconds(finding, "most_work_s", spread->most_s);
    finding_count(finding, "idlest_thread", spread->idlest);
    finding_seconds(finding, "least_work_s", spread->least_s);
    finding_seconds(finding, "mean_work_s", spread->mean_s);
    if (slowest_changes(spread, loss)) {
        finding_evidence(finding, "The slowest thread changes from pass to pass, so the threads' totals hide it.");
    } else {
        finding_evidence(finding, "Thread {busiest_thread:digits} worked {most_work_s} here, and thread "
                                  "{idlest_thread:digits} only {least_work_s}.");
    }
}

static void advise_on_sections(struct finding *finding, const struct path *sections)
{
    const struct path *longest = NULL;
    unsigned count = 0;
    for (const struct path *child = sections->first_child; child; child = child->next_sibling) {
        if (child->region->kind == KIND_SECTION) {
            longest = longest && longest->totals.inclusive_s >= child->totals.inclusive_s ? longest : child;
            count++;
        }
    }
    if (longest) {
        finding_count(finding, "sections", count);
        finding_region(finding, "longest_section", longest->region);
    }
    if (longest && sections->team && count < round(sections->team->teams.size)) {
        finding_advice(finding, "{sections:section} cannot keep the team busy.");
    }
    finding_advice(finding, "Split the longest section%s into several, or into tasks.",
                   longest ? ", at {longest_section:place}," : "");
}

struct finding *explain_unbalanced(struct model *model, const struct loss *loss)
{
    const struct region *region = loss->cause->region;
    struct finding *finding = findings_add(model, PROBLEM_UNBALANCED, region);
    struct spread spread = spread_of(model, loss->cause);
    finding_text(finding, "construct", pomp_kind_name(region->kind));
    add_spread(finding, &spread, loss);
    finding_seconds(finding, "mean_wait_s", loss->largest_s);
    const char *barrier = add_barrier(finding, loss), *passes = add_passes(finding, loss->cause);
    finding_evidence(finding, "The average thread waited {mean_wait_s} %s%s.", barrier, passes);
    if (region->kind == KIND_LOOP) {
        advise_on_schedule(finding, loss->cause, work_of_pass(model, &spread, loss));
    } else if (region->kind == KIND_SECTIONS) {
        advise_on_sections(finding, loss->cause);
    } else {
        finding_advice(finding, "Write its work as a loop that the team shares.");
    }
    return finding;
}

/* A parallel region that has most of a block's time, although it got no team. */
static const struct path *lone_region_in(const struct path *block)
{
    for (const struct path *path = block; path; path = path_next_below(path, block)) {
        if (path->team == path && path->teams.size <= 1 &&
            path->totals.inclusive_s >= threshold.dominant_line_share * block->totals.inclusive_s) {
            return path;
        }
    }
    return NULL;
}

struct finding *explain_one_thread(struct model *model, const struct loss *loss)
{
    const struct path *block = loss->cause;
    struct finding *finding = findings_add(model, PROBLEM_LONG_BLOCK, block->region);
    finding_text(finding, "construct", pomp_kind_name(block->region->kind));
    finding_seconds(finding, "alone_s", (loss->in_cause->plain_s - loss->in_cause->library_s) / model->rank_count);
    const char *barrier = add_barrier(finding, loss), *passes = add_passes(finding, block);
    finding_evidence(finding, "One thread worked here for {alone_s}%s, while the others waited %s.", passes, barrier);
    const struct path *inner = lone_region_in(block);
    if (inner) {
        finding_region(finding, "inner", inner->region);
        finding_evidence(finding, "Most of that is in the parallel region at {inner:place}, which is nested here and "
                                  "had only one thread.");
        finding_advice(finding, "Call that code outside the outer parallel region, or turn its loop into a taskloop.");
        return finding;
    }
    finding_advice(finding,
                   "Share its work out as a loop or as tasks. If it cannot be shared and the others do not need its "
                   "result yet, %s other work, such as tasks.",
                   loss->place == block ? "add nowait, and follow it with" : "give them, before the barrier,");
    return finding;
}

/* A binary does not show a loop with a static schedule and nowait. Returns its line, if it is the only construct
 * between an explicit barrier and the barrier or fork before; otherwise 0. */
static uint32_t only_loop_before(const struct model *model, const struct region *barrier)
{
    const struct source *source = source_of(model, barrier->file);
    uint32_t loop = 0;
    bool has_nowait = false;
    if (!text_matches(source_line(source, barrier->line), "omp\\s+barrier")) {
        return 0;
    }
    for (uint32_t line = barrier->line - 1; line > 0; line--) {
        g_autofree char *text = source_directive_of(source, &(struct region){.directive = "", .line = line});
        has_nowait |= text_matches(text, "\\bnowait\\b");
        if (text_matches(text, "omp\\s+(for|do)\\b") && has_nowait && !loop &&
            !text_matches(text, "dynamic|guided|runtime")) {
            loop = line;
            has_nowait = false;
        } else if (text_matches(text, "omp\\s+(parallel|barrier|for|do|single|master|masked|sections)\\b")) {
            return has_nowait || text_matches(text, "omp\\s+ma") ? 0 : loop;
        }
    }
    return 0;
}

struct finding *explain_unequal(struct model *model, const struct loss *loss)
{
    const struct path *place = loss->place;
    bool is_team = place->team == place, is_binary = !*place->region->directive;
    struct finding *finding =
        findings_add(model, is_team ? PROBLEM_UNEQUAL_REGION : PROBLEM_UNEQUAL_BEFORE, place->region);
    finding_text(finding, "construct", pomp_kind_name(place->region->kind));
    struct spread spread = spread_of(model, place);
    if (is_team) {
        add_spread(finding, &spread, loss);
    }
    finding_seconds(finding, "mean_wait_s", loss->largest_s);
    finding_evidence(finding,
                     "The average thread waited {mean_wait_s} %s%s, for code outside any %sloop or sections construct.",
                     is_team ? "at its end" : "here", add_passes(finding, place), is_binary ? "visible " : "");
    uint32_t loop = is_binary && !is_team ? only_loop_before(model, place->region) : 0;
    if (is_binary && is_team) {
        advise_on_schedule(finding, place, work_of_pass(model, &spread, loss));
    } else if (loop) {
        finding->title = "Unequal work in or after this loop";
        finding->file = place->region->file;
        finding->line = loop;
        finding_region(finding, "waited_in", place->region);
        finding_evidence(finding,
                         "The wait was at {waited_in:place}, and this loop is the only construct before that.");
        finding_advice(finding, "Even out its iterations, or try schedule(dynamic). A build through pomp-cc tells the "
                                "loop from the code after it.");
    } else {
        finding_advice(finding, "Divide that code's work evenly among the threads.");
    }
    return finding;
}
