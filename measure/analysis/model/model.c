#include "measure/analysis/findings/findings.h"
#include "measure/analysis/model/model_index.h"
#include "measure/analysis/openmp/thread_number.h"
#include "measure/analysis/samples/attribution.h"
#include "measure/symbols/symbols.h"

static guint hash_path(const void *key)
{
    const struct path *path = key;
    return path->parent->index * 2654435761U + path->region->index;
}

static gboolean same_path(const void *left, const void *right)
{
    const struct path *a = left, *b = right;
    return a->parent == b->parent && a->region == b->region;
}

static void free_open_rank(void *pointer)
{
    struct open_rank *rank = pointer;
    g_array_unref(rank->threads);
    g_free(rank);
}

static GArray *start_modules(void)
{
    GArray *runs = g_array_new(false, false, sizeof(struct module_run));
    for (const struct analysis_module *const *module = analysis_modules; *module; module++) {
        struct module_run run = {*module, g_malloc0((*module)->state_size)};
        g_array_append_val(runs, run);
    }
    return runs;
}

static struct model_index *index_new(void)
{
    struct model_index *index = g_new0(struct model_index, 1);
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        index->regions_by_ctc[kind] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    index->regions_by_place = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    index->paths = g_hash_table_new(hash_path, same_path);
    index->ranks = g_hash_table_new_full(NULL, NULL, NULL, free_open_rank);
    index->runs = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    index->sentences = g_hash_table_new(NULL, NULL);
    index->modules = start_modules();
    return index;
}

static void index_free(struct model_index *index)
{
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        g_hash_table_unref(index->regions_by_ctc[kind]);
    }
    g_hash_table_unref(index->regions_by_place);
    g_hash_table_unref(index->paths);
    g_hash_table_unref(index->ranks);
    g_hash_table_unref(index->runs);
    g_hash_table_unref(index->sentences);
    for (guint i = 0; i < index->modules->len; i++) {
        g_free(g_array_index(index->modules, struct module_run, i).state);
    }
    g_array_unref(index->modules);
    g_clear_pointer(&index->thread_number_uses, thread_number_uses_free);
    g_clear_pointer(&index->sources, g_hash_table_unref);
    g_clear_pointer(&index->codes, code_index_free);
    g_clear_pointer(&index->symbols, symbols_free);
    g_free(index);
}

void *grow_array(void *array, uint32_t count, size_t element_size)
{
    bool full = (count & (count - 1)) == 0;
    return full ? g_realloc_n(array, count ? 2 * (size_t)count : 1, element_size) : array;
}

static struct path *append_path(struct model *model)
{
    struct path *path = g_new0(struct path, 1);
    path->index = model->path_count;
    model->paths = (struct path **)grow_array((void *)model->paths, model->path_count, sizeof path);
    model->paths[model->path_count++] = path;
    return path;
}

struct model *model_new(const char *folder)
{
    struct model *model = g_new0(struct model, 1);
    model->strings = g_string_chunk_new(1 << 16);
    model->folder = g_string_chunk_insert(model->strings, folder);
    model->findings = g_ptr_array_new_with_free_func(finding_free);
    model->tables = g_ptr_array_new_with_free_func(table_free);
    model->warnings = g_ptr_array_new();
    model->notes = g_ptr_array_new();
    model->checks = g_ptr_array_new();
    model->region_columns = g_array_new(false, false, sizeof(struct region_column));
    model->index = index_new();
    append_path(model);
    return model;
}

void model_free(struct model *model)
{
    if (!model) {
        return;
    }
    index_free(model->index);
    for (uint32_t i = 0; i < model->region_count; i++) {
        g_free(model->regions[i]);
    }
    for (uint32_t i = 0; i < model->path_count; i++) {
        g_free(model->paths[i]->cells);
        g_free(model->paths[i]);
    }
    for (uint32_t i = 0; i < model->process_count; i++) {
        g_free(model->processes[i].positions);
        g_free((void *)model->processes[i].environment);
    }
    for (guint i = 0; i < model->region_columns->len; i++) {
        g_hash_table_unref(g_array_index(model->region_columns, struct region_column, i).values);
    }
    g_array_unref(model->region_columns);
    g_free((void *)model->regions);
    g_free((void *)model->paths);
    g_free(model->threads);
    g_free(model->ranks);
    g_free(model->processes);
    g_ptr_array_unref(model->findings);
    g_ptr_array_unref(model->tables);
    g_ptr_array_unref(model->warnings);
    g_ptr_array_unref(model->notes);
    g_ptr_array_unref(model->checks);
    g_string_chunk_free(model->strings);
    g_free(model);
}

static bool passes_through(const struct path *path, const struct region *region)
{
    while (path && path->region != region) {
        path = path->parent;
    }
    return path != NULL;
}

struct path *model_path(struct model *model, struct path *parent, struct region *region)
{
    if (region->paths && region->paths->parent == parent) {
        return region->paths;
    }
    struct path *path = g_hash_table_lookup(model->index->paths, &(struct path){.parent = parent, .region = region});
    if (path) {
        return path;
    }
    path = append_path(model);
    path->parent = parent;
    path->region = region;
    path->depth = parent->depth + 1;
    path->team = region->kind == KIND_PARALLEL ? path : parent->team;
    path->reentered = region->paths && passes_through(parent, region);
    path->next_of_region = region->paths;
    region->paths = path;
    g_hash_table_add(model->index->paths, path);
    return path;
}

enum pomp_kind path_kind(const struct path *path)
{
    return path->region ? path->region->kind : KIND_UNKNOWN;
}

const struct path *path_outermost_team(const struct path *path)
{
    const struct path *team = path->team;
    while (team && team->parent->team) {
        team = team->parent->team;
    }
    return team;
}

const struct path *path_next_below(const struct path *path, const struct path *top)
{
    if (path->first_child) {
        return path->first_child;
    }
    while (path != top && !path->next_sibling) {
        path = path->parent;
    }
    return path == top ? NULL : path->next_sibling;
}

const char *model_string(struct model *model, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    return g_string_chunk_insert_const(model->strings, valid);
}

G_GNUC_PRINTF(3, 0) static void add_sentence(struct model *model, GPtrArray *list, const char *format, va_list values)
{
    g_autofree char *text = g_strdup_vprintf(format, values);
    void *sentence = (void *)model_string(model, text);
    if (g_hash_table_add(model->index->sentences, sentence)) {
        g_ptr_array_add(list, sentence);
    }
}

void model_warn(struct model *model, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add_sentence(model, model->warnings, format, values);
    va_end(values);
}

void model_note(struct model *model, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add_sentence(model, model->notes, format, values);
    va_end(values);
}

void model_checked(struct model *model, const char *cause)
{
    g_ptr_array_add(model->checks, (char *)cause);
}

static int by_rank_number(const void *key, const void *element)
{
    uint32_t a = *(const uint32_t *)key, b = ((const struct rank *)element)->number;
    return (a > b) - (a < b);
}

uint32_t model_thread_index(const struct model *model, uint32_t rank, uint32_t number)
{
    const struct rank *found = bsearch(&rank, model->ranks, model->rank_count, sizeof *found, by_rank_number);
    return found && number < found->thread_count ? found->first_thread + number : STORED_NONE;
}

uint32_t model_ranks_on(const struct model *model, const char *host)
{
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < model->process_count; i++) {
        if (model->processes[i].host == host) {
            g_hash_table_add(ranks, GUINT_TO_POINTER(model->processes[i].rank));
        }
    }
    return MAX(g_hash_table_size(ranks), 1);
}

const struct process *model_first_process(const struct model *model)
{
    const struct process *first = model->processes;
    for (const struct process *other = first; other < model->processes + model->process_count; other++) {
        if (other->rank < first->rank || (other->rank == first->rank && other->wall_s > first->wall_s)) {
            first = other;
        }
    }
    return first;
}

enum stored_ending model_ending(const struct model *model)
{
    enum stored_ending ending = ENDED_NORMALLY;
    for (uint32_t i = 0; i < model->process_count && ending != STILL_RUNNING; i++) {
        if (model->processes[i].ending != ENDED_NORMALLY) {
            ending = model->processes[i].ending;
        }
    }
    return ending;
}

const char *ending_name(enum stored_ending ending)
{
    static const char *const names[] = {[ENDED_NORMALLY] = "normal",
                                        [ENDED_ABNORMALLY] = "abnormal",
                                        [STILL_RUNNING] = "running",
                                        [ENDED_BY_SNAPSHOT] = "snapshot"};
    return names[ending];
}
