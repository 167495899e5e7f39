/* The top of the report: the run, and what to fix. */
#include "measure/analysis/findings/wording.h"
#include "measure/analysis/repairs/repair.h"
#include "measure/reports/slices.h"
#include "measure/reports/text/parts.h"

#include <math.h>

void text_title(const struct screen *screen, const struct model *model)
{
    const struct process *process = model_first_process(model);
    g_autofree char *program = g_path_get_basename(*process->program ? process->program : "program");
    g_autofree char *title =
        g_strdup_printf("%s%s: %s on %s%s", program, model->only ? say(", only %s", model->only).text : "",
                        say_seconds(model->wall_s).text, say_counted(model->thread_count, "thread").text,
                        model->has_mpi ? say(" in %s", say_counted(model->rank_count, "rank").text).text : "");
    g_autofree char *folder = screen_safe(model->folder);
    if (strlen(title) + screen_width_of(folder) + 4 <= screen->width) {
        screen_put(screen, STYLE_BOLD, "%s", title);
        screen_put(screen, STYLE_DIM, "  (%s)", folder);
        fputc('\n', screen->out);
    } else {
        screen_paragraph(screen, STYLE_PLAIN, "", STYLE_BOLD, title);
        screen_paragraph(screen, STYLE_PLAIN, "", STYLE_DIM, folder);
    }
}

static void put_glyphs(const struct screen *screen, enum slice_kind kind, long count)
{
    static const struct {
        enum glyph glyph;
        enum style style;
    } looks[SLICE_COUNT] = {
        [SLICE_WORK] = {GLYPH_WORK, STYLE_GOOD},      [SLICE_WASTED] = {GLYPH_WASTE, STYLE_BAD},
        [SLICE_MPI] = {GLYPH_OTHER, STYLE_PLACE},     [SLICE_WAITING] = {GLYPH_WAIT, STYLE_WARN},
        [SLICE_IDLE_MPI] = {GLYPH_IDLE, STYLE_PLACE}, [SLICE_IDLE_SERIAL] = {GLYPH_IDLE, STYLE_PLAIN},
        [SLICE_UNUSED] = {GLYPH_IDLE, STYLE_DIM},     [SLICE_MEASURING] = {GLYPH_OTHER, STYLE_DIM},
    };
    g_autoptr(GString) glyphs = g_string_new("");
    screen_append_glyphs(screen, glyphs, looks[kind].glyph, count);
    screen_put(screen, looks[kind].style, "%s", glyphs->str);
}

static void put_key(const struct screen *screen, const struct slice slices[SLICE_COUNT])
{
    size_t column = 0;
    for (int kind = 0; kind < SLICE_COUNT; kind++) {
        struct words key = say(" %s %s", slices[kind].name, say_share(slices[kind].share).text);
        if (slices[kind].is_named) {
            bool fits = column + 4 + strlen(key.text) <= screen->width;
            fputs(!column ? "" : fits ? "   " : "\n", screen->out);
            column = (fits && column ? column + 3 : 0) + 1 + strlen(key.text);
            put_glyphs(screen, kind, 1);
            screen_put(screen, STYLE_PLAIN, "%s", key.text);
        }
    }
    fputc('\n', screen->out);
}

void text_split(const struct screen *screen, const double seconds[METRIC_COUNT], double wasted_s)
{
    if (!(seconds[METRIC_TIME] > 0)) {
        return;
    }
    struct slice slices[SLICE_COUNT];
    slices_of(seconds, wasted_s, slices);
    double sum = 0;
    long drawn = 0;
    for (int kind = 0; kind < SLICE_COUNT; kind++) {
        sum += slices[kind].share;
        long end = lround(screen->width * MIN(sum, 1));
        put_glyphs(screen, kind, end - drawn);
        drawn = end;
    }
    fputc('\n', screen->out);
    put_key(screen, slices);
}

void text_sentences(const struct screen *screen, enum style style, const char *label, const GPtrArray *sentences,
                    guint most)
{
    for (guint i = 0; i < MIN(sentences->len, most); i++) {
        screen_paragraph(screen, style, label, style, sentences->pdata[i]);
    }
    if (sentences->len > most) {
        struct words rest = say("%u%s; --all shows them.", sentences->len - most, most ? " more" : " left out");
        screen_paragraph(screen, style, label, style, rest.text);
    }
}

static void put_headline(const struct screen *screen, const struct model *model, guint number,
                         const struct finding *finding)
{
    struct words place = say_finding_place(finding);
    struct words gain = say("saves %s%s (%s)", finding->estimated ? "~" : "", say_gain(model, finding->gain_s).text,
                            say_gain_share(model, finding->gain_s).text);
    if (!finding->gain_known) {
        gain = say("gain unknown");
    }
    g_autofree char *left =
        screen_safe(say("%2u. %s%s%s", number, place.text, *place.text ? "  " : "", finding->title).text);
    int room = (int)screen->width - (int)screen_width_of(left) - (int)strlen(gain.text);
    screen_put(screen, STYLE_BOLD, "%2u. ", number);
    screen_put(screen, STYLE_PLACE, "%s", place.text);
    if (room < -(int)strlen(gain.text)) {
        fputc('\n', screen->out);
        screen_paragraph(screen, STYLE_PLAIN, "    ", STYLE_BOLD, finding->title);
        fputs("    ", screen->out);
    } else {
        screen_put(screen, STYLE_BOLD, "%s%s", *place.text ? "  " : "", finding->title);
        fprintf(screen->out, room >= 2 ? "%*s" : "\n%*s", room >= 2 ? room : 4, "");
    }
    screen_put(screen, finding->is_major ? STYLE_BAD : STYLE_WARN, "%s", gain.text);
    fputc('\n', screen->out);
}

/* These lines are for copying, so they are not wrapped. */
static void put_repair(const struct screen *screen, const struct finding *finding)
{
    g_autoptr(Patch) patch = patch_new();
    patch_add_finding(patch, finding);
    g_autofree char *changed = patch_new_lines(patch), *exports = variables_as_exports(finding->environment);
    g_autofree char *all = g_strconcat(exports, changed, NULL);
    g_auto(GStrv) lines = g_strsplit(all, "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        screen_put(screen, STYLE_GOOD, "         %s", g_strdelimit(*line, "\t", ' '));
        fputc('\n', screen->out);
    }
}

void text_finding(const struct screen *screen, const struct model *model, guint index)
{
    const struct finding *finding = model->findings->pdata[index];
    fputc('\n', screen->out);
    put_headline(screen, model, index + 1, finding);
    screen_paragraph(screen, STYLE_PLAIN, "    ", STYLE_PLAIN, finding->evidence);
    screen_paragraph(screen, STYLE_GOOD, "    Fix: ", STYLE_PLAIN, finding->advice);
    put_repair(screen, finding);
}

static bool has_edits(const struct model *model)
{
    for (guint i = 0; i < model->findings->len; i++) {
        if (((const struct finding *)model->findings->pdata[i])->edits->len) {
            return true;
        }
    }
    return false;
}

void text_findings(const struct screen *screen, const struct model *model, struct finding_amounts most)
{
    guint count = model->findings->len;
    fputc('\n', screen->out);
    screen_paragraph(screen, STYLE_PLAIN, "", model->verdict.kind == VERDICT_HEALTHY ? STYLE_GOOD : STYLE_BOLD,
                     model->verdict.text);
    guint listed = 0, later_mistakes = 0;
    bool after_paragraph = true;
    for (guint i = 0; i < count; i++) {
        const struct finding *finding = model->findings->pdata[i];
        bool is_later_mistake = finding->is_mistake && i >= most.explained;
        later_mistakes += is_later_mistake;
        if (i < most.explained || (is_later_mistake && later_mistakes <= most.explained_mistakes)) {
            text_finding(screen, model, i);
            after_paragraph = true;
            listed++;
        } else if (i < most.named || (is_later_mistake && later_mistakes <= most.named_mistakes)) {
            fputs(after_paragraph ? "\n" : "", screen->out);
            put_headline(screen, model, i + 1, finding);
            after_paragraph = false;
            listed++;
        }
    }
    if (listed < count) {
        screen_paragraph(screen, STYLE_PLAIN, "    ", STYLE_DIM, say("pomp report --all explains all %u.", count).text);
    }
    if (has_edits(model)) {
        screen_paragraph(screen, STYLE_PLAIN, "    ", STYLE_DIM,
                         "pomp report --format=patch writes the changes as a diff.");
    }
}
