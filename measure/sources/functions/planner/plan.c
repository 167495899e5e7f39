/* The command that a measured process runs for each of its modules. It writes what plan.h describes. */
#include "measure/sources/functions/planner/catalogue.h"
#include "measure/sources/functions/planner/commands.h"
#include "measure/sources/functions/planner/detour.h"
#include "measure/sources/functions/planner/list.h"
#include "pomp/ctc.h"
#include "pomp/message.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_NAMED = 20, STUB_ALIGNMENT = 32 };

struct plan {
    const char *module, *build;
    uint64_t bias, area, area_size;
    bool only_marked; /* the functions that were compiled with --pomp-functions */
    const struct catalogue *catalogue;
    const struct survey *survey;

    size_t probe_room;
    GArray *patches;
    GByteArray *code;
    GString *text, *refusals;
    guint refusal_count;
};

/* Detours count addresses as the symbols do, and the guest as they are in memory. */
static struct detour next_detour(const struct plan *plan)
{
    uint64_t area = plan->area - plan->bias;
    return (struct detour){.probe = area + plan->patches->len * PLAN_PROBE_SIZE,
                           .stub = area + plan->probe_room + plan->code->len};
}

static bool has_room(const struct plan *plan)
{
    return (plan->patches->len + 1) * PLAN_PROBE_SIZE <= plan->probe_room &&
           plan->probe_room + plan->code->len + DETOUR_MOST_CODE <= plan->area_size;
}

static void add_patch(struct plan *plan, struct plan_patch patch)
{
    patch.address += plan->bias;
    patch.body += plan->bias;
    g_array_append_val(plan->patches, patch);
}

static void add_detour(struct plan *plan, struct detour *detour, enum probe_action action)
{
    detour->patch.action = action;
    add_patch(plan, detour->patch);
    g_byte_array_append(plan->code, detour->code,
                        (detour->size + STUB_ALIGNMENT - 1) / STUB_ALIGNMENT * STUB_ALIGNMENT);
}

static uint32_t add_ctc(struct plan *plan, const char *name, uint64_t address)
{
    g_autofree char *offset = g_strdup_printf("0x%" PRIx64, address);
    const struct ctc_field fields[] = {
        {"type", "function"}, {"name", name}, {"module", plan->module}, {"offset", offset}, {"build", plan->build},
    };
    size_t start = plan->text->len, size = ctc_format(NULL, 0, fields, G_N_ELEMENTS(fields)) + 1;
    g_string_set_size(plan->text, start + size);
    ctc_format(plan->text->str + start, size, fields, G_N_ELEMENTS(fields));
    return (uint32_t)start;
}

static void refuse(struct plan *plan, const char *name, const char *reason)
{
    if (++plan->refusal_count <= MOST_NAMED) {
        pomp_message("%s is not measured, because %s", name, reason);
        g_string_append_printf(plan->refusals, "%s%s, because %s", plan->refusals->len ? "; " : "", name, reason);
    }
}

static void plan_function(struct plan *plan, guint function, enum probe_action action, GHashTable *covered)
{
    guint piece = catalogue_piece(plan->catalogue, function);
    struct detour detour = next_detour(plan);
    const char *reason =
        has_room(plan) ? detour_function(&detour, plan->survey, piece) : "there is no free memory within reach of it";
    if (reason) {
        refuse(plan, catalogue_name(plan->catalogue, function, SPELLING_LISTED), reason);
        return;
    }
    for (uint64_t i = 0; i < detour.patch.length; i++) {
        g_hash_table_add(covered, GSIZE_TO_POINTER(detour.patch.address + i));
    }
    detour.patch.ctc = add_ctc(plan, catalogue_name(plan->catalogue, function, SPELLING_REPORTED),
                               binary_piece(plan->catalogue->binary, piece)->start);
    add_detour(plan, &detour, action);
}

static void plan_landings(struct plan *plan, GHashTable *covered)
{
    for (guint i = 0; i < plan->survey->landings->len && !plan->survey->is_go; i++) {
        uint64_t call = g_array_index(plan->survey->landings, uint64_t, i);
        struct detour detour = next_detour(plan);
        if (has_room(plan) && !g_hash_table_contains(covered, GSIZE_TO_POINTER(call)) &&
            !detour_landing(&detour, plan->survey->binary, call)) {
            add_detour(plan, &detour, ACTION_LAND);
        }
    }
}

static void erase_unused_markers(struct plan *plan, GHashTable *covered)
{
    for (guint i = 0; i < plan->survey->binary->pieces->len; i++) {
        uint64_t marker = plan->survey->facts[i].marker;
        if (marker && !g_hash_table_contains(covered, GSIZE_TO_POINTER(marker))) {
            add_patch(plan, detour_erase(plan->survey->binary, marker));
        }
    }
}

static void plan_patches(struct plan *plan, GArray *list)
{
    guint count = plan->catalogue->positions->len;
    g_autofree enum probe_action *actions = list_select(list, plan->catalogue->spellings);
    size_t probe_count = plan->survey->landings->len;
    for (guint i = 0; i < count; i++) {
        if (plan->only_marked && !plan->survey->facts[catalogue_piece(plan->catalogue, i)].marker) {
            actions[i] = ACTION_NONE;
        }
        probe_count += actions[i] != ACTION_NONE;
    }
    plan->probe_room = MIN(plan_whole_pages(probe_count * PLAN_PROBE_SIZE), plan->area_size / 2);
    g_autoptr(GHashTable) covered = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < count; i++) {
        if (actions[i] != ACTION_NONE) {
            plan_function(plan, i, actions[i], covered);
        }
    }
    plan_landings(plan, covered);
    erase_unused_markers(plan, covered);
}

static void add_limit(struct plan *plan)
{
    if (plan->refusal_count > MOST_NAMED) {
        guint rest = plan->refusal_count - MOST_NAMED;
        pomp_message("%u more functions of %s are not measured; dpomp -l gives each reason", rest, plan->module);
        g_string_append_printf(plan->refusals, "; and %u more, for which dpomp -l gives the reasons", rest);
    }
    if (plan->refusal_count) {
        g_string_append_printf(plan->text, "Functions that were not measured, and count as part of their callers: %s.",
                               plan->refusals->str);
    }
    g_string_append_c(plan->text, '\0');
}

static bool write_plan(struct plan *plan, GError **error)
{
    struct plan_header header = {.patch_count = plan->patches->len,
                                 .code_offset = plan->probe_room,
                                 .code_size = plan->code->len,
                                 .limit = plan->text->len,
                                 .width = plan->survey->width};
    add_limit(plan);
    header.text_size = plan->text->len;
    fwrite(&header, sizeof header, 1, stdout);
    fwrite(plan->patches->data, sizeof(struct plan_patch), header.patch_count, stdout);
    fwrite(plan->code->data, 1, header.code_size, stdout);
    fwrite(plan->text->str, 1, header.text_size, stdout);
    if (fflush(stdout) != 0) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_IO, "the process that asked for patches is gone");
        return false;
    }
    return true;
}

static GArray *linked_list(const struct binary *binary, const char *module, GError **error)
{
    size_t size = 0;
    const char *text = binary_section(binary, PLAN_LIST_SECTION, &size);
    if (!binary->has_symbol_table) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s was stripped, so its functions are not measured; --pomp-functions needs the symbol table",
                    module);
        return NULL;
    }
    return text ? list_parse(text, strnlen(text, size), module, error) : list_parse("*", 1, module, error);
}

/* An empty FILE stands for the list that the module was linked with. */
bool command_plan(char **arguments, GError **error)
{
    struct plan plan = {.only_marked = !*arguments[0],
                        .module = arguments[1],
                        .build = *arguments[3] ? arguments[3] : NULL,
                        .bias = g_ascii_strtoull(arguments[4], NULL, 0),
                        .area = g_ascii_strtoull(arguments[5], NULL, 0),
                        .area_size = g_ascii_strtoull(arguments[6], NULL, 0)};
    bool is_executable = strcmp(arguments[2], PLAN_EXECUTABLE) == 0;
    g_autoptr(catalogue_t) catalogue = catalogue_open(plan.module, is_executable, error);
    if (!catalogue) {
        return false;
    }
    g_autoptr(GArray) list =
        plan.only_marked ? linked_list(catalogue->binary, plan.module, error) : list_read(arguments[0], error);
    if (!list || !catalogue->positions->len) {
        return list != NULL;
    }
    g_autoptr(survey_t) survey = survey_new(catalogue->binary);
    plan.catalogue = catalogue;
    plan.survey = survey;
    plan.patches = g_array_sized_new(FALSE, FALSE, sizeof(struct plan_patch), 1);
    plan.code = g_byte_array_sized_new(1);
    plan.text = g_string_new(NULL);
    plan.refusals = g_string_new(NULL);
    plan_patches(&plan, list);
    if (plan.only_marked && is_executable) {
        list_warn_of_unmatched(list, "--pomp-functions", plan.module);
    }
    bool is_written = write_plan(&plan, error);
    g_array_unref(plan.patches);
    g_byte_array_unref(plan.code);
    g_string_free(plan.text, TRUE);
    g_string_free(plan.refusals, TRUE);
    return is_written;
}
