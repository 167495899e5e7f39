/* Evidence and advice for forks and barriers that cost too much for the work between them. */
#include "measure/analysis/model/flat_profile.h"
#include "measure/analysis/openmp/blame.h"
#include "measure/analysis/openmp/loop_header.h"
#include "measure/analysis/openmp/loop_safety.h"
#include "measure/analysis/openmp/loop_work.h"
#include "measure/analysis/repairs/repair.h"

#include <math.h>

#define MOVE_OUTWARDS "If the loop that repeats this region has independent iterations, move the directive there."

/* Of a mean pass, on the wall clock. */
struct pass {
    double count, cost_s, work_s, threads;
};

static const char *barrier_advice(const struct path *place)
{
    switch (place->region->kind) {
    case KIND_BARRIER:
        return "Do more work between barriers: merge steps, or remove the barrier where no thread reads what another "
               "has just written.";
    case KIND_SINGLE:
        return "Add nowait if the others do not need its result at once, or let each thread compute its own copy.";
    default:
        return place->region->nowait ? "Share an outer loop instead, or merge it with its neighbours."
                                     : "Share an outer loop instead, merge it with its neighbours, or add nowait if "
                                       "the next step does not need its results.";
    }
}

/* What a pass would take longer on one thread, apart from the cost that it saves. */
static double cost_alone_s(struct pass pass)
{
    return threshold.lone_fork_s + pass.work_s * (pass.threads - 1);
}

/* The number of iterations from which the team pays, to one digit. */
static uint64_t break_even(struct pass pass, double trips)
{
    double iteration_s = MAX(pass.work_s * pass.threads / trips, threshold.fastest_iteration_ns * 1e-9);
    double size = (pass.cost_s - threshold.lone_fork_s) / (iteration_s * (1 - 1 / pass.threads));
    double unit = pow(10, floor(log10(size)));
    return (uint64_t)MIN(ceil(size / unit) * unit, G_MAXINT32);
}

static char *if_clause(const char *directive, const struct source *source, const char *size, uint64_t least)
{
    const char *modifier = text_matches(directive, "\\bsimd\\b") ? "parallel: " : "";
    if (text_matches(size, "^[\\d\\s+*/()-]+$")) {
        return g_strdup_printf("if(%s%s)", modifier, source->is_fortran ? ".false." : "0");
    }
    return g_strdup_printf("if(%s%s > %" G_GUINT64_FORMAT ")", modifier, size, least);
}

/* Returns false if no clause can be worked out. */
static bool advise_if_clause(struct finding *finding, const struct path *team, struct pass pass)
{
    const struct path *loop = combined_part(team);
    double trips = loop && path_kind(loop) == KIND_LOOP ? loop_trip_count(loop->region) : 0;
    if (!loop || trips < 1 || loop_mapping_reliance(finding->model, loop->region)) {
        return false;
    }
    const struct source *source = source_of(finding->model, team->region->file);
    g_autofree char *directive = source_directive_of(source, loop->region);
    g_auto(LoopHeader) header = loop_header_read(source, loop->region->line);
    uint64_t least = break_even(pass, trips);
    finding_count(finding, "iterations", llround(trips));
    finding_count(finding, "break_even_iterations", least);
    finding_evidence(finding, "A pass has {iterations:iteration}; a team pays from about {break_even_iterations}.");
    g_autofree char *clause = NULL;
    if (text_matches(directive, "\\bif\\s*\\(")) {
        finding_advice(finding, "Make its if clause ask for more than {break_even_iterations:iteration}.");
    } else if (header.size && !text_matches(directive, "\\bcollapse\\b")) {
        clause = if_clause(directive, source, header.size, least);
        finding_text(finding, "clause", clause);
        finding_seconds(finding, "clause_gain_s", (pass.cost_s - cost_alone_s(pass)) * pass.count);
        finding_advice(finding, "%s",
                       header.follows_outer_loop ? MOVE_OUTWARDS " Otherwise add {clause}, which saves {clause_gain_s}."
                                                 : "Add {clause}, so that one thread runs a short loop.");
    } else {
        finding_advice(finding, "Add an if clause that asks for more than {break_even_iterations:iteration}.");
    }
    if (!advise_mapping_condition(finding) && clause) {
        finding_set_clause(finding, team->region, clause);
    }
    if (!header.follows_outer_loop) {
        finding_seconds(finding, REPAIR_COST, cost_alone_s(pass) * pass.count);
        finding_advice(finding, "It saves more to share an outer loop, if one has independent iterations.");
    }
    return true;
}

static void advise_on_region(struct finding *finding, const struct path *team, struct pass pass)
{
    if (pass.threads <= 1) {
        const struct path *outer = team->parent->team;
        finding_evidence(finding, outer ? "It has one thread, since it is inside another team." : "It has one thread.");
        finding_advice(finding,
                       "Even a team of one thread costs a fork, and so does a false if clause. Call a copy of "
                       "this code without the directive %s.",
                       outer ? "from inside other teams" : "for small cases");
        return;
    }
    bool is_faster_alone =
        pass.cost_s - cost_alone_s(pass) > threshold.least_serial_saving * (pass.cost_s + pass.work_s);
    if (!is_faster_alone || !advise_if_clause(finding, team, pass)) {
        finding_advice(finding, MOVE_OUTWARDS " Otherwise merge it with its neighbours.%s",
                       is_faster_alone ? " As it is, one thread without the directive would be faster." : "");
    }
}

struct finding *explain_latency(struct model *model, const struct loss *loss)
{
    const struct path *place = loss->place;
    const struct totals *totals = &place->totals;
    bool is_team = place->team == place, has_work = place->region->kind != KIND_BARRIER;
    double work_s =
        MAX(0, totals->inclusive_s - totals->wait_s - totals->fork_s - totals->overhead_s - loss->runtime_s);
    double passes = team_passes(model, place);
    double in_a_row = passes * place->team->teams.size / place->sharers; /* teams may run side by side */
    double waited_s = totals->wait_s + totals->fork_s > 0 ? loss->largest_s : 0;
    struct pass pass = {.count = in_a_row,
                        .cost_s = (waited_s + path_wall_s(model, place, loss->runtime_s)) / in_a_row,
                        .work_s = path_wall_s(model, place, work_s) / in_a_row,
                        .threads = place->team->teams.size};
    struct finding *finding =
        findings_add(model, is_team ? PROBLEM_TINY_REGION : PROBLEM_FREQUENT_BARRIER, place->region);
    finding_count(finding, "passes", llround(passes));
    finding_seconds(finding, "pass_cost_s", pass.cost_s);
    if (has_work) {
        finding_seconds(finding, "pass_work_s", pass.work_s);
    }
    finding_evidence(finding, "Each of its {passes:pass} costs {pass_cost_s} %s%s.",
                     is_team ? "to fork and join" : "at the barrier",
                     has_work ? ", for {pass_work_s} of work on each thread" : "");
    if (is_team) {
        advise_on_region(finding, place, pass);
    } else {
        finding_advice(finding, "%s", barrier_advice(place));
    }
    if (pass.cost_s > threshold.sleeping_cost_s && pass.threads > 1 && !loss->waits_actively) {
        finding_advice(finding, "A cost this high suggests that threads sleep between passes: with a CPU for each, try "
                                "OMP_WAIT_POLICY=active.");
    }
    return finding;
}
