#include "opari-lite/rewrite/tree.h"

#include "opari-lite/rewrite/expression.h"

#include <string.h>

struct tree {
    GPtrArray *nodes;
    GHashTable *uses[USE_COUNT]; /* a name -> its places */
    GArray *calls;
    GHashTable *threadprivate;
};

static void clear_loop(void *data)
{
    struct loop_header *header = data;
    g_free(header->counter);
    g_free(header->first);
    g_free(header->limit);
    g_free(header->step);
}

static void free_node(void *data)
{
    g_clear_pointer(&((struct node *)data)->loops, g_array_unref);
    g_free(data);
}

static GArray *places_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(size_t));
}

struct tree *tree_new(void)
{
    struct tree *tree = g_new(struct tree, 1);
    tree->nodes = g_ptr_array_new_with_free_func(free_node);
    for (int use = 0; use < USE_COUNT; use++) {
        tree->uses[use] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    }
    tree->calls = places_new();
    tree->threadprivate = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return tree;
}

void tree_free(struct tree *tree)
{
    g_ptr_array_unref(tree->nodes);
    for (int use = 0; use < USE_COUNT; use++) {
        g_hash_table_unref(tree->uses[use]);
    }
    g_array_unref(tree->calls);
    g_hash_table_unref(tree->threadprivate);
    g_free(tree);
}

/* A section, or a directive without events, is no construct that can be cancelled. */
static void mark_cancelled(struct node *node)
{
    for (; node; node = node->parent) {
        node->cancelled = true;
        enum pomp_kind kind = construct_table[node->directive->leaves[0]].kind;
        if (kind != KIND_SECTION && kind != KIND_UNKNOWN) {
            return;
        }
    }
}

static bool may_make_tasks(const struct directive *directive)
{
    return directive_has_leaf(directive, CONSTRUCT_TASK) || directive_has_leaf(directive, CONSTRUCT_TASKLOOP) ||
           directive_has_leaf(directive, CONSTRUCT_METADIRECTIVE) ||
           (directive_has_trait(directive, TRAIT_SWITCH) && directive_clause(directive, "nowait"));
}

/* A task copies the private variables around it, unless it says otherwise. */
static void note_tasks(struct tree *tree, const struct node *node, size_t place)
{
    const struct directive *directive = node->directive;
    bool is_task = directive_has_leaf(directive, CONSTRUCT_TASK) || directive_has_leaf(directive, CONSTRUCT_TASKLOOP);
    bool shares_all = !is_task || directive_has_modifier(directive, "default", "shared");
    for (struct node *around = node->parent; around && !(around->has_tasks && around->tasks_share_all >= shares_all);
         around = around->parent) {
        around->has_tasks = true;
        around->tasks_share_all |= shares_all;
    }
    AUTO_EXPRESSION shared = expression_new();
    for (size_t i = 0; i < directive->clause_count; i++) {
        const struct clause *clause = &directive->clauses[i];
        if (strcmp(clause->name, "shared") == 0 || strcmp(clause->name, "lastprivate") == 0) {
            expression_add(&shared, clause->arguments, directive->language);
        }
    }
    for (guint i = 0; i < shared.variables->len; i++) {
        tree_note_use(tree, USE_EXPOSED, shared.variables->pdata[i], strlen(shared.variables->pdata[i]), place);
    }
}

/* Each may get a variable, and Fortran limits the length of the directive that lists those. */
static void note_point(struct node *node)
{
    enum { MOST_POINTS = 16 };
    struct node *latest = node->parent->points;
    if (!latest || latest->point_number < MOST_POINTS) {
        node->point_number = latest ? latest->point_number + 1 : 1;
        node->next_point = latest;
        node->parent->points = node;
    }
}

struct node *tree_add(struct tree *tree, struct node *parent, const struct directive *directive, size_t place)
{
    struct node *node = g_new(struct node, 1);
    *node = (struct node){.tree = tree, .parent = parent, .directive = directive};
    g_ptr_array_add(tree->nodes, node);
    if (directive_has_trait(directive, TRAIT_CANCELS)) {
        mark_cancelled(parent);
    }
    if (parent && node_is(node, CONSTRUCT_SCAN)) {
        parent->has_scan = true;
    }
    if (parent && (node_is(node, CONSTRUCT_ATOMIC) || node_is(node, CONSTRUCT_FLUSH))) {
        note_point(node);
    }
    if (may_make_tasks(directive)) {
        note_tasks(tree, node, place);
    }
    return node;
}

void node_note_last(struct node *node)
{
    node->is_last = true;
    node->next_last = node->parent->last_inner;
    node->parent->last_inner = node;
}

void node_add_loop(struct node *node, struct loop_header header)
{
    if (!node->loops) {
        node->loops = g_array_new(FALSE, FALSE, sizeof header);
        g_array_set_clear_func(node->loops, clear_loop);
    }
    g_array_append_val(node->loops, header);
}

void tree_note_use(struct tree *tree, enum name_use use, const char *name, size_t length, size_t place)
{
    g_autofree char *key = g_strndup(name, length);
    GArray *places = g_hash_table_lookup(tree->uses[use], key);
    if (!places) {
        places = places_new();
        g_hash_table_insert(tree->uses[use], g_steal_pointer(&key), places);
    }
    g_array_append_val(places, place);
}

void tree_note_call(struct tree *tree, size_t place)
{
    g_array_append_val(tree->calls, place);
}

void tree_note_threadprivate(struct tree *tree, const struct directive *directive)
{
    AUTO_EXPRESSION list = expression_new();
    expression_add(&list, directive->argument, directive->language);
    for (guint i = 0; i < list.variables->len; i++) {
        g_hash_table_add(tree->threadprivate, g_strdup(list.variables->pdata[i]));
    }
}

bool tree_has_threadprivate(const struct tree *tree, const char *name)
{
    return g_hash_table_contains(tree->threadprivate, name);
}

static bool any_in_body(const struct node *node, const GArray *places)
{
    guint low = 0, high = places ? places->len : 0;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        size_t place = g_array_index(places, size_t, middle);
        if (place < node->body_start) {
            low = middle + 1;
        } else if (place > node->body_end) {
            high = middle;
        } else {
            return true;
        }
    }
    return false;
}

bool body_uses(const struct node *node, enum name_use use, const char *name)
{
    return any_in_body(node, g_hash_table_lookup(node->tree->uses[use], name));
}

bool body_calls(const struct node *node)
{
    return any_in_body(node, node->tree->calls);
}

bool node_is(const struct node *node, enum construct construct)
{
    return node && node->directive->leaf_count == 1 && node->directive->leaves[0] == construct;
}

bool node_has_clause(const struct node *node, const char *name)
{
    return directive_clause(node->directive, name) || directive_clause(node->end, name);
}
