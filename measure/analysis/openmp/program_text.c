#include "measure/analysis/openmp/program_text.h"

#include "measure/analysis/model/model_index.h"
#include "measure/analysis/samples/attribution.h"
#include "measure/platform/user_modules.h"
#include "measure/symbols/installed.h"
#include "measure/symbols/origins.h"
#include "measure/symbols/source_path.h"
#include "pomp/ctc.h"

static bool is_read_or_ours(const char *file, void *model)
{
    return !file_is_users(file) || source_of(model, file)->lines;
}

/* A binary that was rebuilt since the run still serves, since each source is checked against the run. */
static void read_modules(const struct model *model, GPtrArray *modules, GPtrArray *files, struct program_text *text)
{
    const char *library_path = g_getenv("LD_LIBRARY_PATH");
    g_autofree char *folders = g_strjoin(":", model->processes[0].directory, library_path, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < modules->len; i++) {
        char *path = modules->pdata[i];
        if (!g_hash_table_add(seen, path) || (i && (!is_user_library(path) || module_is_installed(path)))) {
            continue;
        }
        struct binary *binary = binary_open(path, path, "", WITH_LINES);
        text->lacks_binary |= !binary;
        if (binary) {
            guint known = files->len;
            binary_add_source_files(binary, files);
            text->lacks_files |= files->len == known;
            binary_add_libraries(binary, path, folders, modules);
            binary_add_thread_number_callers(binary, is_read_or_ours, (void *)model, text->unread_askers);
        }
        binary_free(binary);
    }
}

/* Debug information does not name a header that has only macros. Such a header is looked for in all the folders that
 * hold known files, and in the folders called `include` beside them. */
static void add_included(const char *file, GHashTable *folders, GPtrArray *files)
{
    g_autofree char *contents = NULL;
    if (!g_file_get_contents(file, &contents, NULL, NULL)) {
        return;
    }
    g_autoptr(GRegex) include = g_regex_new("^[ \\t]*#?[ \\t]*include[ \\t]*[\"'<]([^\"'>\\n]+)",
                                            G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GList) places = g_hash_table_get_keys(folders);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(include, contents, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        for (const GList *place = places; place; place = place->next) {
            g_autofree char *path = source_path(name, place->data);
            if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
                g_ptr_array_add(files, g_steal_pointer(&path));
            }
        }
    }
}

static GHashTable *folders_of(const GPtrArray *files)
{
    GHashTable *folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < files->len; i++) {
        if (g_path_is_absolute(files->pdata[i]) && file_is_users(files->pdata[i])) {
            char *folder = g_path_get_dirname(files->pdata[i]);
            g_hash_table_add(folders, source_path("include", folder));
            g_hash_table_add(folders, source_path("../include", folder));
            g_hash_table_add(folders, folder);
        }
    }
    return folders;
}

static void read_files(const struct model *model, GPtrArray *files, struct program_text *text)
{
    g_autoptr(GHashTable) folders = folders_of(files);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < files->len; i++) {
        char *file = files->pdata[i];
        if (!g_hash_table_add(seen, file) || !file_is_users(file)) {
            continue;
        }
        const struct source *source = source_of(model, file);
        text->lacks_files |= !source->lines;
        if (source->lines) {
            g_ptr_array_add(text->sources, (void *)source);
            add_included(file, folders, files);
        }
    }
}

struct program_text program_text_read(const struct model *model)
{
    struct program_text text = {g_ptr_array_new(), g_ptr_array_new_with_free_func(g_free), !model->process_count,
                                false};
    if (!model->process_count) {
        return text;
    }
    g_autoptr(GPtrArray) modules = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(modules, g_strdup(model->processes[0].executable));
    if (model->index->codes) {
        code_index_add_user_modules(model->index->codes, modules);
    }
    for (uint32_t i = 0; i < model->region_count; i++) {
        const struct region *region = model->regions[i];
        char module[PATH_MAX];
        ctc_get(region->ctc, CTC_MODULE, module, sizeof module);
        if (*module) {
            g_ptr_array_add(modules, g_strdup(module));
        }
        if (region->line && !region->library) {
            g_ptr_array_add(files, g_strdup(region->file));
        }
    }
    read_modules(model, modules, files, &text);
    read_files(model, files, &text);
    return text;
}

void program_text_clear(struct program_text *text)
{
    g_ptr_array_unref(text->sources);
    g_ptr_array_unref(text->unread_askers);
}
