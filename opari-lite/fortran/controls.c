/* Puts a call in place of each `pomp` directive. */
#include "opari-lite/fortran/emit.h"

#include "opari-lite/fortran/sites.h"

struct user_region {
    const struct mention *begin;
    size_t last; /* its `inst end`, or else its beginning */
    struct site site;
    char *ctc;
};

static void free_user_region(void *data)
{
    g_free(((struct user_region *)data)->ctc);
    g_free(data);
}

static void warn(const struct program *program, const struct mention *control, const char *reason)
{
    unit_warn(program->unit, program_item(program, control->item)->span.start, "\"%s\" is ignored: %s",
              control->directive->text, reason);
}

/* Finds the user region that a directive belongs to: the latest one of that name. */
static struct user_region *match(const struct mention *control, GHashTable *latest, GPtrArray *regions)
{
    enum construct construct = control->directive->leaves[0];
    g_autofree char *key = g_ascii_strdown(control->directive->argument, -1);
    struct user_region *region = g_hash_table_lookup(latest, key);
    if (construct == CONSTRUCT_INST_BEGIN) {
        region = g_new0(struct user_region, 1);
        *region = (struct user_region){.begin = control, .last = control->item};
        g_ptr_array_add(regions, region);
        g_hash_table_insert(latest, g_steal_pointer(&key), region);
    } else if (region && construct == CONSTRUCT_INST_END) {
        region->last = control->item;
    }
    return region;
}

static struct site site_for(struct code *code, const struct mention *control, struct user_region *region)
{
    if (!region->ctc) {
        struct context context = {.kind = KIND_USER,
                                  .extent = program_extent(code->program, region->begin->item, region->last),
                                  .name = region->begin->directive->argument};
        region->ctc = context_string(code->program->unit, &context);
        region->site = site_new(control->scope, region->ctc);
    }
    if (region->site.scope == control->scope) {
        return region->site;
    }
    /* Equal strings name one region, so it may end in another procedure. */
    struct site site = site_new(control->scope, region->ctc);
    site_raise(code, site, POMP_EVENT_Get_handle, NULL);
    return site;
}

static bool is_usable(const struct program *program, const struct mention *control)
{
    const struct construct_row *row = &construct_table[control->directive->leaves[0]];
    const char *name = control->directive->argument;
    if (!program_admits_code(control->scope, control->region) || (control->loop && control->loop->pure)) {
        warn(program, control, "no call may stand here");
        return false;
    }
    if (row->kind == KIND_USER && (!name || !*name)) {
        warn(program, control, "it needs a name in parentheses");
        return false;
    }
    return levels_allow(&program->unit->options->levels, row->before);
}

void controls_rewrite(struct program *program)
{
    g_autoptr(GHashTable) latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) regions = g_ptr_array_new_with_free_func(free_user_region);
    g_autoptr(GPtrArray) pairs = g_ptr_array_new();
    for (guint i = 0; i < program->controls->len; i++) {
        struct mention *control = &g_array_index(program->controls, struct mention, i);
        if (!is_usable(program, control)) {
            continue;
        }
        bool is_named = construct_table[control->directive->leaves[0]].kind == KIND_USER;
        struct user_region *region = is_named ? match(control, latest, regions) : NULL;
        if (is_named && !region) {
            warn(program, control, "no \"inst begin\" of that name comes before it");
        } else {
            g_ptr_array_add(pairs, control);
            g_ptr_array_add(pairs, region);
        }
    }
    for (guint i = 0; i < pairs->len; i += 2) {
        const struct mention *control = pairs->pdata[i];
        struct user_region *region = pairs->pdata[i + 1];
        AUTO_CODE code = code_new(program, control->item);
        struct site site = region ? site_for(&code, control, region) : (struct site){.scope = control->scope};
        site_raise(&code, site, construct_table[control->directive->leaves[0]].before, NULL);
        code_replace(&code, control->item);
    }
}
