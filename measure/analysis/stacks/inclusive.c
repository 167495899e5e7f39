/* Only the stacks of a team's first thread reach back to the functions that started it. So the whole team's time goes
 * to those functions in the proportions of that thread's samples. */
#include "measure/analysis/stacks/inclusive.h"

#include "measure/analysis/findings/wording.h"
#include "measure/analysis/stacks/stacks.h"
#include "measure/platform/hash.h"

struct function {
    const struct stack_frame *heaviest; /* gives the name and the place */
    double heaviest_s, work_s, own_s, wait_s;
};

/* A function within an outermost team, or with path 0 in the serial code. */
struct share_key {
    const char *name;
    uintptr_t team;
};

struct share {
    struct share_key key;
    double inside_s, starting_s;
};

struct team {
    double work_s, wait_s, starting_s;
};

struct sums {
    const struct model *model;
    GHashTable *functions, *shares;
    struct team *teams; /* by path */
};

static guint hash_key(const void *key)
{
    return (guint)hash_bytes(key, sizeof(struct share_key));
}

static gboolean equal_keys(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct share_key)) == 0;
}

static uint32_t team_index(const struct path *path)
{
    const struct path *team = path_outermost_team(path);
    return team ? team->index : 0;
}

static struct function *function_of(const struct sums *sums, const char *name)
{
    struct function *function = g_hash_table_lookup(sums->functions, name);
    if (!function) {
        function = g_new0(struct function, 1);
        g_hash_table_insert(sums->functions, (void *)name, function);
    }
    return function;
}

static struct share *share_of(const struct sums *sums, struct share_key key)
{
    struct share *share = g_hash_table_lookup(sums->shares, &key);
    if (!share) {
        share = g_new(struct share, 1);
        *share = (struct share){.key = key};
        g_hash_table_add(sums->shares, share);
    }
    return share;
}

static bool is_recursive(const struct stack_frame *frames, const struct stack_frame *frame)
{
    uint32_t caller = frame->caller;
    while (caller != STORED_NONE && frames[caller].name != frame->name) {
        caller = frames[caller].caller;
    }
    return caller != STORED_NONE;
}

/* What a library calls within itself is of no use to its user. */
static bool is_listed(const struct stack_frame *frames, const struct stack_frame *frame)
{
    return frame->kind == FRAME_OWN ||
           (frame->kind == FRAME_LIBRARY && (frame->caller == STORED_NONE || frames[frame->caller].kind == FRAME_OWN));
}

static void add_frames(struct sums *sums, const GArray *array, bool are_starters)
{
    const struct stack_frame *frames = (const void *)array->data;
    g_autofree double *total_s = g_new0(double, array->len), *own_s = g_new0(double, array->len);
    for (guint i = array->len; i-- > 0;) {
        const struct stack_frame *frame = &frames[i];
        uint32_t team = team_index(sums->model->paths[frame->path]);
        total_s[i] += frame->self_s;
        own_s[i] += frame->self_s;
        if (frame->caller != STORED_NONE) {
            total_s[frame->caller] += total_s[i];
            own_s[frame->caller] += is_listed(frames, frame) ? 0 : own_s[i];
        }
        sums->teams[team].starting_s += are_starters ? frame->self_s : 0;
        if (!is_listed(frames, frame)) {
            continue;
        }
        struct function *function = function_of(sums, frame->name);
        function->own_s += are_starters ? 0 : own_s[i];
        if (total_s[i] >= function->heaviest_s) {
            function->heaviest = frame;
            function->heaviest_s = total_s[i];
        }
        struct share *share = share_of(sums, (struct share_key){frame->name, team});
        *(are_starters ? &share->starting_s : &share->inside_s) += is_recursive(frames, frame) ? 0 : total_s[i];
    }
}

static int by_team(const void *left, const void *right)
{
    const struct share *a = left, *b = right;
    return (a->key.team > b->key.team) - (a->key.team < b->key.team);
}

static void add_teams(struct sums *sums)
{
    for (uint32_t i = 0; i < sums->model->path_count; i++) {
        const struct path *path = sums->model->paths[i];
        struct team *team = &sums->teams[team_index(path)];
        double work_s = path_work_s(path);
        team->work_s += work_s;
        team->wait_s +=
            MAX(0, path->totals.self_s + path->totals.wait_s + path->totals.fork_s - path->totals.overhead_s - work_s);
    }
    /* In a fixed order, so that rounding does not swap equal rows from one report to the next. */
    g_autoptr(GList) shares = g_list_sort(g_hash_table_get_values(sums->shares), by_team);
    for (const GList *link = shares; link; link = link->next) {
        const struct share *share = link->data;
        const struct team *team = &sums->teams[share->key.team];
        struct function *function = function_of(sums, share->key.name);
        double started = team->starting_s > 0 ? share->starting_s / team->starting_s : 0;
        function->work_s += started * team->work_s + (1 - started) * share->inside_s;
        function->wait_s += started * team->wait_s;
    }
}

static int by_time(const void *left, const void *right)
{
    const struct function *a = left, *b = right;
    double a_s = a->work_s + a->wait_s, b_s = b->work_s + b->wait_s;
    return a_s != b_s ? (a_s < b_s) - (a_s > b_s) : strcmp(a->heaviest->name, b->heaviest->name);
}

static const struct table *table_of(struct model *model, GHashTable *functions)
{
    static const struct column columns[] = {
        {"function", "Function", COLUMN_TEXT}, {"place", "A hot line", COLUMN_TEXT},
        {"work_s", "Work", COLUMN_SECONDS},    {"wait_s", "Waiting", COLUMN_SECONDS},
        {"share", "Share", COLUMN_SHARE},      {"own_s", "In itself", COLUMN_SECONDS}};
    struct table *table = table_add(
        model, &(struct table){.key = "inclusive_functions",
                               .title = "Functions, with all that they call",
                               .section = SECTION_SOURCE,
                               .note = "Summed over threads, and estimated from samples. Work and waiting include the "
                                       "parallel regions that a function starts. Work includes MPI calls and blocked "
                                       "time. The share is of all threads' time.",
                               TABLE_COLUMNS(columns)});
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_values(functions), by_time);
    for (const GList *link = sorted; link; link = link->next) {
        const struct function *function = link->data;
        const struct stack_frame *frame = function->heaviest;
        struct words place = say_place(
            &(struct region){.file = frame->kind == FRAME_OWN ? frame->file : "", .line = frame->line, .label = ""});
        table_add_row(model, table,
                      (union value[]){{.text = frame->name},
                                      {.text = place.text},
                                      {.number = function->work_s},
                                      {.number = function->wait_s},
                                      {.number = (function->work_s + function->wait_s) / model->seconds[METRIC_TIME]},
                                      {.number = function->own_s}});
    }
    return table;
}

const struct table *add_inclusive_table(struct model *model)
{
    g_autoptr(GArray) starters = g_array_new(false, false, sizeof(struct stack_frame));
    g_autoptr(GArray) frames = stacks_read(model, starters);
    g_autoptr(GHashTable) functions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) shares = g_hash_table_new_full(hash_key, equal_keys, NULL, g_free);
    g_autofree struct team *teams = g_new0(struct team, model->path_count);
    struct sums sums = {model, functions, shares, teams};
    add_frames(&sums, frames, false);
    add_frames(&sums, starters, true);
    add_teams(&sums);
    return table_of(model, functions);
}
