/* What the parts that build a model share, and reports do not see. Not thread-safe. */
#ifndef MEASURE_ANALYSIS_MODEL_MODEL_INDEX_H
#define MEASURE_ANALYSIS_MODEL_MODEL_INDEX_H

#include "measure/analysis/model/model.h"
#include "measure/analysis/model/module.h"

/* A rank while processes are being added: its threads are numbered in order of appearance until model_finish. */
struct open_rank {
    uint32_t number;
    double wall_s;
    struct library_time library;
    GArray *threads; /* uint32_t */
};

struct module_run {
    const struct analysis_module *module;
    void *state;
};

struct model_index {
    GHashTable *regions_by_ctc[KIND_COUNT];
    GHashTable *regions_by_place;
    GHashTable *paths;
    GHashTable *ranks; /* struct open_rank by number */
    GHashTable *runs;
    GHashTable *sentences;
    GArray *modules;       /* struct module_run */
    struct ledger *ledger; /* from PHASE_BLAME to PHASE_DETECT */
    /* Each is NULL until it is needed. */
    struct symbols *symbols;
    struct code_index *codes;
    GHashTable *sources; /* struct source by file */
    struct thread_number_uses *thread_number_uses;
};

/* Makes room for one more element in an array that only this function has sized. */
void *grow_array(void *array, uint32_t count, size_t element_size);

/* The region that a CTC string names, as a kind; with KIND_UNKNOWN, as the kind that the string gives. */
struct region *model_region(struct model *model, const char *ctc, enum pomp_kind kind);

struct path *model_path(struct model *model, struct path *parent, struct region *region);

void totals_add(struct totals *sum, const struct totals *totals);

/* Sorts cells by thread and sums those of one thread; returns how many are left. `renumber` may be NULL. */
uint32_t cells_settle(struct cell *cells, uint32_t count, const uint32_t *renumber);

void model_add_teams(const struct loaded_process *loaded);

/* Steps of model_finish. */
void model_settle_teams(struct model *model);
void model_compute_metrics(struct model *model);
void model_compute_efficiencies(struct model *model);
void model_sort_tables(struct model *model);
void table_free(void *table);

#endif
