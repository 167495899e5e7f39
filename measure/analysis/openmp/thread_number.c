#include "measure/analysis/openmp/thread_number.h"

#include "measure/analysis/model/model_index.h"
#include "measure/analysis/openmp/mentions.h"
#include "measure/symbols/callees.h"

#include <string.h>

#define PARALLEL_DIRECTIVE "^\\s*(#\\s*pragma\\s+omp|[!c*]\\$omp)\\s*parallel"

struct thread_number_uses {
    GArray *mentions; /* of all names that lead to the number */
    const char *doubt;
};

struct search {
    struct mentions *mentions;
    struct thread_number_uses *uses;
    GHashTable *followed, *followed_values; /* struct name_uses */
    GHashTable *team_lines;                 /* by source: whether each line is in a parallel construct */
    GPtrArray *pending;                     /* names */
    bool has_asking_function;
};

static bool is_in_parallel_construct(struct search *search, const struct mention *mention)
{
    const struct source *source = mention->source;
    bool *is_inside = g_hash_table_lookup(search->team_lines, source);
    if (!is_inside) {
        is_inside = g_new0(bool, source->line_count + 1);
        g_hash_table_insert(search->team_lines, (void *)source, is_inside);
        for (uint32_t line = 0; (line = source_find(source, PARALLEL_DIRECTIVE, line + 1, source->line_count));) {
            uint32_t first = source_directive_end(source, line) + 1, last = source_construct_end(source, line);
            for (uint32_t inside = first; inside <= MIN(last, source->line_count); inside++) {
                is_inside[inside] = true;
            }
        }
    }
    return is_inside[mention->line];
}

static void doubt(struct search *search, const char *reason)
{
    search->uses->doubt = search->uses->doubt ? search->uses->doubt : reason;
}

/* In a parallel construct the number is that of the new team, and tells the callers nothing. */
static void follow_callers(struct search *search, const char *name)
{
    const struct name_uses *uses = mentions_of(search->mentions, name);
    if (!g_hash_table_add(search->followed, (void *)uses)) {
        return;
    }
    bool is_function = uses->definitions & DEFINES_FUNCTION, is_macro = uses->definitions & DEFINES_MACRO;
    bool has_hidden_calls = is_function && uses->definitions & (DEFINES_MACRO | DEFINES_TYPE);
    search->has_asking_function |= is_function && uses->mentions->len;
    g_array_append_vals(search->uses->mentions, uses->mentions->data, uses->mentions->len);
    for (guint i = 0; i < uses->mentions->len; i++) {
        const struct mention *mention = &g_array_index(uses->mentions, struct mention, i);
        if (is_in_parallel_construct(search, mention)) {
            continue;
        }
        bool is_in_macro =
            mention->owner && mentions_of(search->mentions, mention->owner)->definitions == DEFINES_MACRO;
        has_hidden_calls |= !mention->owner || !(mention->is_call || is_macro || is_in_macro);
        if (mention->owner) {
            g_ptr_array_add(search->pending, g_strdup(mention->owner));
        }
    }
    if (has_hidden_calls) {
        doubt(search, "code that asks for the thread's number may be called indirectly");
    }
}

/* Follows the number itself, through macros, results and the variables of one function, into arrays and structures,
 * where it outlives its team. `within` is NULL, or a mention in the function whose variable has the name. */
static void follow_value(struct search *search, const char *name, const struct mention *within)
{
    enum { DEEPEST_COPY = 8 };
    const struct name_uses *uses = mentions_of(search->mentions, name);
    if (g_hash_table_size(search->followed_values) > DEEPEST_COPY ||
        !g_hash_table_add(search->followed_values, (void *)uses)) {
        return;
    }
    g_autofree char *value =
        g_strdup_printf("[\\s(]*(?:[\\w ]+\\)\\s*)?\\b%s_*\\b[\\s()]*(?:[-+]\\s*1\\s*)?(?:[;,!}]|$)", name);
    g_autofree char *to_element = g_strconcat("(?|(?:\\.|->|%)(\\w+)|(\\w+)\\s*[[(][^=;]*[])])\\s*=", value, NULL);
    g_autofree char *to_variable = g_strconcat("(\\w+)\\s*=", value, NULL);
    g_autofree char *to_owner = g_strconcat("(\\breturn|#\\s*define\\s+\\w+(\\(\\))?)", value, NULL);
    for (guint i = 0; i < uses->mentions->len; i++) {
        const struct mention *mention = &g_array_index(uses->mentions, struct mention, i);
        if (within && (mention->source != within->source || mention->owner != within->owner)) {
            continue;
        }
        const char *line = source_line(mention->source, mention->line);
        g_autofree char *array = text_group(line, to_element), *variable = text_group(line, to_variable);
        if (array) {
            doubt(search, "the program stores thread numbers");
            g_ptr_array_add(search->pending, g_steal_pointer(&array));
        } else if (mention->owner &&
                   (variable ? !g_ascii_strcasecmp(variable, mention->owner) : text_matches(line, to_owner))) {
            follow_value(search, mention->owner, NULL);
        } else if (variable) {
            follow_value(search, variable, mention);
        }
    }
    g_hash_table_remove(search->followed_values, uses);
}

static bool lacks_an_asker(struct search *search, const GPtrArray *askers)
{
    for (guint i = 0; i < askers->len; i++) {
        g_autofree char *name = text_group(askers->pdata[i], "(\\w+)(?:<.*>)?$");
        bool is_main = name && text_matches(name, "^main_*$");
        if (!name || !(is_main || mentions_of(search->mentions, name)->definitions & DEFINES_FUNCTION)) {
            return true;
        }
    }
    return false;
}

static bool names_thread_number(const struct program_text *text)
{
    for (guint i = 0; i < text->sources->len; i++) {
        if (source_first(text->sources->pdata[i], "_thread_num", "omp_get_(ancestor_)?thread_num")) {
            return true;
        }
    }
    return false;
}

struct thread_number_uses *thread_number_uses_new(const struct program_text *text)
{
    struct thread_number_uses *uses = g_new(struct thread_number_uses, 1);
    *uses = (struct thread_number_uses){.mentions = g_array_new(false, false, sizeof(struct mention))};
    g_autoptr(GHashTable) followed = g_hash_table_new(NULL, NULL), values = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) team_lines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) pending = g_ptr_array_new_with_free_func(g_free);
    struct search search = {mentions_new(), uses, followed, values, team_lines, pending, false};
    bool is_worth_reading = text->unread_askers->len || names_thread_number(text);
    for (guint i = 0; is_worth_reading && i < text->sources->len; i++) {
        mentions_add(search.mentions, text->sources->pdata[i]);
    }
    g_ptr_array_add(pending, g_strdup(THREAD_NUMBER_ROUTINE));
    g_ptr_array_add(pending, g_strdup("omp_get_ancestor_thread_num"));
    follow_value(&search, THREAD_NUMBER_ROUTINE, NULL);
    for (guint i = 0; i < pending->len; i++) {
        follow_callers(&search, pending->pdata[i]);
    }
    if (text->lacks_binary) {
        doubt(&search, "the binary is gone");
    }
    if (lacks_an_asker(&search, text->unread_askers) || (text->lacks_files && search.has_asking_function)) {
        doubt(&search, "the program asks for the thread's number, and not all of its source could be read");
    }
    mentions_free(search.mentions);
    return uses;
}

void thread_number_uses_free(struct thread_number_uses *uses)
{
    g_array_unref(uses->mentions);
    g_free(uses);
}

const struct thread_number_uses *thread_number_uses_of(const struct model *model)
{
    if (!model->index->thread_number_uses) {
        struct program_text text = program_text_read(model);
        model->index->thread_number_uses = thread_number_uses_new(&text);
        program_text_clear(&text);
    }
    return model->index->thread_number_uses;
}

bool thread_number_is_used(const struct thread_number_uses *uses, const struct source *source, uint32_t first,
                           uint32_t last)
{
    for (guint i = 0; i < uses->mentions->len; i++) {
        const struct mention *mention = &g_array_index(uses->mentions, struct mention, i);
        if (mention->source == source && mention->line >= first && mention->line <= last) {
            return true;
        }
    }
    return false;
}

const char *thread_number_doubt(const struct thread_number_uses *uses)
{
    return uses->doubt;
}
