#include "measure/analysis/openmp/loop_safety.h"

#include "measure/analysis/openmp/loop_header.h"
#include "measure/analysis/openmp/schedule.h"
#include "measure/analysis/openmp/source.h"
#include "measure/analysis/openmp/thread_number.h"
#include "measure/symbols/thread_locals.h"
#include "pomp/ctc.h"

#define THREAD_LOCAL "\\b(threadprivate|_?thread_local|__thread)\\b"

static bool is_loop_in(const struct path *path, const struct path *team)
{
    return path->team == team && path->region->kind == KIND_LOOP;
}

/* The join follows the last loop of a team. */
static bool ends_without_barrier(const struct region *loop)
{
    return loop->nowait && !loop->combined && !loop->ends_team;
}

/* With static schedules, a thread may go on after nowait to what it computed itself in the loop before, which may be
 * the pass before of the same loop. */
static bool is_tied_by_nowait(const struct path *loop)
{
    const struct region *one = loop->region;
    if (one->nowait && loop->totals.visits > loop->team->totals.visits) {
        return true;
    }
    for (const struct path *path = loop->team; path; path = path_next_below(path, loop->team)) {
        const struct region *other = path->region;
        enum schedule_kind kind = is_loop_in(path, loop->team) ? schedule_of(other).kind : SCHEDULE_DYNAMIC;
        if (other != one && kind != SCHEDULE_DYNAMIC && kind != SCHEDULE_GUIDED &&
            (ends_without_barrier(one) || ends_without_barrier(other))) {
            return true;
        }
    }
    return false;
}

static bool mentions(const struct model *model, const struct region *region, const char *pattern)
{
    const struct source *source = source_of(model, region->file);
    return source_find(source, pattern, region->line, source_region_end(source, region));
}

static bool uses_thread_number(const struct model *model, const struct region *region)
{
    const struct source *source = source_of(model, region->file);
    return mentions(model, region, "\\bomp_get_thread_num\\b") ||
           thread_number_is_used(thread_number_uses_of(model), source, region->line, source_region_end(source, region));
}

static bool keeps_thread_locals(const struct model *model, const struct region *loop, const struct source *source)
{
    char module[PATH_MAX];
    ctc_get(loop->ctc, CTC_MODULE, module, sizeof module);
    return source_first(source, "thread", THREAD_LOCAL) || (*module && binary_has_thread_locals(module)) ||
           (model->process_count && binary_has_thread_locals(model->processes[0].executable));
}

/* Such a variable takes a value from one iteration of a thread to its next. */
static bool changes_firstprivate(const struct source *source, const struct region *loop, const char *directive)
{
    g_autoptr(GRegex) clause = g_regex_new("firstprivate\\s*\\(([^)]*)", G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(clause, directive, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *list = g_match_info_fetch(match, 1);
        g_auto(GStrv) names = g_regex_split_simple("\\W+", list, G_REGEX_RAW, 0);
        for (char **name = names; *name; name++) {
            g_autofree char *change = g_strdup_printf(
                "\\b%1$s\\s*(([-+*/"
                "^|&%%]|<<|>>)?=(?!=)|\\+\\+|--)|(\\+\\+|--|[(,]\\s*&)\\s*%1$s\\b|\\bcall\\b.*\\b%1$s\\b",
                *name);
            if (**name && source_find(source, change, source_directive_end(source, loop->line) + 1,
                                      source_region_end(source, loop))) {
                return true;
            }
        }
    }
    return false;
}

/* All loops of the nest, if the number is not written out. */
static uint64_t collapsed_loops(const char *directive)
{
    g_auto(GStrv) halves = g_regex_split_simple("collapse\\s*\\(", directive, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    uint64_t count = halves[0] && halves[1] ? g_ascii_strtoull(halves[1], NULL, 10) : 1;
    return count ? count : UINT64_MAX;
}

static const char *reliance_in_team(const struct model *model, const struct path *loop, const struct source *source)
{
    const struct region *team = loop->team->region;
    const struct source *team_source = source_of(model, team->file);
    g_autofree char *directive = source_directive_of(team_source, team);
    if (is_tied_by_nowait(loop) || (!*loop->region->directive && mentions(model, team, "^[^;]*\\bnowait\\b"))) {
        return "with nowait, a loop may rely on getting the same iterations as the one before it";
    }
    if (text_matches(directive, "\\bcopyin\\b") || keeps_thread_locals(model, loop->region, source)) {
        return "its threads may keep threadprivate data for their iterations";
    }
    if (changes_firstprivate(source, loop->region, directive)) {
        return "it carries a firstprivate variable from one iteration to the next";
    }
    if (uses_thread_number(model, team) || uses_thread_number(model, loop->region)) {
        return "its region, or code that it may call, uses the thread's number, and may rely on which iterations that "
               "thread gets";
    }
    return NULL;
}

const char *loop_mapping_reliance(const struct model *model, const struct region *loop)
{
    const struct source *source = source_of(model, loop->file);
    g_autofree char *directive = source_directive_of(source, loop);
    if (text_matches(directive, "\\bordered\\b")) {
        return "its ordered clause makes threads wait for each other's chunks";
    }
    if (text_matches(directive,
                     "\\b(inscan|reproducible)\\b|^(.*omp)?\\s*(target|teams|distribute|(parallel\\s*)?loop)\\b")) {
        return "its directive leaves no choice of schedule";
    }
    if (!loop_nest_is_rectangular(source, loop->line, collapsed_loops(directive))) {
        return "OpenMP allows no schedule on collapsed loops whose bounds depend on each other";
    }
    if (changes_firstprivate(source, loop, directive)) {
        return "it carries a firstprivate variable from one iteration to the next";
    }
    const char *reliance = NULL;
    g_autoptr(GHashTable) teams = g_hash_table_new(NULL, NULL);
    for (const struct path *path = loop->paths; path && !reliance; path = path->next_of_region) {
        reliance =
            path->team && g_hash_table_add(teams, path->team->region) ? reliance_in_team(model, path, source) : NULL;
    }
    return reliance;
}

bool advise_mapping_condition(struct finding *finding)
{
    const char *doubt = thread_number_doubt(thread_number_uses_of(finding->model));
    if (doubt) {
        finding_advice(finding,
                       "Do so only if no code relies on which thread runs an iteration. That is not known, since %s.",
                       doubt);
    }
    return doubt != NULL;
}
