/* A profile puts a task beside the one that it ran inside, and does not note who made it. So its paths seldom show a
 * recursion directly. */
#include "measure/analysis/openmp/recursion.h"

#include "measure/analysis/openmp/mentions.h"

/* The task's code reaches a construct, such as a taskwait, that follows it in its own function. */
static bool reenters_its_function(const struct path *task, uint32_t last_line)
{
    const struct region *own = task->region;
    for (const struct path *path = task->first_child; path; path = path_next_below(path, task)) {
        const struct region *other = path->region;
        if (*own->function && g_str_equal(other->function, own->function) && other->file == own->file && last_line &&
            other->line > last_line) {
            return true;
        }
    }
    return false;
}

/* Whether these lines call the function that holds them, also by way of others in the same file. */
static bool calls_its_function(const struct source *source, const char *function, uint32_t first, uint32_t last)
{
    struct mentions *mentions = mentions_new();
    mentions_add(mentions, source);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) callees = g_ptr_array_new();
    g_ptr_array_add(callees, (void *)mentions_of(mentions, function));
    bool is_called = false;
    for (guint i = 0; i < callees->len && !is_called; i++) {
        const GArray *calls = ((const struct name_uses *)callees->pdata[i])->mentions;
        for (guint k = 0; k < calls->len; k++) {
            const struct mention *call = &g_array_index(calls, struct mention, k);
            is_called |= call->is_call && call->line >= first && call->line <= last;
            if (call->is_call && call->owner && g_hash_table_add(seen, (void *)call->owner)) {
                g_ptr_array_add(callees, (void *)mentions_of(mentions, call->owner));
            }
        }
    }
    mentions_free(mentions);
    return is_called;
}

bool task_is_recursive(const struct model *model, const struct region *task)
{
    const struct source *source = source_of(model, task->file);
    uint32_t last = source_region_end(source, task);
    for (const struct path *path = task->paths; path; path = path->next_of_region) {
        if (path->recursive || path->reentered || reenters_its_function(path, last)) {
            return true;
        }
    }
    g_autofree char *function = text_group(task->function, "(\\w+)(?:<.*>)?$");
    return function && calls_its_function(source, function, task->line, last);
}
