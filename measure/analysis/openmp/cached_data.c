#include "measure/analysis/openmp/cached_data.h"

#include "measure/analysis/findings/ledger.h"
#include "measure/analysis/openmp/assignment.h"
#include "measure/analysis/openmp/loop_header.h"

static bool is_team_or_loop(const struct path *path)
{
    return path->team == path || path_kind(path) == KIND_LOOP;
}

static bool first_thread_works_least(const struct model *model, const struct path *team)
{
    double first_s = 0, all_s = 0;
    for (const struct path *path = team; path; path = path_next_below(path, team)) {
        for (uint32_t i = 0; is_team_or_loop(path) && i < path->cell_count; i++) {
            first_s += model->threads[path->cells[i].thread].number == 0 ? path->cells[i].self_s : 0;
            all_s += path->cells[i].self_s;
        }
    }
    return first_s * team->teams.size < (1 - threshold.core_speed_share) * all_s;
}

static bool uses_what_is_written(const struct finding *finding, const struct source *source, uint32_t first,
                                 uint32_t last)
{
    const char *line = source_line(source_of(finding->model, finding->file), finding->line);
    g_autofree char *variable = text_group(line, "\\bmem(?:cpy|move|set)\\s*\\([\\s&]*(\\w+)");
    variable = variable ? variable : assigned_variable(line);
    g_autofree char *pattern = variable ? g_strdup_printf("\\b\\Q%s\\E\\b", variable) : NULL;
    return pattern && source_find(source, pattern, first, last);
}

/* A red-black sweep starts each row by its parity, which leaves the rows equal. */
static bool looks_even(const struct source *source, uint32_t first, uint32_t last)
{
    return !source_find(source, "\\b(if|while|select|switch)\\b", source_directive_end(source, first) + 1, last) &&
           (loop_nest_is_rectangular(source, first, UINT64_MAX) ||
            source_find(source, "\\b(do|for)\\b[^;]*(mod\\s*\\(|%\\s*2|&\\s*1)", first, last));
}

void claim_wait_for_cached_data(struct finding *finding, const struct region *team, double serial_s)
{
    const struct model *model = finding->model;
    const struct source *source = source_of(model, team->file);
    uint32_t last = source_region_end(source, team);
    if (!finding->file || !uses_what_is_written(finding, source, team->line, last) ||
        !looks_even(source, team->line, last)) {
        return;
    }
    double wait_s = 0;
    for (const struct path *path = team->paths; path; path = path->next_of_region) {
        struct accounts waiting = accounts_below(path, ACCOUNT_CAUSED, is_team_or_loop);
        double passes = (double)path->teams.instances / model->rank_count, lost_s = ledger_seconds(model, waiting);
        /* Fetching the data takes no longer than the serial code took to write them. */
        if (path_outermost_team(path) == path && passes >= threshold.least_repeats &&
            serial_s < threshold.longest_cached_copy_s * passes && lost_s < serial_s &&
            first_thread_works_least(model, path)) {
            ledger_claim_share(finding, waiting, 1);
            wait_s += lost_s;
        }
    }
    if (findings_worth_showing(model, wait_s)) {
        finding->estimated = true;
        finding_evidence(finding, "It also leaves that region's data in one thread's cache, so the other threads are "
                                  "slower there and it waits for them.");
    }
}
