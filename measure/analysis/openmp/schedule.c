#include "measure/analysis/openmp/schedule.h"

#include "measure/analysis/openmp/source.h"

struct schedule schedule_of(const struct region *loop)
{
    static const char *const names[] = {[SCHEDULE_STATIC] = "static",
                                        [SCHEDULE_DYNAMIC] = "dynamic",
                                        [SCHEDULE_GUIDED] = "guided",
                                        [SCHEDULE_RUNTIME] = "runtime",
                                        [SCHEDULE_AUTO] = "auto"};
    g_autofree char *text = g_ascii_strdown(loop->schedule, -1);
    struct schedule schedule = {.kind = *loop->directive ? SCHEDULE_NONE : SCHEDULE_UNSEEN};
    /* Modifiers come before the kind, and names in the chunk size after it. */
    const char *earliest = NULL;
    for (enum schedule_kind kind = SCHEDULE_STATIC; kind < G_N_ELEMENTS(names); kind++) {
        const char *found = strstr(text, names[kind]);
        if (found && (!earliest || found < earliest)) {
            earliest = found;
            schedule.kind = kind;
        }
    }
    char *comma = earliest ? strchr(earliest, ',') : NULL;
    schedule.has_chunk = comma != NULL;
    if (comma) {
        guint64 chunk = 0;
        g_ascii_string_to_unsigned(g_strstrip(comma + 1), 10, 1, G_MAXINT64, &chunk, NULL);
        schedule.chunk = chunk;
    } else {
        schedule.chunk = schedule.kind == SCHEDULE_DYNAMIC && *loop->directive;
    }
    return schedule;
}

struct schedule schedule_in_effect(const struct model *model, const struct source *source, const struct region *loop)
{
    struct region known = *loop;
    g_autofree char *directive = source_directive_of(source, loop), *argument = NULL;
    if (!*loop->directive && text_matches(directive, "omp\\s*(parallel\\s*)?(for|do)\\b")) {
        g_autoptr(GRegex) clause = g_regex_new("\\bschedule\\s*\\(([^)]*)", G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        argument = g_regex_match(clause, directive, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
        /* A macro may hold the clause that the runtime saw, or its argument. */
        bool is_hidden =
            *loop->schedule && (argument ? !text_matches(argument, "\\b(static|dynamic|guided|runtime|auto)\\b")
                                         : schedule_of(loop).kind != SCHEDULE_STATIC);
        known.directive = is_hidden ? "" : directive;
        known.schedule = is_hidden ? loop->schedule : argument ? argument : "";
    }
    const char *setting = model_variable(model, "OMP_SCHEDULE");
    known.schedule = setting && schedule_of(&known).kind == SCHEDULE_RUNTIME ? setting : known.schedule;
    return schedule_of(&known);
}

bool directive_has(const struct region *region, const char *clause)
{
    g_autofree char *text = g_ascii_strdown(region->directive, -1);
    g_auto(GStrv) words = g_strsplit_set(text, " \t(),", -1);
    return g_strv_contains((const char *const *)words, clause);
}
