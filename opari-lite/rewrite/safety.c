#include "opari-lite/rewrite/safety.h"

#include "opari-lite/directive/split.h"
#include "opari-lite/rewrite/expression.h"

#include <string.h>

static const char *const fresh_copies[] = {"private", "lastprivate", "reduction", "linear", NULL};
static const char *const initialized_copies[] = {"firstprivate", NULL};
static const char *const lasting_copies[] = {"private", "firstprivate", "lastprivate", "linear", NULL};
static const char *const same_values[] = {"shared", "firstprivate", NULL};

static struct expression listed_in(const struct node *node, const char *const *clauses)
{
    const struct directive *directive = node->directive;
    struct expression list = expression_new();
    for (size_t i = 0; i < directive->clause_count; i++) {
        if (g_strv_contains(clauses, directive->clauses[i].name)) {
            expression_add(&list, directive->clauses[i].arguments, directive->language);
        }
    }
    return list;
}

static bool is_counter(const struct node *node, const char *name)
{
    for (guint i = 0; node->loops && i < node->loops->len; i++) {
        if (g_strcmp0(node_loop(node, i)->counter, name) == 0) {
            return true;
        }
    }
    return false;
}

/* The loops' own counters apart, here and in the next two. */
static bool names_any_listed(const struct node *node, const struct expression *expression, const char *const *clauses)
{
    AUTO_EXPRESSION list = listed_in(node, clauses);
    for (guint i = 0; i < expression->variables->len; i++) {
        const char *name = expression->variables->pdata[i];
        if (expression_names(&list, name) && !is_counter(node, name)) {
            return true;
        }
    }
    return false;
}

static bool names_only_listed(const struct node *node, const struct expression *expression, const char *const *clauses)
{
    AUTO_EXPRESSION list = listed_in(node, clauses);
    for (guint i = 0; i < expression->variables->len; i++) {
        const char *name = expression->variables->pdata[i];
        if (!expression_names(&list, name) && !is_counter(node, name)) {
            return false;
        }
    }
    return true;
}

static bool body_uses_any(const struct node *node, enum name_use use, const struct expression *expression)
{
    const GPtrArray *lists[] = {expression->variables, expression->components};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (guint i = 0; i < lists[list]->len; i++) {
            if (body_uses(node, use, lists[list]->pdata[i]) && !is_counter(node, lists[list]->pdata[i])) {
                return true;
            }
        }
    }
    return false;
}

/* Whether it has one value before the team starts and on each of its threads, at any time during the construct. */
static bool is_steady(const struct node *node, const struct expression *expression)
{
    for (guint i = 0; i < expression->variables->len; i++) {
        if (tree_has_threadprivate(node->tree, expression->variables->pdata[i])) {
            return false;
        }
    }
    return !expression->assigns && !expression->asks_runtime && !names_any_listed(node, expression, fresh_copies) &&
           !body_uses_any(node, USE_ASSIGNED, expression);
}

static bool has_default(const struct directive *directive)
{
    return directive_clause(directive, "default") && !directive_has_modifier(directive, "default", "shared");
}

/* Whether an expression that the combined construct may evaluate once, ahead of the team, can stand inside it. */
static bool may_move_into_team(const struct node *node, const struct expression *expression)
{
    return is_steady(node, expression) && !expression->calls &&
           (!has_default(node->directive) || names_only_listed(node, expression, same_values));
}

static bool clauses_may_move(const struct node *node)
{
    const struct directive *directive = node->directive;
    const struct clause *filter = directive_clause(directive, "filter");
    AUTO_EXPRESSION values = expression_new();
    expression_add(&values, split_chunk(directive), directive->language);
    expression_add(&values, filter ? filter->arguments : NULL, directive->language);
    for (guint i = 0; i < values.variables->len; i++) {
        if (is_counter(node, values.variables->pdata[i])) {
            return false;
        }
    }
    return may_move_into_team(node, &values);
}

/* A step that is computed inside the team can keep the loop from being vectorised. */
static bool is_computed(const char *step)
{
    AUTO_EXPRESSION value = expression_new();
    expression_add(&value, step, LANGUAGE_FORTRAN);
    return value.variables->len && strpbrk(step, "+-*/");
}

/* Fortran evaluates a DO statement once. C evaluates a loop's test any number of times, so that may hold calls; but a
 * pointer or iterator into a `firstprivate` copy is not one into the original. */
static bool header_may_move(const struct node *node, const struct loop_header *header)
{
    enum source_language language = node->directive->language;
    AUTO_EXPRESSION values = expression_new();
    expression_add(&values, header->first, language);
    if (header->counter && expression_names(&values, header->counter)) {
        return false;
    }
    expression_add(&values, header->limit, language);
    expression_add(&values, header->step, language);
    if (language == LANGUAGE_FORTRAN) {
        return !(header->counter && expression_names(&values, header->counter)) && !is_computed(header->step) &&
               may_move_into_team(node, &values);
    }
    return is_steady(node, &values) &&
           (header->counts_integers || !names_any_listed(node, &values, initialized_copies));
}

static bool headers_may_move(const struct node *node)
{
    for (guint i = 0; node->loops && i < node->loops->len; i++) {
        if (!header_may_move(node, node_loop(node, i))) {
            return false;
        }
    }
    return node->loops || directive_association(node->directive) != ASSOCIATION_LOOP;
}

/* Whether its body may give away the address of one of its private copies. What is assigned is no array of C. */
static bool lends_copies(const struct node *node)
{
    AUTO_EXPRESSION copies = listed_in(node, lasting_copies);
    for (guint i = 0; i < copies.variables->len; i++) {
        const char *name = copies.variables->pdata[i];
        if (!is_counter(node, name) &&
            (node->has_functions || node->tasks_share_all || body_uses(node, USE_EXPOSED, name) ||
             (body_uses(node, USE_DECAYS, name) && !body_uses(node, USE_ASSIGNED, name)))) {
            return true;
        }
    }
    return directive_has_modifier(node->directive, "default", "private") ||
           directive_has_modifier(node->directive, "default", "firstprivate");
}

/* The construct's own barrier completes its tasks while its copies still exist. */
static bool tasks_may_use_copies(const struct node *node)
{
    return node->has_tasks && lends_copies(node);
}

/* Fortran's team would share the originals of private variables, which a `default` further out may not allow. */
static bool needs_unlisted_originals(const struct node *node)
{
    const struct node *outer = node->parent;
    while (outer && !has_default(outer->directive)) {
        outer = outer->parent;
    }
    return outer && node->directive->language == LANGUAGE_FORTRAN && has_default(node->directive) &&
           node_has_clause(node, "private");
}

static bool parts_mean_the_same(const struct node *node)
{
    const struct directive *directive = node->directive;
    bool is_waited_for = directive_has_trait(directive, TRAIT_BARRIER);
    return split_is_possible(directive) && !node->cancelled && !(is_waited_for && tasks_may_use_copies(node)) &&
           !needs_unlisted_originals(node) && clauses_may_move(node) && headers_may_move(node);
}

/* An implicit barrier is a cancellation point of the team wherever it is; an explicit one only directly inside it. */
static bool is_deep_in_cancelled_team(const struct node *node)
{
    const struct node *team = node->parent;
    while (team && !directive_has_leaf(team->directive, CONSTRUCT_PARALLEL)) {
        team = team->parent;
    }
    return team && team != node->parent && team->cancelled;
}

static bool barrier_may_follow(const struct node *node)
{
    const struct directive *directive = node->directive;
    bool takes_nowait = (construct_table[directive->leaves[0]].traits & TRAIT_BARRIER) &&
                        directive->leaves[0] != CONSTRUCT_LOOP && !node->cancelled &&
                        !node_has_clause(node, "copyprivate") &&
                        !directive_has_modifier(directive, "reduction", "task");
    return takes_nowait && !node_has_clause(node, "nowait") && !is_deep_in_cancelled_team(node) &&
           !tasks_may_use_copies(node);
}

/* A function that gets the address of a copy may make a task with it, and then the barrier must not be dropped. */
static bool barrier_may_end_team(const struct node *node)
{
    const struct node *team = node->parent;
    return node_is(team, CONSTRUCT_PARALLEL) && node->is_last && !team->cancelled && barrier_may_follow(node) &&
           !(body_calls(node) && lends_copies(node));
}

static bool is_untied_task(const struct node *node)
{
    return node_is(node, CONSTRUCT_TASK) && node_has_clause(node, "untied");
}

bool may_rewrite(const struct node *node, enum rewrite rewrite)
{
    static bool (*const conditions[])(const struct node *) = {
#define REWRITE(name, condition) condition,
#include "opari-lite/rewrite/rewrites.def"
#undef REWRITE
    };
    return conditions[rewrite](node);
}

bool may_open_loop(const struct node *node)
{
    const struct clause *ordered = directive_clause(node->directive, "ordered");
    return node->loops && !node->has_scan && !directive_has_trait(node->directive, TRAIT_SEALED) &&
           !(ordered && ordered->arguments && strcmp(ordered->arguments, "1") != 0);
}

bool may_open_single_loop(const struct node *node)
{
    return may_open_loop(node) && node->loops->len == 1;
}

const char *obstacle_to_numbering(const struct node *node)
{
    if (!may_open_single_loop(node) || !node_loop(node, 0)->counter) {
        return "they need one loop with a counter, and no simd or scan";
    }
    const struct loop_header *header = node_loop(node, 0);
    AUTO_EXPRESSION values = expression_new();
    expression_add(&values, header->first, node->directive->language);
    expression_add(&values, header->step, node->directive->language);
    /* Fortran reads them once, ahead of the loop. C reads them in each iteration, by when the body may have changed
     * them, or freed the memory behind a pointer. */
    bool may_change = node->directive->language != LANGUAGE_FORTRAN &&
                      (values.dereferences || body_uses_any(node, USE_ASSIGNED, &values) ||
                       body_uses_any(node, USE_ADDRESSED, &values));
    bool can_repeat = !may_change && !values.assigns && !values.calls &&
                      !names_any_listed(node, &values, fresh_copies) && !expression_names(&values, header->counter);
    return can_repeat ? NULL : "its first value or step may change or have side effects; put it into a constant";
}

const char *loop_chunk_size(const struct node *node)
{
    const struct clause *schedule = directive_clause(node->directive, "schedule");
    const char *chunk = split_chunk(node->directive);
    if (!schedule || !schedule->arguments || strcasestr(schedule->arguments, "guided")) {
        return "0";
    }
    if (!chunk) {
        return strcasestr(schedule->arguments, "dynamic") ? "1" : "0";
    }
    return may_have_effects(chunk, node->directive->language) ? "0" : chunk;
}
