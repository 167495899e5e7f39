/* Evidence and advice for tasks that are too small, too few or too unequal. */
#include "measure/analysis/openmp/blame.h"
#include "measure/analysis/openmp/recursion.h"
#include "measure/analysis/openmp/schedule.h"

#include <math.h>

/* Tasks are merged until they cost little, but each thread keeps several. */
static void advise_cut_off(struct finding *finding, const struct loss *loss, double task_s)
{
    double threads = loss->place->team->teams.size, passes = team_passes(finding->model, loss->place->team);
    double tasks = (double)loss->in_team->tasks / finding->model->rank_count;
    double grain_s = MAX(threshold.advised_grain_s, loss->wall_s * threads / tasks / threshold.cheap_chunk_share);
    double merged = MIN(MAX(grain_s / task_s, 1 / threshold.cheap_chunk_share),
                        tasks / passes / threads / threshold.least_advised_chunks);
    if (merged < 1 / threshold.dearest_chunk_share) {
        finding_advice(finding, "There is too little work for tasks to pay: do it without them, in a shared loop or on "
                                "one thread.");
        return;
    }
    double levels = floor(log2(merged));
    finding_count(finding, "merged_tasks", (uint64_t)exp2(levels));
    finding_count(finding, "cut_levels", (uint64_t)levels);
    finding_advice(
        finding, "%s",
        task_is_recursive(finding->model, finding->region)
            ? "Cut the recursion off: call plain code, without directives, for a piece that would make fewer "
              "than {merged_tasks:task}. If each call splits in two, that is the last {cut_levels:level}. An "
              "if or final clause saves only part of the cost."
            : "Hand out the items in blocks: let one task do the work of {merged_tasks}.");
}

struct finding *explain_tiny_tasks(struct model *model, const struct loss *loss)
{
    const struct region *task = loss->cause->region;
    const struct subtree *team = loss->in_team;
    struct finding *finding = findings_add(model, PROBLEM_TINY_TASKS, task);
    double tasks = (double)MAX(team->tasks, 1);
    double task_s = CLAMP(team->plain_s + team->task_s - loss->runtime_s, 0, team->task_s) / tasks;
    finding_count(finding, "tasks", task->totals.visits);
    finding_seconds(finding, "mean_task_s", task_s);
    finding_seconds(finding, "task_cost_s", loss->wall_s * loss->place->team->teams.size * model->rank_count / tasks);
    finding_evidence(finding, "Its {tasks:task} did {mean_task_s} of work each, and cost the team about {task_cost_s} "
                              "each to make, schedule and wait for.");
    if (task->kind == KIND_TASKLOOP) {
        finding_advice(finding, "Run so short a loop without tasks, or put the taskloop around an outer loop.");
    } else {
        advise_cut_off(finding, loss, task_s);
    }
    return finding;
}

static struct finding *add_idleness(struct model *model, enum problem problem, const struct loss *loss)
{
    struct finding *finding = findings_add(model, problem, loss->cause->region);
    finding_seconds(finding, "mean_wait_s", loss->wall_s);
    finding_region(finding, "waited_in", loss->place->region);
    finding_evidence(finding, "The average thread had no task to run for {mean_wait_s}, mostly in the {waited_in}.");
    return finding;
}

static struct finding *explain_taskloop(struct model *model, const struct loss *loss)
{
    const struct region *loop = loss->cause->region;
    struct finding *finding = add_idleness(model, PROBLEM_UNBALANCED_TASKLOOP, loss);
    finding_advice(finding, "%s",
                   directive_has(loop, "grainsize")   ? "Lower its grainsize, so that each thread gets several tasks."
                   : directive_has(loop, "num_tasks") ? "Raise its num_tasks to several for each thread."
                                                      : "Add num_tasks, with several tasks for each thread.");
    return finding;
}

/* The taskwait outside all tasks that is met so often that fewer tasks than threads come between two; or NULL. Only one
 * that a single thread meets is sure to hold up the whole team. */
static const struct path *hasty_taskwait(const struct loss *loss)
{
    const struct path *team = loss->place->team;
    for (const struct path *path = team; path; path = path_next_below(path, team)) {
        double waits = (double)path->totals.visits;
        if (path_kind(path) == KIND_TASKWAIT && path->team == team && path_is_for_one_thread(path->parent) &&
            waits > (double)team->teams.instances && (double)loss->in_team->tasks < waits * team->teams.size) {
            return path;
        }
    }
    return NULL;
}

static struct finding *explain_hasty_taskwait(struct model *model, const struct loss *loss, const struct path *taskwait)
{
    struct finding *finding = add_idleness(model, PROBLEM_FEW_TASKS, loss);
    finding_region(finding, "taskwait", taskwait->region);
    finding_count(finding, "threads", llround(taskwait->team->teams.size));
    finding_number(finding, "tasks_at_once", (double)loss->in_team->tasks / (double)taskwait->totals.visits);
    finding_evidence(finding, "The {taskwait} comes after every {tasks_at_once:task}, in a team of {threads}.");
    finding_advice(finding,
                   "If later tasks do not need the results of earlier ones, move that taskwait behind the loop "
                   "that makes them. If they need only some, replace it by depend clauses.");
    return finding;
}

struct finding *explain_scarce_tasks(struct model *model, const struct loss *loss)
{
    const struct region *task = loss->cause->region;
    const struct totals *totals = &task->totals;
    if (task->kind == KIND_TASKLOOP) {
        return explain_taskloop(model, loss);
    }
    const struct path *taskwait = hasty_taskwait(loss);
    if (taskwait) {
        return explain_hasty_taskwait(model, loss, taskwait);
    }
    double rounds = MIN(team_passes(model, loss->place), (double)totals->visits / model->rank_count);
    double mean_s = loss->in_team->task_s / (double)MAX(loss->in_team->tasks, 1);
    bool one_is_long =
        totals->longest_s > threshold.long_task_ratio * mean_s && totals->longest_s * rounds > loss->wall_s;
    bool chained = directive_has(task, "depend");
    struct finding *finding = add_idleness(model,
                                           one_is_long ? PROBLEM_LONG_TASKS
                                           : chained   ? PROBLEM_CHAINED_TASKS
                                                       : PROBLEM_FEW_TASKS,
                                           loss);
    finding->estimated = totals->estimated;
    finding_count(finding, "threads", llround(loss->place->team->teams.size));
    finding_count(finding, "tasks", loss->in_team->tasks / model->rank_count);
    finding_seconds(finding, "mean_task_s", mean_s);
    finding_seconds(finding, "longest_task_s", totals->longest_s);
    finding_evidence(finding, "The team of {threads} ran {tasks:task} of {mean_task_s} on average; the longest from "
                              "this line took {longest_task_s}.");
    finding_advice(finding, "%s",
                   one_is_long ? "Split the longest tasks into smaller ones, or make them first."
                   : chained   ? "Loosen its depend clauses to the data that each task really touches, so that more "
                                 "tasks are ready at once."
                               : "Split the work into smaller tasks, so that several for each thread are ready before "
                                 "anything waits for them.");
    return finding;
}
