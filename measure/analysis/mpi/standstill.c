#include "measure/analysis/mpi/standstill.h"

#include "measure/analysis/mpi/places.h"

/* For a call anywhere else in a team, the findings on OpenMP count the others' waiting. */
static bool is_call_of_one_thread(const struct path *path)
{
    for (const struct path *above = path; region_is_mpi(path->region) && path->team && above != path->team;
         above = above->parent) {
        if (above->region->kind == KIND_MASTER || above->region->kind == KIND_SINGLE) {
            return true;
        }
    }
    return false;
}

/* In a team, the others were idle for no longer than they waited at its barriers. */
struct standstill *standstills_of(const struct model *model)
{
    struct standstill *standstills = g_new0(struct standstill, model->path_count);
    double *wait_s = g_new0(double, 2 * (size_t)model->path_count), *call_s = wait_s + model->path_count;
    for (uint32_t i = 0; i < model->path_count; i++) {
        const struct path *path = model->paths[i];
        if (path->team && !kind_is_exclusive(path->region->kind)) {
            wait_s[path->team->index] += path->totals.wait_s;
            call_s[path->team->index] += is_call_of_one_thread(path) ? path->totals.self_s : 0;
        }
    }
    for (uint32_t i = 0; i < model->path_count; i++) {
        const struct path *team = model->paths[i]->team;
        double threads = team ? team->teams.width : (double)model->thread_count / model->rank_count;
        double idle = team ? 0 : threads - 1;
        if (team && is_call_of_one_thread(model->paths[i]) && call_s[team->index] > 0) {
            idle = MIN(threads - 1, wait_s[team->index] / call_s[team->index]);
        }
        standstills[i] = (struct standstill){idle / threads, (idle + 1) / threads};
    }
    g_free(wait_s);
    return standstills;
}
