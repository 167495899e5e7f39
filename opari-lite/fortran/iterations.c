#include "opari-lite/fortran/iterations.h"

#include "opari-lite/fortran/words.h"

#include <string.h>

/* How many loops a clause binds; 0 if it is no plain number. */
static guint64 loop_count(const struct directive *directive, const char *name)
{
    const struct clause *clause = directive_clause(directive, name);
    guint64 count = 1;
    bool known = !clause || !clause->arguments ||
                 g_ascii_string_to_unsigned(clause->arguments, 10, 1, NESTING_LIMIT, &count, NULL);
    return known ? count : 0;
}

static const struct loop *innermost_bound_loop(const struct region *region)
{
    guint64 collapsed = loop_count(region->directive, "collapse"), ordered = loop_count(region->directive, "ordered");
    const struct loop *loop = collapsed && ordered && region->loop->first == region->first + 1 ? region->loop : NULL;
    for (guint64 i = 1; loop && i < MAX(collapsed, ordered); i++) {
        loop = loop->inner;
    }
    return loop && loop->counted ? loop : NULL;
}

/* Only a number can be read again: the body may change a variable, and a function may have effects. */
static const char *step_of(const char *control)
{
    const char *comma = find_outside_groups(find_outside_groups(control, ',') + 1, ',');
    return !comma ? "1" : comma[1 + strspn(comma + 1, "+- 0123456789")] ? "0" : comma + 1;
}

bool iterations_plan(struct iterations *iterations, const struct program *program, const struct region *region,
                     struct site site)
{
    const struct pomp_levels *levels = &program->unit->options->levels;
    bool wanted = levels_allow(levels, POMP_EVENT_Loop_chunk_begin) && !region->sealed && !region->has_scan;
    const struct loop *loop = wanted ? innermost_bound_loop(region) : NULL;
    if (!loop) {
        return false;
    }
    *iterations = (struct iterations){site, loop, g_strdup_printf("pomp_progress_%d", site.number), NULL};
    iterations->arguments = g_strdup_printf("%s, 0_8 + %.*s, 0_8 + (%s), %d_4", iterations->progress,
                                            (int)(after_name(loop->control) - loop->control), loop->control,
                                            loop == region->loop ? step_of(loop->control) : "0",
                                            levels_allow(levels, POMP_EVENT_Loop_iter_begin));
    return true;
}

void iterations_clear(struct iterations *iterations)
{
    g_free(iterations->progress);
    g_free(iterations->arguments);
}

static void write_call(struct code *code, const struct iterations *iterations, enum helper helper,
                       const char *arguments)
{
    g_autofree char *call = site_helper(code->program, iterations->site, helper, arguments);
    code_statement(code, "call %s", call);
}

void iterations_write_start(struct code *code, const struct iterations *iterations)
{
    if (iterations->loop) {
        code_statement(code, "%s = 0_8", iterations->progress);
    }
}

void iterations_write_end(struct code *code, const struct iterations *iterations)
{
    if (iterations->loop) {
        write_call(code, iterations, HELPER_LAST_ITERATION, iterations->progress);
    }
}

void iterations_place_in_body(struct program *program, const struct iterations *iterations)
{
    if (iterations->loop) {
        AUTO_CODE code = code_new(program, iterations->loop->first);
        write_call(&code, iterations, HELPER_NEXT_ITERATION, iterations->arguments);
        code_put_after(&code, iterations->loop->first);
    }
}
