#include "measure/reports/export/tree.h"

#include <string.h>

const struct path *path_after(const struct path *path)
{
    if (path->first_child) {
        return path->first_child;
    }
    while (path && !path->next_sibling) {
        path = path->parent;
    }
    return path ? path->next_sibling : NULL;
}

void path_metrics(const struct model *model, const struct path *path, double seconds[METRIC_COUNT])
{
    memset(seconds, 0, METRIC_COUNT * sizeof *seconds);
    for (uint32_t i = 0; i < path->cell_count; i++) {
        double cell[METRIC_COUNT];
        cell_metrics(model, path, &path->cells[i], cell);
        for (int metric = 0; metric < METRIC_COUNT; metric++) {
            seconds[metric] += cell[metric];
        }
    }
}

uint32_t tally_count(const struct model *model)
{
    return 1 + model->region_columns->len;
}

const char *tally_name(const struct model *model, uint32_t tally)
{
    return tally ? g_array_index(model->region_columns, struct region_column, tally - 1).name : "visits";
}

uint64_t tally_value(const struct model *model, uint32_t tally, const struct path *path, const struct cell *cell)
{
    return tally ? path_column_value(model, tally - 1, path, cell) : cell->visits;
}

char *program_name(const struct model *model)
{
    const char *program = model_first_process(model)->program;
    return g_path_get_basename(program[0] ? program : "program");
}
