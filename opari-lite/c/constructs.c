#include "opari-lite/c/emitters.h"
#include "opari-lite/c/loops.h"

/* A construct with all that is decided about it. */
struct rewriting {
    struct writer *writer;
    const struct c_site *site;
    struct construct_plan plan;
    int regions[MOST_PARTS];
    char *own_thread;                      /* the variable that its outermost block declares, or NULL */
    const char *outer_threads[MOST_PARTS]; /* the variable for the events around each part, or NULL */
    char *inner_threads[MOST_PARTS];       /* the variable that a part declares inside its directive, or NULL */
    bool moves_task;
};

struct extent site_extent(struct unit *unit, const struct c_site *site)
{
    struct source_position first = line_map_locate(unit->lines, site->start);
    struct source_position last = line_map_locate(unit->lines, site->head_end);
    struct source_position end = line_map_locate(unit->lines, site->end);
    return (struct extent){.file = first.file,
                           .function = site->function,
                           .first_line = first.line,
                           .last_line = last.file == first.file ? last.line : 0,
                           .end_first_line = end.file == first.file ? end.line : 0};
}

const char *site_known_thread(const struct c_site *site)
{
    return site->parent && !site->parent->may_define_functions ? site->parent->thread : NULL;
}

static bool has_outer_block(const struct rewriting *rewriting, int index)
{
    const struct part *part = &rewriting->plan.parts[index];
    return part->before.count || part->after.count || (index == 0 && rewriting->moves_task);
}

static bool has_inner_block(const struct part *part)
{
    return (part->begin.count || part->end.count) && part->construct != CONSTRUCT_TASKLOOP;
}

/* A variable serves inner constructs too, as far as the same thread is sure to run them. */
static void choose_thread_variables(struct rewriting *rewriting, struct c_site *site)
{
    const char *known = site_known_thread(site);
    if (!known && has_outer_block(rewriting, 0) && !rewriting->moves_task) {
        known = rewriting->own_thread = thread_variable(rewriting->regions[0], false);
    }
    for (int i = 0; i < rewriting->plan.part_count; i++) {
        const struct part *part = &rewriting->plan.parts[i];
        rewriting->outer_threads[i] = known;
        if (part->directive && !(rewriting->plan.is_split && i) &&
            (site_has_own_function(site) || site_is(site, CONSTRUCT_METADIRECTIVE))) {
            known = NULL;
        }
        if (!known && has_inner_block(part) && !directive_clause(site->directive, "untied")) {
            known = rewriting->inner_threads[i] = thread_variable(rewriting->regions[i], true);
        }
    }
    site->thread = g_strdup(known);
}

static void decide(struct rewriting *rewriting, struct c_site *site)
{
    struct writer *writer = rewriting->writer;
    struct unit *unit = writer->unit;
    struct construct_facts facts = {0};
    if (!site->node->silent) {
        rewriting->moves_task = site_moves_its_task(unit, site);
        facts = (struct construct_facts){.extent = site_extent(unit, site),
                                         .can_count = loop_can_count(unit, site),
                                         .long_iterations = site->long_iterations,
                                         .can_keep_tallies = site->has_plain_body && !site->may_define_functions,
                                         .knows_end_of_atomic = true,
                                         .is_tallied = site->parent && site->parent->keeps_tallies,
                                         .stays_on_thread = !rewriting->moves_task};
    }
    struct construct_plan *plan = &rewriting->plan;
    plan_construct(plan, unit, site->node, &facts, site->start);
    bool has_handle = facts.is_tallied && plan_tallied_event(unit, site->node);
    for (int i = 0; i < plan->part_count; i++) {
        rewriting->regions[i] = has_handle ? site->node->tally_site : writer->regions;
        writer->regions += !has_handle && plan->parts[i].ctc;
    }
    site->region = rewriting->regions[0];
    site->keeps_tallies = plan->keeps_tallies;
    for (struct node *point = site->keeps_tallies ? site->node->points : NULL; point; point = point->next_point) {
        point->tally_site = writer->regions++;
    }
    choose_thread_variables(rewriting, site);
}

/* Cancellation jumps over the end of the body, but runs the cleanups of its variables. */
static bool ends_by_cleanup(const struct rewriting *rewriting, const struct part *part)
{
    return rewriting->site->node->cancelled && part->end.count;
}

static struct call call_around(const struct rewriting *rewriting, int index)
{
    return (struct call){.region = rewriting->regions[index],
                         .node = rewriting->site->node,
                         .team = rewriting->site->parent ? rewriting->site->parent->region : 0,
                         .ctc = rewriting->plan.parts[index].ctc,
                         .thread = rewriting->outer_threads[index],
                         .mask = rewriting->plan.mask,
                         .tunable = rewriting->plan.tunable};
}

static const char *thread_inside(const struct rewriting *rewriting, int index)
{
    return index + 1 < rewriting->plan.part_count ? rewriting->outer_threads[index + 1] : rewriting->site->thread;
}

static void write_directive(const struct rewriting *rewriting, int index)
{
    const struct part *part = &rewriting->plan.parts[index];
    g_autoptr(GString) text = g_string_new(part->directive);
    if (part->add_nowait) {
        g_string_append(text, " nowait");
    }
    if (part->has_token) {
        g_string_append_printf(text, " firstprivate(__pomp_token_%d)", rewriting->regions[index]);
    }
    if (part->lists_sharing && (part->begin.count || rewriting->plan.is_split || rewriting->site->uses_handles)) {
        g_string_append(text, " shared(__pomp_handles)");
        rewriting->writer->regions = MAX(rewriting->writer->regions, 1);
    }
    write_pragma(rewriting->writer, text->str);
}

static void write_variables(const struct rewriting *rewriting, int index)
{
    struct writer *writer = rewriting->writer;
    const struct part *part = &rewriting->plan.parts[index];
    int region = rewriting->regions[index];
    if (index == 0 && rewriting->own_thread) {
        write_thread_variable(writer, rewriting->own_thread);
    }
    if (part->has_token) {
        write_code(writer, "unsigned long __pomp_new_%d = 0, __pomp_token_%d; ", region, region);
    }
    if (part->counts) {
        write_code(writer, "long __pomp_count_%1$d = 0, __pomp_ordinal_%1$d = 1; ", region);
    }
    if (rewriting->plan.keeps_tallies && part->construct == CONSTRUCT_FOR) {
        write_tally_variables(writer, rewriting->site->node);
    }
    if (part->has_chunks) {
        write_chunk_variables(writer, rewriting->site, region);
    }
}

static void write_task_event(struct writer *writer, enum pomp_event event, int region)
{
    g_autofree char *token = g_strdup_printf("__pomp_token_%d", region);
    write_event(writer, event, (struct call){.region = region, .first = token});
}

static void open_part(const struct rewriting *rewriting, int index)
{
    struct writer *writer = rewriting->writer;
    const struct part *part = &rewriting->plan.parts[index];
    struct call call = call_around(rewriting, index);
    g_autofree char *first = part->construct == CONSTRUCT_TASK ? g_strdup_printf("__pomp_token_%d", call.region)
                                                               : g_strdup_printf("%d", rewriting->plan.num_threads);
    call.first = first;
    call.second = rewriting->plan.never_forks ? "0" : "1";
    if (has_outer_block(rewriting, index)) {
        write_code(writer, "{ ");
        write_variables(rewriting, index);
        write_steps(writer, &part->before, call);
    }
    if (part->has_token) {
        /* If the address of a team's variable is taken, GCC keeps a barrier that it would drop. */
        write_code(writer, "__pomp_token_%d = __pomp_new_%d; ", call.region, call.region);
    }
    if (rewriting->moves_task && part->construct == CONSTRUCT_TASKWAIT) {
        /* From a function of its own, the wait does not move the task between its two events. */
        writer->needs_taskwait = true;
        write_code(writer, "__pomp_taskwait(); ");
        return;
    }
    if (rewriting->moves_task) {
        write_task_event(writer, POMP_EVENT_Task_suspend, rewriting->site->parent->region);
    }
    if (part->directive) {
        write_directive(rewriting, index);
    }
    if (has_inner_block(part)) {
        write_code(writer, "{ ");
        if (rewriting->inner_threads[index] && part->construct == CONSTRUCT_PARALLEL) {
            write_member_variable(writer, rewriting->inner_threads[index]);
        } else if (rewriting->inner_threads[index]) {
            write_thread_variable(writer, rewriting->inner_threads[index]);
        }
        if (rewriting->plan.has_last_barrier) {
            write_code(writer, "int __pomp_owes_%d = 0; ", call.region);
        }
        if (rewriting->plan.keeps_tallies && site_is(rewriting->site, CONSTRUCT_PARALLEL)) {
            write_tally_variables(writer, rewriting->site->node);
        }
        if (ends_by_cleanup(rewriting, part)) {
            write_cleanup(writer, part->end.list[0], call.region);
        }
        call.thread = thread_inside(rewriting, index);
        write_steps(writer, &part->begin, call);
    }
}

static void write_end_steps(const struct rewriting *rewriting, int index)
{
    write_steps(rewriting->writer, &rewriting->plan.parts[index].end,
                (struct call){.region = rewriting->regions[index],
                              .node = rewriting->site->node,
                              .thread = thread_inside(rewriting, index)});
}

static bool ends_in_braces(const struct rewriting *rewriting)
{
    return rewriting->plan.has_last_barrier && rewriting->site->braced;
}

static void close_part(const struct rewriting *rewriting, int index)
{
    struct writer *writer = rewriting->writer;
    const struct part *part = &rewriting->plan.parts[index];
    struct call call = call_around(rewriting, index);
    g_autofree char *count = part->counts ? g_strdup_printf("__pomp_count_%d", call.region) : NULL;
    call.first = count;
    if (has_inner_block(part)) {
        if (!ends_by_cleanup(rewriting, part) && !ends_in_braces(rewriting)) {
            write_end_steps(rewriting, index);
        }
        write_code(writer, "} ");
    }
    if (rewriting->moves_task && part->construct != CONSTRUCT_TASKWAIT) {
        write_task_event(writer, POMP_EVENT_Task_resume, rewriting->site->parent->region);
    }
    if (part->has_chunks) {
        write_last_chunk_end(writer, call);
    }
    if (has_outer_block(rewriting, index)) {
        write_steps(writer, &part->after, call);
        write_code(writer, "} ");
    }
}

static void write_rewriting(const struct rewriting *rewriting)
{
    struct writer *writer = rewriting->writer;
    const struct c_site *site = rewriting->site;
    bool stands_alone = directive_association(site->directive) == ASSOCIATION_NONE;
    bool needs_block = stands_alone && site->is_attribute && !has_outer_block(rewriting, 0);
    writer_begin(writer, site->start);
    if (needs_block) {
        write_code(writer, "{");
    }
    for (int i = 0; i < rewriting->plan.part_count; i++) {
        open_part(rewriting, i);
    }
    if (!stands_alone) {
        writer_replace(writer, site->start, site->head_end);
        writer_begin(writer, site->end);
    }
    for (int i = rewriting->plan.part_count - 1; i >= 0; i--) {
        close_part(rewriting, i);
    }
    if (needs_block) {
        write_code(writer, "}");
    }
    if (stands_alone) {
        writer_replace(writer, site->start, site->head_end);
    } else {
        writer_close(writer, site->end);
    }
}

static void write_in_body(const struct rewriting *rewriting)
{
    struct writer *writer = rewriting->writer;
    const struct c_site *site = rewriting->site;
    const struct part *innermost = plan_innermost(&rewriting->plan);
    struct call call = call_around(rewriting, rewriting->plan.part_count - 1);
    if (innermost->counts) {
        emit_count(writer, site, call.region);
    }
    if (innermost->has_chunks) {
        emit_iterations(writer, site, call);
    } else if (innermost->construct == CONSTRUCT_TASKLOOP && innermost->begin.count) {
        emit_task_pieces(writer, site, call.region);
    } else if (ends_in_braces(rewriting)) {
        writer_begin(writer, site->last_token);
        write_end_steps(rewriting, 0);
        writer_close(writer, site->last_token);
    }
}

/* A construct without events is still written anew if it must list the handles, or if it is an attribute, since one
 * statement cannot have both pragmas and attributes. */
static bool must_be_written(const struct rewriting *rewriting)
{
    const struct c_site *site = rewriting->site;
    return plan_changes_code(&rewriting->plan) || rewriting->moves_task || site->is_attribute ||
           (plan_innermost(&rewriting->plan)->lists_sharing && site->uses_handles);
}

void emit_construct(struct writer *writer, struct c_site *site)
{
    struct rewriting rewriting = {.writer = writer, .site = site};
    if (site->fault && !site->silent && construct_table[site->directive->leaves[0]].kind != KIND_UNKNOWN) {
        unit_warn(writer->unit, site->start, "this construct is not measured: %s", site->fault);
    }
    decide(&rewriting, site);
    if (must_be_written(&rewriting)) {
        write_rewriting(&rewriting);
        write_in_body(&rewriting);
    }
    g_free(rewriting.own_thread);
    for (int i = 0; i < MOST_PARTS; i++) {
        g_free(rewriting.inner_threads[i]);
    }
    plan_clear(&rewriting.plan);
}
