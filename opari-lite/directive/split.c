#include "opari-lite/directive/split.h"

#include <string.h>

enum place {
    PLACE_INNERMOST,    /* the innermost part that takes data clauses */
    PLACE_TEAM,         /* `parallel` */
    PLACE_MASKED,       /* `masked` */
    PLACE_BINDING,      /* innermost; none for `bind(parallel)`, which the nesting then says */
    PLACE_CONDITION,    /* the part that its modifier names, or each that takes it */
    PLACE_DEFAULT,      /* as EVERY_SCOPE, unless the split brings in uses that the user could not list */
    PLACE_EVERY_SCOPE,  /* `parallel` and `taskloop` */
    PLACE_FIRSTPRIVATE, /* `parallel` where that means the same, since values are then passed and not addresses */
    PLACE_WRITTEN_BACK, /* innermost, and its variables are shared in the team */
    PLACE_LINEAR,       /* innermost, and its variables are shared in a team that would make them private */
    PLACE_PRIVATE,      /* innermost; Fortran's copies look at the original, which is therefore shared */
};

struct splitter {
    const struct directive *directive;
    struct split_variables variables;
    struct split_part *team, *masked, *innermost; /* the first two may be NULL */
    GHashTable *shared;                           /* the names that the team lists as shared */
    bool must_list;                               /* the team has a `default` clause */
};

static enum place place_of(const struct clause *clause)
{
    static const struct {
        const char *name;
        enum place place;
    } places[] = {
#define CLAUSE(name, place) {name, PLACE_##place},
#include "opari-lite/directive/clauses.def"
#undef CLAUSE
    };
    for (size_t i = 0; i < G_N_ELEMENTS(places) && clause->arguments; i++) {
        if (strcmp(places[i].name, clause->name) == 0) {
            return places[i].place;
        }
    }
    return PLACE_INNERMOST;
}

/* Whether the inner parts use variables in ways that the combined construct shares implicitly: the counter of a
 * vector loop, the bounds of an array section, the expressions of a taskloop's clauses, and in Fortran the bounds of
 * a nest whose depth is not known. */
static bool has_implicit_uses(const struct directive *directive)
{
    for (size_t i = 0; i < directive->clause_count; i++) {
        const struct clause *clause = &directive->clauses[i];
        if (strcmp(clause->name, "reduction") == 0 && clause->arguments && strchr(clause->arguments, '[')) {
            return true;
        }
    }
    return directive_has_leaf(directive, CONSTRUCT_SIMD) || directive_has_leaf(directive, CONSTRUCT_LOOP) ||
           directive_has_leaf(directive, CONSTRUCT_TASKLOOP) || directive_clause(directive, "linear") ||
           directive_clause(directive, "allocate") ||
           (directive->language == LANGUAGE_FORTRAN && !directive_collapsed_loops(directive));
}

static bool privatizes_by_default(const struct directive *directive)
{
    return directive->leaves[0] == CONSTRUCT_PARALLEL && (directive_has_modifier(directive, "default", "private") ||
                                                          directive_has_modifier(directive, "default", "firstprivate"));
}

bool split_needs_counters(const struct directive *directive)
{
    return privatizes_by_default(directive) &&
           (directive_has_leaf(directive, CONSTRUCT_SIMD) || directive_has_leaf(directive, CONSTRUCT_LOOP));
}

/* Whether each `linear` clause is a plain list, with a step that needs no variable of the team's. */
static bool has_plain_linear_clauses(const struct directive *directive)
{
    bool copies = directive_has_modifier(directive, "default", "firstprivate");
    for (size_t i = 0; i < directive->clause_count; i++) {
        const struct clause *clause = &directive->clauses[i];
        if (strcmp(clause->name, "linear") == 0 && clause->arguments &&
            !g_regex_match_simple(copies ? "^[^(:]*(:|$)" : "^[^(:]*(:[-+ 0-9]*)?$", clause->arguments, G_REGEX_RAW,
                                  0)) {
            return false;
        }
    }
    return true;
}

bool split_is_possible(const struct directive *directive, struct split_variables variables)
{
    enum construct first = directive->leaves[0];
    if (directive->leaf_count < 2 ||
        (first != CONSTRUCT_PARALLEL && first != CONSTRUCT_MASTER && first != CONSTRUCT_MASKED)) {
        return false;
    }
    /* `loop` takes no `firstprivate`, so there would be no one place for `allocate`. */
    if (directive_has_leaf(directive, CONSTRUCT_LOOP) && directive_clause(directive, "allocate")) {
        return false;
    }
    return !privatizes_by_default(directive) ||
           (has_plain_linear_clauses(directive) && (variables.counters || !split_needs_counters(directive)));
}

static bool names_construct(const struct clause *condition, const char *name, enum source_language language)
{
    const char *colon = find_unnested(condition->arguments, ':', language);
    return colon && clause_starts_with(condition, name) &&
           !memchr(condition->arguments, '?', colon - condition->arguments);
}

static bool names_inner_construct(const struct clause *condition, enum source_language language)
{
    return names_construct(condition, "simd", language) || names_construct(condition, "taskloop", language);
}

const char *split_shared_condition(const struct directive *directive)
{
    const struct clause *condition = directive_clause(directive, "if");
    bool inner_takes_it =
        directive_has_leaf(directive, CONSTRUCT_SIMD) || directive_has_leaf(directive, CONSTRUCT_TASKLOOP);
    if (!condition || !condition->arguments || !inner_takes_it || directive->leaves[0] != CONSTRUCT_PARALLEL ||
        names_construct(condition, "parallel", directive->language) ||
        names_inner_construct(condition, directive->language)) {
        return NULL;
    }
    return condition->arguments;
}

const char *split_chunk(const struct directive *directive)
{
    const struct clause *schedule = directive_clause(directive, "schedule");
    if (!schedule || !schedule->arguments) {
        return NULL;
    }
    const char *kind = schedule->arguments;
    if (clause_starts_with(schedule, "monotonic") || clause_starts_with(schedule, "nonmonotonic") ||
        clause_starts_with(schedule, "simd")) {
        kind = strchrnul(kind, ':');
    }
    const char *comma = strchr(kind, ',');
    return comma ? comma + 1 : NULL;
}

static void add(struct split_part *part, const struct clause *clause)
{
    clause_append(clause, part->clauses);
}

static void pass_variable(const struct splitter *splitter, const char *name)
{
    g_string_append_printf(splitter->team->clauses, " firstprivate(%s)", name);
}

/* Makes variables that an inner part writes back shared in the team. */
static void share_list(const struct splitter *splitter, const char *list, bool always)
{
    enum source_language language = splitter->directive->language;
    if (!splitter->team || !(always || splitter->must_list) || splitter->innermost == splitter->team) {
        return;
    }
    for (const char *item = list, *comma; item && *item; item = comma ? comma + 1 : NULL) {
        comma = find_unnested(item, ',', language);
        char *name = g_strstrip(g_strndup(item, strcspn(item, ",[(")));
        char *key = language == LANGUAGE_FORTRAN ? g_ascii_strdown(name, -1) : g_strdup(name);
        if (g_hash_table_add(splitter->shared, key)) {
            g_string_append_printf(splitter->team->clauses, " shared(%s)", name);
        }
        g_free(name);
    }
}

static void share(const struct splitter *splitter, const struct clause *clause)
{
    const char *colon = find_unnested(clause->arguments, ':', splitter->directive->language);
    bool list_is_first = colon && place_of(clause) == PLACE_LINEAR;
    g_autofree char *list = list_is_first ? g_strndup(clause->arguments, (size_t)(colon - clause->arguments))
                                          : g_strdup(colon ? colon + 1 : clause->arguments);
    /* Fortran makes the counter of any inner loop private in the team, unless the team lists it. */
    bool may_count = splitter->directive->language == LANGUAGE_FORTRAN &&
                     (strcmp(clause->name, "lastprivate") == 0 || place_of(clause) == PLACE_FIRSTPRIVATE);
    share_list(splitter, list, may_count);
}

static void place_condition(const struct splitter *splitter, const struct clause *clause)
{
    if (!splitter->team || names_inner_construct(clause, splitter->directive->language)) {
        add(splitter->innermost, clause);
    } else if (split_shared_condition(splitter->directive) != clause->arguments) {
        add(splitter->team, clause);
    } else {
        const char *variable = splitter->variables.condition;
        const char *value = variable ? variable : clause->arguments;
        g_string_append_printf(splitter->team->clauses, " if(%s)", value);
        g_string_append_printf(splitter->innermost->clauses, " if(%s)", value);
        if (variable) {
            pass_variable(splitter, variable);
        }
    }
}

static bool keeps_default_on_team(const struct directive *directive)
{
    return !directive_has_modifier(directive, "default", "none") || !has_implicit_uses(directive);
}

static void place_in_scopes(const struct splitter *splitter, const struct clause *clause, bool on_team)
{
    if (splitter->innermost->construct == CONSTRUCT_TASKLOOP) {
        add(splitter->innermost, clause);
    }
    if (splitter->team && on_team) {
        add(splitter->team, clause);
    }
}

static bool team_can_hold(const struct splitter *splitter, const struct clause *clause)
{
    const struct directive *directive = splitter->directive;
    if (!splitter->team || splitter->innermost->construct == CONSTRUCT_TASKLOOP ||
        directive_clause(directive, "allocate")) {
        return false;
    }
    /* A task reduction would forbid `nowait` on the inner part. */
    return place_of(clause) == PLACE_FIRSTPRIVATE
               ? !directive_clause(directive, "lastprivate") || splitter->innermost->construct == CONSTRUCT_LOOP
               : strcmp(clause->name, "reduction") == 0 && clause_starts_with(clause, "task");
}

static void place_innermost(const struct splitter *splitter, const struct clause *clause)
{
    const char *variable = splitter->variables.chunk;
    if (variable && splitter->team && clause == directive_clause(splitter->directive, "schedule")) {
        int kept = (int)(split_chunk(splitter->directive) - clause->arguments);
        g_string_append_printf(splitter->innermost->clauses, " schedule(%.*s %s)", kept, clause->arguments, variable);
        pass_variable(splitter, variable);
    } else {
        add(splitter->innermost, clause);
    }
}

static void place_clause(const struct splitter *splitter, const struct clause *clause)
{
    switch (place_of(clause)) {
    case PLACE_TEAM:
        add(splitter->team ? splitter->team : splitter->innermost, clause);
        break;
    case PLACE_MASKED:
        add(splitter->masked ? splitter->masked : splitter->innermost, clause);
        break;
    case PLACE_CONDITION:
        place_condition(splitter, clause);
        break;
    case PLACE_DEFAULT:
        place_in_scopes(splitter, clause, keeps_default_on_team(splitter->directive));
        break;
    case PLACE_EVERY_SCOPE:
        place_in_scopes(splitter, clause, true);
        break;
    case PLACE_FIRSTPRIVATE:
    case PLACE_WRITTEN_BACK:
        if (team_can_hold(splitter, clause)) {
            add(splitter->team, clause);
        } else {
            add(splitter->innermost, clause);
            share(splitter, clause);
        }
        break;
    case PLACE_LINEAR:
        add(splitter->innermost, clause);
        if (privatizes_by_default(splitter->directive)) {
            share(splitter, clause);
        }
        break;
    case PLACE_PRIVATE:
        add(splitter->innermost, clause);
        if (splitter->directive->language == LANGUAGE_FORTRAN) {
            share(splitter, clause);
        }
        break;
    case PLACE_BINDING:
        if (!clause_starts_with(clause, "parallel")) {
            add(splitter->innermost, clause);
        }
        break;
    case PLACE_INNERMOST:
        place_innermost(splitter, clause);
        break;
    }
}

int split_directive(const struct directive *directive, struct split_variables variables,
                    struct split_part parts[MOST_PARTS])
{
    struct splitter splitter = {.directive = directive, .variables = variables, .innermost = parts};
    int count = 0;
    for (int i = 0; i < directive->leaf_count; i++) {
        enum construct construct = directive->leaves[i];
        if (construct == CONSTRUCT_SIMD) {
            splitter.innermost->simd = true;
            continue;
        }
        struct split_part *part = &parts[count++];
        *part = (struct split_part){.construct = construct, .clauses = g_string_new(NULL)};
        splitter.team = construct == CONSTRUCT_PARALLEL ? part : splitter.team;
        splitter.masked = construct == CONSTRUCT_MASKED ? part : splitter.masked;
        if (construct != CONSTRUCT_MASTER && construct != CONSTRUCT_MASKED && construct != CONSTRUCT_WORKSHARE) {
            splitter.innermost = part;
        }
    }
    g_autoptr(GHashTable) shared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    splitter.shared = shared;
    splitter.must_list = directive_clause(directive, "default") && keeps_default_on_team(directive);
    for (size_t i = 0; i < directive->clause_count; i++) {
        place_clause(&splitter, &directive->clauses[i]);
    }
    share_list(&splitter, split_needs_counters(directive) ? variables.counters : NULL, false);
    return count;
}
