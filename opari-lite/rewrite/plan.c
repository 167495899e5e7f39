#include "opari-lite/rewrite/plan.h"

#include "opari-lite/directive/split.h"
#include "opari-lite/rewrite/expression.h"
#include "opari-lite/rewrite/safety.h"
#include "opari-lite/rewrite/tunable.h"
#include "opari-lite/source/quirks.h"

#include <string.h>

struct planner {
    struct construct_plan *plan;
    struct unit *unit;
    const struct node *node;
    const struct directive *directive;
    const struct construct_facts *facts;
    size_t offset;
    long tunable_id;
};

static bool allows(const struct planner *planner, enum pomp_event event)
{
    return event != POMP_EVENT_None && !planner->node->silent && levels_allow(&planner->unit->options->levels, event);
}

static void push(struct steps *steps, enum pomp_event step)
{
    steps->list[steps->count++] = step;
}

static void push_allowed(const struct planner *planner, struct steps *steps, enum pomp_event event)
{
    if (allows(planner, event)) {
        push(steps, event);
    }
}

static bool has_clause(const struct planner *planner, const char *name)
{
    return node_has_clause(planner->node, name);
}

/* One of the directive's constructs is for each part; `simd` goes with the one before it. */
static struct part *add_part(const struct planner *planner)
{
    struct part *part = &planner->plan->parts[planner->plan->part_count];
    part->construct = planner->directive->leaves[planner->plan->part_count++];
    return part;
}

static struct context context_of(const struct planner *planner, const struct part *part)
{
    const struct directive *directive = planner->directive;
    const struct clause *schedule = directive_clause(directive, "schedule");
    enum pomp_kind kind = construct_table[part->construct].kind;
    return (struct context){.kind = kind,
                            .extent = planner->facts->extent,
                            .name = kind == KIND_CRITICAL ? directive->argument : NULL,
                            .directive = directive->text,
                            .schedule = schedule && kind == KIND_LOOP ? schedule->arguments : NULL,
                            .tunable_id = kind == KIND_LOOP || directive->leaf_count == 1 ? planner->tunable_id : 0};
}

static void describe(const struct planner *planner, struct part *part, struct context context)
{
    context.hidden_tasks = context.kind == KIND_TASKLOOP && !part->begin.count;
    if (part->before.count || part->begin.count || part->is_tally) {
        part->ctc = context_string(planner->unit, &context);
    }
}

/* Whether the team's closing event would otherwise take from the compiler the choice to drop this barrier. */
static bool leaves_barrier_to_team(const struct unit *unit, const struct node *node)
{
    return has_quirk(unit->options, QUIRK_MAY_DROP_LAST_BARRIER) && may_rewrite(node, REWRITE_LAST_BARRIER) &&
           !node->parent->silent && levels_allow(&unit->options->levels, POMP_EVENT_Parallel_end);
}

static bool takes_last_barrier(const struct unit *unit, const struct node *team)
{
    const struct node *last = team->last_inner;
    while (last && !leaves_barrier_to_team(unit, last)) {
        last = last->next_last;
    }
    return last != NULL;
}

static void make_barrier_explicit(struct part *part)
{
    part->add_nowait = true;
    if (part->before.count) {
        push(&part->after, POMP_EVENT_Implicit_barrier_enter);
    }
    push(&part->after, STEP_BARRIER);
    if (part->before.count) {
        push(&part->after, POMP_EVENT_Implicit_barrier_exit);
    }
}

/* Whether the compiler may put a barrier inside the construct, before its closing events. */
static bool may_hold_barrier(const struct planner *planner, const struct part *part)
{
    return part->construct == CONSTRUCT_WORKSHARE || planner->node->has_scan || has_clause(planner, "linear") ||
           (has_clause(planner, "lastprivate") && has_clause(planner, "firstprivate"));
}

static void plan_barrier(const struct planner *planner, struct part *part, struct context *context)
{
    const struct instrument_options *options = planner->unit->options;
    bool is_split = planner->plan->is_split;
    bool would_double = has_quirk(options, QUIRK_WRITE_BACK_KEEPS_BARRIER) &&
                        (has_clause(planner, "lastprivate") || has_clause(planner, "linear"));
    if (has_clause(planner, "nowait")) {
        context->has_nowait = true;
    } else if (is_split ? !has_quirk(options, QUIRK_COMBINED_KEEPS_BARRIER)
                        : leaves_barrier_to_team(planner->unit, planner->node)) {
        part->add_nowait = context->has_nowait = true;
    } else if (is_split ||
               (part->before.count && !would_double && may_rewrite(planner->node, REWRITE_EXPLICIT_BARRIER))) {
        make_barrier_explicit(part);
    } else {
        context->hidden_barrier = true;
    }
    context->ends_team =
        context->has_nowait && planner->node->is_last && node_is(planner->node->parent, CONSTRUCT_PARALLEL);
    /* Naming the construct brings in the library that sees such barriers. */
    if ((context->hidden_barrier || would_double || may_hold_barrier(planner, part)) && part->before.count &&
        (context->kind == KIND_LOOP || context->kind == KIND_SECTIONS || context->kind == KIND_WORKSHARE)) {
        push(&part->before, POMP_EVENT_Whole_construct);
    }
}

enum pomp_event plan_tallied_event(const struct unit *unit, const struct node *node)
{
    enum pomp_event event = construct_table[node->directive->leaves[0]].before;
    return node->point_number && !node->silent && levels_allow(&unit->options->levels, event) ? event : POMP_EVENT_None;
}

/* Cancellation would skip their end. */
static void plan_tallies(const struct planner *planner, struct steps *opening, struct steps *closing)
{
    const struct node *node = planner->node;
    planner->plan->keeps_tallies = node->points && planner->unit->options->is_for_our_library &&
                                   planner->facts->can_keep_tallies && !node->cancelled;
    if (planner->plan->keeps_tallies) {
        push(opening, STEP_START_TALLIES);
        push(closing, STEP_END_TALLIES);
    }
}

static bool can_measure(const struct planner *planner, const struct part *part)
{
    const struct node *around = planner->node->parent;
    if (part->construct != CONSTRUCT_LOOP) {
        return part->construct != CONSTRUCT_ORDERED || !has_clause(planner, "simd");
    }
    if (has_clause(planner, "bind")) {
        return directive_has_modifier(planner->directive, "bind", "parallel");
    }
    return part > planner->plan->parts || (node_is(around, CONSTRUCT_PARALLEL) && !around->has_functions);
}

static bool can_enter_body(const struct planner *planner, const struct part *part)
{
    const struct directive *directive = planner->directive;
    if (part->construct == CONSTRUCT_TASKLOOP) {
        return planner->facts->long_iterations && may_open_single_loop(planner->node);
    }
    return planner->plan->is_split ||
           (directive->leaf_count == 1 && directive_association(directive) != ASSOCIATION_NONE);
}

static void plan_body(const struct planner *planner, struct part *part)
{
    const struct construct_row *row = &construct_table[part->construct];
    if (!can_enter_body(planner, part)) {
        return;
    }
    if (part->construct == CONSTRUCT_PARALLEL) {
        push_allowed(planner, &part->before, POMP_EVENT_Parallel_team);
        push_allowed(planner, &part->begin, POMP_EVENT_Parallel_member);
    }
    push_allowed(planner, &part->begin, row->begin);
    if (node_is(planner->node, CONSTRUCT_PARALLEL) && part->begin.count) {
        plan_tallies(planner, &part->begin, &part->end);
    }
    push_allowed(planner, &part->end, row->end);
    part->has_token = part->begin.count && (row->kind == KIND_PARALLEL || row->kind == KIND_TASK);
    if (takes_last_barrier(planner->unit, planner->node)) {
        push(&part->end, STEP_LAST_BARRIER);
        planner->plan->has_last_barrier = true;
    }
}

static void warn_of_no_chunks(const struct planner *planner, const char *obstacle)
{
    unit_warn(planner->unit, planner->offset, "this loop has no chunk or iteration events: %s", obstacle);
}

static void plan_iterations(const struct planner *planner, struct part *part)
{
    if (allows(planner, POMP_EVENT_Loop_chunk_begin)) {
        const char *obstacle = obstacle_to_numbering(planner->node);
        part->has_chunks = !obstacle && planner->facts->can_count;
        if (obstacle) {
            warn_of_no_chunks(planner, obstacle);
        }
    }
    part->counts = allows(planner, POMP_EVENT_Loop_count) && planner->facts->can_count && may_open_loop(planner->node);
    if (part->counts) {
        plan_tallies(planner, &part->before, &part->after);
    }
}

/* The runtime waits before a task that it runs at once, for its dependences, and after it, for its event. Where that
 * may be any task, the copies that C++ makes for it would count as waiting. */
static bool task_may_wait(const struct planner *planner, const struct part *part)
{
    const struct instrument_options *options = planner->unit->options;
    bool may_run_at_once = has_clause(planner, "if") ||
                           (has_quirk(options, QUIRK_RUNS_TASKS_AT_ONCE) && options->language != LANGUAGE_CXX);
    return part->construct == CONSTRUCT_TASK && part->begin.count && planner->facts->stays_on_thread &&
           may_run_at_once && (has_clause(planner, "depend") || has_clause(planner, "detach"));
}

static void plan_hidden_wait(const struct planner *planner, struct part *part)
{
    if (allows(planner, POMP_EVENT_Wait_begin) && task_may_wait(planner, part)) {
        push(&part->before, POMP_EVENT_Wait_begin);
        push(&part->after, POMP_EVENT_Wait_end);
    }
}

/* For a part whose events stand around and inside a directive of its own. */
static void plan_events(const struct planner *planner, struct part *part, bool combined)
{
    const struct construct_row *row = &construct_table[part->construct];
    struct context context = context_of(planner, part);
    context.combined = combined;
    if (!can_measure(planner, part)) {
        return;
    }
    if (planner->facts->is_tallied && plan_tallied_event(planner->unit, planner->node)) {
        /* Ahead of an atomic, it would keep GCC from taking a branch that leads there for rare. */
        push(planner->facts->knows_end_of_atomic ? &part->after : &part->before, STEP_TALLY);
        part->is_tally = true;
    } else {
        push_allowed(planner, &part->before, row->before);
    }
    plan_body(planner, part);
    plan_hidden_wait(planner, part);
    if (part->construct == CONSTRUCT_FOR) {
        plan_iterations(planner, part);
    }
    if (part->counts) {
        push(&part->after, POMP_EVENT_Loop_count);
    }
    if (row->traits & TRAIT_BARRIER) {
        plan_barrier(planner, part, &context);
    }
    push_allowed(planner, &part->after, row->after);
    if (leaves_barrier_to_team(planner->unit, planner->node)) {
        push(&part->after, STEP_OWE_BARRIER);
    }
    describe(planner, part, context);
}

static bool has_events(const struct planner *planner, enum construct construct)
{
    return allows(planner, construct_table[construct].before) || allows(planner, construct_table[construct].begin);
}

static void plan_split(const struct planner *planner)
{
    const struct directive *directive = planner->directive;
    struct part *team = add_part(planner), *inner = add_part(planner);
    planner->plan->is_split = true;
    team->name = g_strdup("parallel");
    inner->name = g_strconcat(construct_spelling(inner->construct, directive->language),
                              directive_has_leaf(directive, CONSTRUCT_SIMD) ? " simd" : "", NULL);
    GString *team_text = g_string_new(team->name), *inner_text = g_string_new(inner->name);
    split_clauses(directive, team_text, inner_text);
    team->directive = g_string_free(team_text, FALSE);
    inner->directive = g_string_free(inner_text, FALSE);
    team->lists_sharing = has_clause(planner, "default");
    plan_events(planner, team, false);
    plan_events(planner, inner, team->begin.count);
}

static bool has_next_part(const struct planner *planner)
{
    int next = planner->plan->part_count;
    return next < planner->directive->leaf_count && next < MOST_PARTS &&
           planner->directive->leaves[next] != CONSTRUCT_SIMD && has_events(planner, planner->directive->leaves[next]);
}

/* Nothing can stand between the fork and the inner constructs, so each is only named, and the runtime raises its
 * events. It takes a `masked` part to be that of the first thread. */
static void plan_whole_team(const struct planner *planner)
{
    struct part *team = add_part(planner);
    plan_events(planner, team, false);
    if (!allows(planner, POMP_EVENT_Parallel_begin)) {
        return;
    }
    push(&team->before, POMP_EVENT_Whole_construct);
    while (has_next_part(planner) && !has_clause(planner, "filter")) {
        struct part *part = add_part(planner);
        struct context context = context_of(planner, part);
        if (!can_measure(planner, part)) {
            return;
        }
        push(&part->before, POMP_EVENT_Whole_construct);
        plan_body(planner, part);
        context.combined = part == team + 1;
        if (kind_is_worksharing(context.kind)) {
            context.hidden_barrier = has_quirk(planner->unit->options, QUIRK_COMBINED_KEEPS_BARRIER);
            context.has_nowait = !context.hidden_barrier;
        }
        if (part->construct == CONSTRUCT_FOR && allows(planner, POMP_EVENT_Loop_chunk_begin)) {
            warn_of_no_chunks(planner, "its combined directive stays whole; write `parallel` on a line of its own");
        }
        describe(planner, part, context);
    }
}

static void push_masked(const struct planner *planner, struct steps *steps, enum pomp_event event)
{
    if (allows(planner, event)) {
        push(steps, STEP_MASK);
        push(steps, event);
        push(steps, STEP_UNMASK);
    }
}

/* `master taskloop` is measured from outside, by the thread that runs it. */
static void plan_masked_taskloop(const struct planner *planner)
{
    const struct clause *filter = directive_clause(planner->directive, "filter");
    struct part *masked = add_part(planner), *taskloop = add_part(planner);
    if (filter && may_have_effects(filter->arguments, planner->directive->language)) {
        if (has_events(planner, CONSTRUCT_TASKLOOP)) {
            unit_warn(planner->unit, planner->offset,
                      "this construct is not measured: its filter may have side effects; put it into a variable");
        }
        return;
    }
    GString *mask = g_string_new(construct_spelling(masked->construct, planner->directive->language));
    if (filter) {
        clause_append(filter, mask);
    }
    planner->plan->mask = g_string_free(mask, FALSE);
    push_masked(planner, &masked->before, POMP_EVENT_Master_begin);
    push_masked(planner, &masked->after, POMP_EVENT_Master_end);
    describe(planner, masked, context_of(planner, masked));
    push_masked(planner, &taskloop->before, POMP_EVENT_Taskloop_enter);
    plan_body(planner, taskloop);
    push_masked(planner, &taskloop->after, POMP_EVENT_Taskloop_exit);
    describe(planner, taskloop, context_of(planner, taskloop));
}

static void plan_whole(const struct planner *planner)
{
    const struct directive *directive = planner->directive;
    enum pomp_kind kind = directive->leaf_count > 1 ? construct_table[directive->leaves[0]].kind : KIND_UNKNOWN;
    if (kind == KIND_PARALLEL) {
        plan_whole_team(planner);
    } else if (kind == KIND_MASTER) {
        plan_masked_taskloop(planner);
    } else {
        plan_events(planner, add_part(planner), false);
    }
    struct part *innermost = &planner->plan->parts[planner->plan->part_count - 1];
    GString *name = g_string_new(NULL);
    directive_append_name(directive, name);
    innermost->name = g_string_free(name, FALSE);
    innermost->directive = g_strdup(directive->text);
    innermost->lists_sharing = has_clause(planner, "default") && directive->leaves[0] != CONSTRUCT_METADIRECTIVE &&
                               !directive_has_trait(directive, TRAIT_SEALED);
}

static int constant_team_size(const struct directive *directive)
{
    const struct clause *clause = directive_clause(directive, "num_threads");
    gint64 size;
    return clause && clause->arguments && g_ascii_string_to_signed(clause->arguments, 10, 1, G_MAXINT32, &size, NULL)
               ? (int)size
               : -1;
}

static bool has_false_condition(const struct directive *directive)
{
    const struct clause *clause = directive_clause(directive, "if");
    const char *zero = directive->language == LANGUAGE_FORTRAN ? "(?i)^(parallel *: *)?[.]false[.]$"
                       : directive->language == LANGUAGE_CXX   ? "^(parallel *: *)?(0|false)$"
                                                               : "^(parallel *: *)?0$";
    return clause && clause->arguments && strpbrk(clause->arguments, "0fF") &&
           g_regex_match_simple(zero, clause->arguments, G_REGEX_RAW, 0);
}

static void join_events(struct steps *steps)
{
    struct steps apart = *steps;
    steps->count = 0;
    for (int i = 0; i < apart.count; i++) {
        enum pomp_event both = i + 1 < apart.count ? events_joined(apart.list[i], apart.list[i + 1]) : POMP_EVENT_None;
        push(steps, both ? both : apart.list[i]);
        i += both != POMP_EVENT_None;
    }
}

void plan_construct(struct construct_plan *plan, struct unit *unit, const struct node *node,
                    const struct construct_facts *facts, size_t offset)
{
    const struct directive *directive = node->directive;
    struct planner planner = {plan, unit, node, directive, facts, offset, tunable_id(unit, node, &facts->extent)};
    *plan = (struct construct_plan){.num_threads = constant_team_size(directive),
                                    .never_forks = has_false_condition(directive)};
    bool gains_events = directive->leaf_count > 1 &&
                        (allows(&planner, POMP_EVENT_Parallel_begin) || has_events(&planner, directive->leaves[1]));
    if (gains_events && may_rewrite(node, REWRITE_SPLIT)) {
        plan_split(&planner);
    } else {
        plan_whole(&planner);
    }
    plan_tunable(plan, directive, planner.tunable_id);
    for (int i = 0; unit->options->is_for_our_library && i < plan->part_count; i++) {
        join_events(&plan->parts[i].begin);
        join_events(&plan->parts[i].after);
    }
}

void plan_clear(struct construct_plan *plan)
{
    for (int i = 0; i < plan->part_count; i++) {
        g_free(plan->parts[i].name);
        g_free(plan->parts[i].directive);
        g_free(plan->parts[i].ctc);
    }
    g_free(plan->mask);
    g_free(plan->tunable);
    *plan = (struct construct_plan){0};
}

bool plan_changes_code(const struct construct_plan *plan)
{
    for (int i = 0; i < plan->part_count; i++) {
        if (plan->parts[i].ctc || plan->parts[i].add_nowait) {
            return true;
        }
    }
    return false;
}
