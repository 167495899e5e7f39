#include "opari-lite/fortran/iterations.h"

#include "opari-lite/fortran/words.h"

#include <string.h>

static bool binds_one_loop(const struct directive *directive, const char *name)
{
    const struct clause *clause = directive_clause(directive, name);
    return !clause || !clause->arguments || strcmp(clause->arguments, "1") == 0;
}

static bool can_hold_events(const struct region *region)
{
    return region->loop->counted && region->loop->first == region->first + 1 && !region->sealed && !region->has_scan &&
           binds_one_loop(region->directive, "collapse") && binds_one_loop(region->directive, "ordered");
}

/* NULL if the step might call a function. Where only the first value might, iterations count from a counter of 0. */
static char *arguments_of(const struct region *region, const char *progress, const char *chunk, bool each)
{
    const char *counter = region->loop->control, *first = after_word(after_name(counter), "=");
    const char *last = find_outside_groups(first, ','), *step = find_outside_groups(last + 1, ',');
    if (step && strchr(step, '(')) {
        return NULL;
    }
    bool knows_first = !memchr(first, '(', (size_t)(last - first));
    g_autofree char *origin = knows_first ? g_strndup(first, (size_t)(last - first)) : g_strdup("0");
    return g_strdup_printf("%s, 0_8 + %.*s - (%s), 0_8 + (%s), 0_8 + (%s), %d_4", progress,
                           (int)(after_name(counter) - counter), counter, origin, step ? step + 1 : "1",
                           knows_first ? plan_chunk_size(region->directive, chunk) : "0", each);
}

bool iterations_plan(struct iterations *iterations, const struct program *program, const struct region *region,
                     struct site site, const char *hoisted_chunk)
{
    const struct pomp_levels *levels = &program->unit->options->levels;
    if (!levels_allow(levels, POMP_EVENT_Loop_chunk_begin)) {
        return false;
    }
    g_autofree char *progress = g_strdup_printf("pomp_progress_%d", region->depth);
    char *arguments = can_hold_events(region) ? arguments_of(region, progress, hoisted_chunk,
                                                             levels_allow(levels, POMP_EVENT_Loop_iter_begin))
                                              : NULL;
    if (!arguments) {
        unit_warn(
            program->unit, program_item(program, region->first)->span.start,
            "this loop has no chunk or iteration events: they need one loop with a plain step, and no simd or scan");
        return false;
    }
    *iterations = (struct iterations){site, region->loop, g_steal_pointer(&progress), arguments};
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
