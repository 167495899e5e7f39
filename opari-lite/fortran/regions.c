/* Writes out the plan of each construct. */
#include "opari-lite/fortran/emit.h"

#include "opari-lite/fortran/iterations.h"
#include "opari-lite/fortran/sites.h"
#include "opari-lite/source/quirks.h"
#include "pomp/tally.h"

struct stage {
    const struct part *part;
    struct fortran_site site;
    char *token;
    bool token_travels;
    GString *clauses; /* for our own variables */
};

struct rewriting {
    struct construct_plan plan;
    struct stage stages[MOST_PARTS];
    struct stage *holder; /* the innermost part, here or further out, that makes private copies; or NULL */
    char *count;          /* the variable in which each thread counts its iterations, or NULL */
    char *ordinal;        /* one more than that: see `counts` in plan.h */
    char *owes;           /* the flag for STEP_OWE_BARRIER, or NULL */
    struct iterations iterations;
};

static bool makes_copies(const struct omp_region *region, const struct part *part)
{
    const struct directive *directive = region->directive;
    if (region->rewriting->plan.is_split) {
        return part->construct == CONSTRUCT_PARALLEL;
    }
    return part->directive &&
           (directive_has_leaf(directive, CONSTRUCT_PARALLEL) || directive_has_leaf(directive, CONSTRUCT_TASK) ||
            directive_has_leaf(directive, CONSTRUCT_TASKLOOP));
}

/* After a bare SAVE statement, only a `private` clause gives each thread a variable of its own. */
static bool has_own_variables(const struct omp_region *region)
{
    return region->rewriting->holder || !region->scope->saves_all;
}

/* Constructs at one depth share their variables. */
static void declare_private(const struct omp_region *region, const char *type, const char *name)
{
    sites_declare(region->scope, type, name);
    g_autofree char *clause = g_strdup_printf(" private(%s)", name);
    const struct stage *holder = region->rewriting->holder;
    if (holder && !strstr(holder->clauses->str, clause)) {
        g_string_append(holder->clauses, clause);
    }
}

static void make_plan(const struct program *program, const struct omp_region *region)
{
    const struct do_loop *loop = region->loop;
    bool is_team = directive_has_leaf(region->directive, CONSTRUCT_PARALLEL);
    struct construct_facts facts = {
        .extent = program_extent(program, region->scope, region->first + region->implied, region->last),
        .can_count = is_team || has_own_variables(region),
        .long_iterations = loop && !loop->has_jumps && loop->heavy,
        .can_keep_tallies = !body_calls(region->node),
        .is_tallied = region->parent && region->parent->rewriting->plan.keeps_tallies,
        .stays_on_thread = !has_quirk(program->unit->options, QUIRK_MOVES_UNTIED_TASKS)};
    plan_construct(&region->rewriting->plan, program->unit, region->node, &facts,
                   program_item(program, region->first)->span.start);
}

static char *tally_variable(const struct program *program, const struct node *point)
{
    return g_strdup_printf("%stally_%d", program->prefix, point->tally_site);
}

static void prepare_stage(const struct program *program, const struct omp_region *region, int index)
{
    struct rewriting *rewriting = region->rewriting;
    const struct part *part = &rewriting->plan.parts[index];
    struct stage *stage = &rewriting->stages[index];
    *stage = (struct stage){.part = part, .clauses = g_string_new(NULL)};
    if (part->ctc) {
        stage->site = site_new(region->scope, part->ctc);
    }
    if (part->has_token) {
        stage->token = g_strdup_printf("%stoken_%d", program->prefix, region->depth);
        declare_private(region, "integer(8)", stage->token);
        stage->token_travels = has_own_variables(region);
        if (stage->token_travels) {
            g_string_append_printf(stage->clauses, " firstprivate(%s)", stage->token);
        }
    }
    if (part->has_chunks) {
        rewriting->iterations = iterations_new(program, region, stage->site);
        declare_private(region, PROGRESS_TYPE, rewriting->iterations.progress);
    }
    if (part->counts) {
        rewriting->count = g_strdup_printf("%scount_%d", program->prefix, region->depth);
        rewriting->ordinal = g_strdup_printf("%sordinal_%d", program->prefix, region->depth);
        declare_private(region, "integer(8)", rewriting->count);
        declare_private(region, "integer(8)", rewriting->ordinal);
    }
    if (part->is_tally) {
        region->node->tally_site = stage->site.number;
        g_autofree char *tally = tally_variable(program, region->node);
        declare_private(region, "integer(4)", tally);
    }
    if (makes_copies(region, part)) {
        rewriting->holder = stage;
    }
    if (rewriting->plan.has_last_barrier) {
        rewriting->owes = g_strdup_printf("%sowes_%d", program->prefix, region->depth);
        declare_private(region, "logical", rewriting->owes);
    }
}

static void prepare(struct program *program, struct omp_region *region)
{
    struct rewriting *rewriting = region->rewriting = g_new0(struct rewriting, 1);
    rewriting->holder = region->parent ? region->parent->rewriting->holder : NULL;
    make_plan(program, region);
    for (int i = 0; i < rewriting->plan.part_count; i++) {
        prepare_stage(program, region, i);
    }
}

/* If the address of a team's variable is taken, GCC keeps a barrier that it would drop. */
static char *by_value(const char *variable)
{
    return g_strdup_printf("(%s)", variable);
}

static char *arguments_of(const struct omp_region *region, const struct stage *stage, enum pomp_event event)
{
    switch (event_table[event].signature) {
    case SIGNATURE_PARALLEL:
        return g_strdup_printf("%d_4, %d_4", region->rewriting->plan.num_threads, !region->rewriting->plan.never_forks);
    case SIGNATURE_LOOP:
        return g_strdup("0_8, 0_8, 0_8, 0_8");
    case SIGNATURE_MEMBER:
    case SIGNATURE_TASK:
        return stage->token_travels ? by_value(stage->token) : g_strdup("0_8");
    case SIGNATURE_ITERATION:
        return by_value(region->rewriting->count);
    default:
        return NULL;
    }
}

static void write_last_barrier(struct code *code, const struct omp_region *region)
{
    g_autofree char *counter = g_strconcat(code->program->prefix, "once", NULL);
    sites_declare(region->scope, "integer", counter);
    code_statement(code, "if (%s) then", region->rewriting->owes);
    code_directive(code, "do schedule(static)");
    code_statement(code, "do %s = 1, 1", counter);
    code_statement(code, "end do");
    code_statement(code, "end if");
}

static void write_tally(struct code *code, struct scope *scope, const struct node *point, enum pomp_event step)
{
    g_autofree char *tally = tally_variable(code->program, point);
    if (step == STEP_START_TALLIES) {
        code_statement(code, "%s = %d_4", tally, TALLY_FRESH);
        return;
    }
    g_autofree char *arguments = g_strdup_printf("%d_4, (%s)", plan_tallied_event(code->program->unit, point), tally);
    g_autofree char *call =
        site_helper(code->program, (struct fortran_site){scope, point->tally_site}, HELPER_TALLY, arguments);
    if (step == STEP_TALLY) {
        code_statement(code, "%s = %s + 1_4", tally, tally);
    }
    code_statement(code, "if (%s %s 0_4) %s = %s", tally, step == STEP_TALLY ? ".gt." : ".le.", tally, call);
}

static void write_step(struct code *code, const struct omp_region *region, const struct stage *stage,
                       enum pomp_event step)
{
    const char *mask = region->rewriting->plan.mask;
    if (step == STEP_BARRIER) {
        code_directive(code, "barrier");
    } else if (step == STEP_LAST_BARRIER) {
        write_last_barrier(code, region);
    } else if (step == STEP_OWE_BARRIER) {
        code_statement(code, "%s = .true.", region->parent->rewriting->owes);
    } else if (step == STEP_TALLY) {
        write_tally(code, region->scope, region->node, step);
    } else if (step == STEP_START_TALLIES || step == STEP_END_TALLIES) {
        for (const struct node *point = region->node->points; point; point = point->next_point) {
            if (point->tally_site) {
                write_tally(code, region->scope, point, step);
            }
        }
    } else if (step == STEP_MASK) {
        code_directive(code, "%s", mask);
    } else if (step == STEP_UNMASK) {
        code_directive(code, "end %.*s", (int)strcspn(mask, " "), mask);
    } else if (step == STEP_TUNABLE_ENTER || step == STEP_TUNABLE_LEAVE) {
        bool enters = step == STEP_TUNABLE_ENTER;
        g_autofree char *call = site_helper(code->program, (struct fortran_site){region->scope, 0},
                                            enters ? HELPER_TUNABLE_ENTER : HELPER_TUNABLE_LEAVE,
                                            enters ? region->rewriting->plan.tunable : NULL);
        code_statement(code, "call %s", call);
    } else if (step == POMP_EVENT_Parallel_team || step == POMP_EVENT_Task_create) {
        enum helper helper = step == POMP_EVENT_Parallel_team ? HELPER_TEAM_TOKEN : HELPER_TASK_TOKEN;
        g_autofree char *token = site_helper(code->program, stage->site, helper, NULL);
        code_statement(code, "%s = %s", stage->token, token);
    } else {
        g_autofree char *arguments = arguments_of(region, stage, step);
        site_raise(code, stage->site, step, arguments);
    }
}

static void write_steps(struct code *code, const struct omp_region *region, const struct stage *stage,
                        const struct steps *steps)
{
    for (int i = 0; i < steps->count; i++) {
        write_step(code, region, stage, steps->list[i]);
    }
}

static void write_before(struct code *code, const struct omp_region *region, const struct stage *stage)
{
    write_steps(code, region, stage, &stage->part->before);
    if (stage->part->counts) {
        code_statement(code, "%s = 0_8", region->rewriting->count);
        code_statement(code, "%s = 1_8", region->rewriting->ordinal);
    }
    if (stage->part->has_chunks) {
        iterations_write_start(code, &region->rewriting->iterations);
    }
}

static void write_after(struct code *code, const struct omp_region *region, const struct stage *stage)
{
    if (stage->part->has_chunks) {
        iterations_write_end(code, &region->rewriting->iterations);
    }
    write_steps(code, region, stage, &stage->part->after);
}

/* A taskloop's events go inside its loop instead. */
static void write_inside(struct code *code, const struct omp_region *region, const struct stage *stage,
                         const struct steps *steps)
{
    if (stage->part->construct != CONSTRUCT_TASKLOOP) {
        write_steps(code, region, stage, steps);
    }
}

static bool lists_sites(const struct omp_region *region, const struct stage *stage)
{
    bool is_untouched = region->sealed && !region->rewriting->plan.is_split;
    return stage->part->lists_sharing && !is_untouched && sites_exist(region->scope);
}

static bool adds_clauses(const struct omp_region *region)
{
    const struct stage *innermost = &region->rewriting->stages[region->rewriting->plan.part_count - 1];
    return innermost->clauses->len || lists_sites(region, innermost);
}

static void write_opening(struct program *program, const struct omp_region *region)
{
    const struct rewriting *rewriting = region->rewriting;
    const struct stage *stages = rewriting->stages;
    bool kept = !rewriting->plan.is_split && !rewriting->plan.tunable && !adds_clauses(region);
    g_autofree char *sharing = g_strdup_printf(" shared(%s" SITES_VARIABLE ")", program->prefix);
    AUTO_CODE code = code_new(program, region->first + region->implied);
    for (const struct stage *stage = stages; stage < stages + rewriting->plan.part_count; stage++) {
        write_before(&code, region, stage);
        if (!stage->part->directive) {
            continue;
        }
        if (kept) {
            code_put_before(&code, region->first);
        } else {
            code_directive(&code, "%s%s%s", stage->part->directive, stage->clauses->str,
                           lists_sites(region, stage) ? sharing : "");
        }
        write_inside(&code, region, stage, &stage->part->begin);
    }
    if (rewriting->owes) {
        code_statement(&code, "%s = .false.", rewriting->owes);
    }
    const struct part *innermost = plan_innermost(&rewriting->plan);
    if (region->block_depth && innermost->end.count && !innermost->begin.count) {
        /* The body is no longer one BLOCK construct, and must not start like one. */
        code_statement(&code, "continue");
    }
    (kept ? code_put_after : code_replace)(&code, region->first);
}

static void write_end_directive(struct code *code, const struct omp_region *region, const struct part *part)
{
    const char *name = part->construct == CONSTRUCT_CRITICAL ? region->directive->argument : NULL;
    if (part->add_nowait) {
        code_directive(code, "end %s nowait", part->name);
    } else if (name) {
        code_directive(code, "end %s (%s)", part->name, name);
    } else if (region->rewriting->plan.is_split || region->block_depth) {
        code_directive(code, "end %s", part->name);
    }
}

static void write_closing(struct program *program, const struct omp_region *region)
{
    const struct rewriting *rewriting = region->rewriting;
    const struct stage *stages = rewriting->stages;
    bool kept = region->end && !rewriting->plan.is_split && !stages->part->add_nowait;
    AUTO_CODE code = code_new(program, region->last);
    for (const struct stage *stage = stages + rewriting->plan.part_count; stage-- > stages;) {
        write_inside(&code, region, stage, &stage->part->end);
        if (stage->part->directive && kept) {
            code_put_before(&code, region->last);
        } else if (stage->part->directive) {
            write_end_directive(&code, region, stage->part);
        }
        write_after(&code, region, stage);
    }
    if (region->loop && code.text->len) {
        writer_unshare_label(program, region->loop->parent, region->last);
    }
    if (region->end && !kept) {
        code_replace(&code, region->last);
    } else if (stages->part->construct == CONSTRUCT_SECTION) {
        code_put_before(&code, region->last + 1);
    } else {
        code_close_after(&code, region->last);
    }
}

static void write_loop_body(struct program *program, const struct omp_region *region)
{
    const struct stage *stage = &region->rewriting->stages[region->rewriting->plan.part_count - 1];
    if (stage->part->counts) {
        AUTO_CODE code = code_new(program, region->first);
        code_statement(&code, "%s = %s", region->rewriting->count, region->rewriting->ordinal);
        code_statement(&code, "%s = %s + 1_8", region->rewriting->ordinal, region->rewriting->ordinal);
        code_put_after(&code, region->node->body_start - 1);
    }
    if (stage->part->construct == CONSTRUCT_TASKLOOP) {
        AUTO_CODE code = code_new(program, region->first);
        write_steps(&code, region, stage, &stage->part->begin);
        code_put_after(&code, region->loop->first);
        write_steps(&code, region, stage, &stage->part->end);
        code_put_before(&code, region->loop->last);
    }
    iterations_place_in_body(program, &region->rewriting->iterations);
}

static void join_lines(struct program *program, size_t item, const struct directive *directive)
{
    const struct span *span = &program_item(program, item)->span;
    if (directive && memchr(program->unit->text + span->start, '\n', span->end - span->start)) {
        AUTO_CODE code = code_new(program, item);
        code_directive(&code, "%s", directive->text);
        code_replace(&code, item);
    }
}

static void write_region(struct program *program, const struct omp_region *region)
{
    if (plan_changes_code(&region->rewriting->plan) || adds_clauses(region)) {
        const struct instrument_options *options = program->unit->options;
        if (options->fixed_form && has_quirk(options, QUIRK_NO_MARKER_AFTER_WORD)) {
            join_lines(program, region->first, region->implied ? NULL : region->directive);
            join_lines(program, region->last, region->end);
        }
        write_opening(program, region);
        write_closing(program, region);
        write_loop_body(program, region);
    }
}

static void free_rewriting(struct rewriting *rewriting)
{
    for (int i = 0; i < rewriting->plan.part_count; i++) {
        g_free(rewriting->stages[i].token);
        g_string_free(rewriting->stages[i].clauses, TRUE);
    }
    g_free(rewriting->count);
    g_free(rewriting->ordinal);
    g_free(rewriting->owes);
    iterations_clear(&rewriting->iterations);
    plan_clear(&rewriting->plan);
    g_free(rewriting);
}

void regions_rewrite(struct program *program)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (guint i = 0; i < program->regions->len; i++) {
        struct omp_region *region = program->regions->pdata[i];
        if (program_admits_code(region->scope, region->parent) && !region->in_pure_loop &&
            (!region->parent || region->parent->rewriting)) {
            prepare(program, region);
            g_ptr_array_add(chosen, region);
        }
    }
    for (guint i = 0; i < chosen->len; i++) {
        write_region(program, chosen->pdata[i]);
    }
    for (guint i = 0; i < chosen->len; i++) {
        free_rewriting(g_steal_pointer(&((struct omp_region *)chosen->pdata[i])->rewriting));
    }
}
