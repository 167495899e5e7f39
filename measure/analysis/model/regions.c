/* From CTC strings to regions. Sites with one kind, name, file and line are one region. */
#include "measure/analysis/findings/wording.h"
#include "measure/analysis/model/model_index.h"
#include "measure/symbols/installed.h"
#include "measure/symbols/symbols.h"
#include "pomp/ctc.h"

const char *model_ctc_text(struct model *model, const char *ctc, const char *key)
{
    size_t size = strlen(ctc) + 1;
    g_autofree char *value = g_malloc(size);
    ctc_get(ctc, key, value, size);
    return model_string(model, value);
}

static enum pomp_kind kind_named(const char *type)
{
    for (enum pomp_kind kind = 0; kind < KIND_COUNT; kind++) {
        if (g_ascii_strcasecmp(type, pomp_kind_name(kind)) == 0) {
            return kind;
        }
    }
    return g_ascii_strcasecmp(type, kind_ctc_type(KIND_PARALLEL)) == 0 ? KIND_PARALLEL : KIND_UNKNOWN;
}

/* The second number of "first,last". */
static uint32_t last_line(const char *range)
{
    const char *comma = strchr(range, ',');
    return strtoul(comma ? comma + 1 : range, NULL, 10);
}

struct symbols *model_symbols(struct model *model)
{
    if (!model->index->symbols) {
        model->index->symbols = symbols_new(model->folder);
    }
    return model->index->symbols;
}

static void locate_address(struct model *model, const char *ctc, struct region *region)
{
    struct symbol_place place = symbols_find_construct(model_symbols(model), ctc);
    if (!place.label) {
        return;
    }
    bool has_line = place.file && place.line > 0;
    region->file = has_line ? model_string(model, place.file) : model_ctc_text(model, ctc, CTC_MODULE);
    region->line = has_line ? place.line : 0;
    region->offset = has_line ? 0 : ctc_number(ctc, CTC_OFFSET);
    region->is_line_guessed = has_line && place.is_line_guessed;
    region->label = has_line ? "" : model_string(model, place.label);
    region->unoptimized |= place.unoptimized;
    if (region->kind == KIND_FUNCTION && !*region->name) {
        region->name = model_string(model, place.symbol ? place.symbol : place.label);
    }
    if (region->kind != KIND_FUNCTION) {
        region->function = model_string(model, place.function);
    }
    if (place.is_installed) {
        g_autofree char *library = module_short_name(model_ctc_text(model, ctc, CTC_MODULE));
        region->library = model_string(model, library);
    }
    if (place.problem) {
        model_note(model, "%s", place.problem);
    }
}

static struct region describe(struct model *model, const char *ctc, enum pomp_kind kind)
{
    struct region region = {
        .kind = kind == KIND_UNKNOWN ? kind_named(model_ctc_text(model, ctc, CTC_TYPE)) : kind,
        .name = model_ctc_text(model, ctc, CTC_NAME),
        .file = model_ctc_text(model, ctc, CTC_FILE),
        .directive = model_ctc_text(model, ctc, CTC_DIRECTIVE),
        .schedule = model_ctc_text(model, ctc, CTC_SCHEDULE),
        .checksum = model_ctc_text(model, ctc, CTC_CHECKSUM),
        .function = model_ctc_text(model, ctc, CTC_FUNCTION),
        .label = "",
        .line = ctc_number(ctc, CTC_START_LINES),
        .end_line = last_line(model_ctc_text(model, ctc, CTC_END_LINES)),
        .ctc = model_string(model, ctc),
        .nowait = ctc_number(ctc, CTC_HAS_NOWAIT),
        .combined = ctc_number(ctc, CTC_COMBINED),
        .ends_team = ctc_number(ctc, CTC_ENDS_TEAM),
        .hidden_barrier = ctc_number(ctc, CTC_HIDDEN_BARRIER),
        .hidden_tasks = ctc_number(ctc, CTC_HIDDEN_TASKS),
        .unoptimized = strcmp(model_ctc_text(model, ctc, CTC_OPTIMIZED), "0") == 0,
    };
    if (!*region.file) {
        locate_address(model, ctc, &region);
    }
    region.end_line = MAX(region.end_line, region.line);
    return region;
}

static struct region *region_at_place(struct model *model, const struct region *described)
{
    /* Equal strings of a model have one address. */
    g_autofree char *place =
        g_strdup_printf("%d %p %p %u %" G_GUINT64_FORMAT, described->kind, (const void *)described->name,
                        (const void *)described->file, described->line, described->offset);
    struct region *region = g_hash_table_lookup(model->index->regions_by_place, place);
    if (!region) {
        region = g_memdup(described, sizeof *described);
        region->index = model->region_count;
        model->regions = (struct region **)grow_array((void *)model->regions, model->region_count, sizeof region);
        model->regions[model->region_count++] = region;
        g_hash_table_insert(model->index->regions_by_place, g_steal_pointer(&place), region);
    }
    return region;
}

struct region *model_region(struct model *model, const char *ctc, enum pomp_kind kind)
{
    GHashTable *known = model->index->regions_by_ctc[kind];
    struct region *region = g_hash_table_lookup(known, ctc);
    if (!region) {
        struct region described = describe(model, ctc, kind);
        region = region_at_place(model, &described);
        g_hash_table_insert(known, g_strdup(ctc), region);
    }
    return region;
}

bool region_is_named(const struct region *region, const char *text)
{
    g_autofree char *place = g_strdup_printf("/%s:%u", region->file, region->line);
    g_autofree char *ending = g_strconcat("/", g_str_has_prefix(text, "./") ? text + 2 : text, NULL);
    return *text && (g_ascii_strcasecmp(region->name, text) == 0 || g_str_equal(say_place(region).text, text) ||
                     g_str_has_suffix(place, ending));
}
