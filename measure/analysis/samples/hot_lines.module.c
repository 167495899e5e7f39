/* The hottest functions and source lines of each region and of the serial code, from timer samples, and the
 * findings that those show. */
#include "measure/analysis/findings/thresholds.h"
#include "measure/analysis/findings/wording.h"
#include "measure/analysis/model/module.h"
#include "measure/analysis/model/table.h"
#include "measure/analysis/samples/costs.h"
#include "measure/analysis/samples/samples.h"
#include "measure/analysis/samples/time_split.h"

enum { LEADING_ROWS = 3, LINES_IN_TEXT = 8, FUNCTIONS_IN_TEXT = 6 };

struct hot_lines {
    struct samples samples;
    struct time_split split;
    struct costs costs;
    bool was_off, was_cut_short, began_late;
};

struct hot_row {
    const struct hot_line *line;
    double region_s; /* its region's sampled time */
    guint region_slot, position;
    bool leads;
};

static void read_process(void *memory, struct model *model, const struct loaded_process *process)
{
    struct hot_lines *state = memory;
    const struct stored_process *stored = process->stored;
    double period_s = coverage_period_s(stored);
    state->was_off |= g_strcmp0(stored_fact(stored, FACT_SAMPLING), "off") == 0;
    state->was_cut_short |= period_s > 0 && stored->ending != ENDED_NORMALLY;
    state->began_late |= period_s > 0 && stored->sampled.has_kinds && !stored_fact(stored, FACT_SAMPLED_FROM_START);
    g_autofree struct attribution *attributions = samples_read(&state->samples, model, process);
    time_split_read(&state->split, process, attributions);
    costs_read(&state->costs, model, process, attributions);
}

static void publish(void *memory, struct model *model)
{
    model->samples = &((struct hot_lines *)memory)->samples;
}

static void detect(void *memory, struct model *model)
{
    struct hot_lines *state = memory;
    costs_settle(&state->costs, model, &state->split);
    detect_allocation(model, &state->costs);
    detect_blocking(model, &state->costs);
    detect_costly_calls(model, &state->costs);
    if (state->costs.computing_s > threshold.least_unchecked_s && !state->costs.lacks_usage) {
        model_checked(model, "allocation, locks, system calls, sleep");
    }
    costs_clear(&state->costs);
}

/* The first few rows of each region lead, region by region; the rest follow by time. */
static int by_importance(const void *left, const void *right)
{
    const struct hot_row *a = left, *b = right;
    if (a->leads != b->leads) {
        return b->leads - a->leads;
    }
    if (a->leads && a->region_s != b->region_s) {
        return a->region_s < b->region_s ? 1 : -1;
    }
    return a->leads && a->region_slot != b->region_slot ? (int)a->region_slot - (int)b->region_slot
                                                        : (int)a->position - (int)b->position;
}

static guint slot_of(const struct hot_line *line)
{
    return line->region ? line->region->index + 1 : 0;
}

static GArray *order_rows(const struct model *model, const GArray *groups)
{
    g_autofree double *seconds = g_new0(double, model->region_count + 1);
    g_autofree guint *seen = g_new0(guint, model->region_count + 1);
    for (guint i = 0; i < groups->len; i++) {
        const struct hot_line *line = &g_array_index(groups, struct hot_line, i);
        seconds[slot_of(line)] += line->seconds;
    }
    GArray *rows = g_array_new(false, false, sizeof(struct hot_row));
    for (guint i = 0; i < groups->len; i++) {
        const struct hot_line *line = &g_array_index(groups, struct hot_line, i);
        guint slot = slot_of(line), rank = seen[slot]++;
        bool is_notable = rank == 0 || (rank < LEADING_ROWS && line->seconds >= threshold.hot_share * seconds[slot]);
        struct hot_row row = {line, seconds[slot], slot, i,
                              is_notable && (double)line->count >= threshold.least_hot_samples};
        g_array_append_val(rows, row);
    }
    g_array_sort(rows, by_importance);
    return rows;
}

/* By chance, a region's samples may come to more than its time. */
static void add_row(struct model *model, struct table *table, const struct samples *samples, const struct hot_row *row)
{
    const struct hot_line *line = row->line;
    const struct region *region = line->region;
    struct words where = say_in_tables(region);
    double elapsed_s = samples_coverage(samples->regions, region).elapsed_s;
    table_add_row(model, table,
                  (union value[]){{.text = where.text},
                                  {.text = line->code.function},
                                  {.text = line->code.place},
                                  {.text = line->callee ? line->callee : ""},
                                  {.number = line->seconds},
                                  {.number = line->seconds / MAX(elapsed_s, row->region_s)},
                                  {.number = line->page_fault_s},
                                  {.number = line->system_call_s},
                                  {.count = line->count},
                                  {.text = line->code.file},
                                  {.count = line->code.line},
                                  {.text = region ? region->file : ""},
                                  {.count = region ? region->line : 0}});
}

/* Returns the time in the rows that the text report shows. It shows none unless they hold more than `least_s`. */
static double add_table(struct model *model, const struct samples *samples, const GArray *groups,
                        const char *place_title, struct table definition, double least_s)
{
    g_autoptr(GArray) rows = order_rows(model, groups);
    guint leading = 0;
    double shown_s = 0;
    bool shows_callee = false;
    while (leading < MIN(rows->len, definition.text_rows) && g_array_index(rows, struct hot_row, leading).leads) {
        const struct hot_line *line = g_array_index(rows, struct hot_row, leading++).line;
        shown_s += line->seconds;
        shows_callee |= line->callee != NULL;
    }
    const struct column columns[] = {
        {"region", "In", COLUMN_TEXT},
        {"function", "Function", COLUMN_TEXT},
        {"place", place_title, COLUMN_TEXT},
        {"calls", shows_callee ? "Calls" : NULL, COLUMN_TEXT},
        {"time_s", "CPU time", COLUMN_SECONDS},
        {"share", "Share", COLUMN_SHARE},
        {"page_faults_s", NULL, COLUMN_SECONDS},
        {"system_calls_s", NULL, COLUMN_SECONDS},
        {"samples", NULL, COLUMN_COUNT},
        {"file", NULL, COLUMN_TEXT},
        {"line", NULL, COLUMN_COUNT},
        {"region_file", NULL, COLUMN_TEXT},
        {"region_line", NULL, COLUMN_COUNT},
    };
    definition.section = SECTION_SOURCE;
    definition.columns = columns;
    definition.column_count = G_N_ELEMENTS(columns);
    definition.text_rows = shown_s > least_s ? leading : 0;
    struct table *table = table_add(model, &definition);
    for (guint i = 0; i < rows->len; i++) {
        add_row(model, table, samples, &g_array_index(rows, struct hot_row, i));
    }
    return shown_s;
}

static void add_tables(struct model *model, const struct hot_lines *state, const GArray *lines)
{
    g_autoptr(GArray) by_line = hot_lines_by_line(lines);
    g_autoptr(GArray) by_function = hot_lines_by_function(lines);
    struct words note = say("A share is of the region's time. Estimated from samples, normally one in %s of each "
                            "thread's CPU time. Time in the OpenMP "
                            "runtime, in MPI and in the measurement is left out.%s",
                            say_seconds(state->samples.period_s).text,
                            state->began_late ? " In some processes, samples begin at the first event." : "");
    struct table hot_lines = {.key = "hot_lines", .title = "Hot lines", .note = note.text, .text_rows = LINES_IN_TEXT};
    struct table hot_functions = {.key = "hot_functions", .title = "Hot functions", .text_rows = FUNCTIONS_IN_TEXT};
    double lines_s = add_table(model, &state->samples, by_line, "Line", hot_lines, 0);
    add_table(model, &state->samples, by_function, "Its hottest line", hot_functions,
              threshold.hot_functions_factor * lines_s);
}

static void note_missing_lines(struct model *model, const GArray *lines)
{
    double all_s = 0;
    g_autoptr(GHashTable) problems = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < lines->len; i++) {
        const struct hot_line *line = &g_array_index(lines, struct hot_line, i);
        all_s += line->seconds;
        if (line->code.problem && !g_hash_table_contains(problems, line->code.problem)) {
            g_hash_table_insert(problems, (void *)line->code.problem, g_new0(double, 1));
        }
        if (line->code.problem) {
            *(double *)g_hash_table_lookup(problems, line->code.problem) += line->seconds;
        }
    }
    g_autoptr(GList) sentences = g_list_sort(g_hash_table_get_keys(problems), (GCompareFunc)g_strcmp0);
    for (const GList *link = sentences; link; link = link->next) {
        if (*(const double *)g_hash_table_lookup(problems, link->data) > threshold.notable_share * all_s) {
            model_note(model, "%s", (const char *)link->data);
        }
    }
}

static void explain(void *memory, struct model *model)
{
    struct hot_lines *state = memory;
    g_autoptr(GArray) lines = samples_hot_lines(&state->samples);
    add_tables(model, state, lines);
    time_split_finish(&state->split, model);
    note_missing_lines(model, lines);
    if (state->was_off) {
        model_note(model, "There are no hot lines, because POMP_SAMPLING was off.");
    }
    if (state->was_cut_short) {
        model_note(model, "Hot lines may lack places that a thread first reached after its last event.");
    }
    model->samples = NULL;
    samples_clear(&state->samples);
}

const struct analysis_module hot_lines_module = {
    .state_size = sizeof(struct hot_lines),
    .read = read_process,
    .phases = {[PHASE_DESCRIBE] = publish, [PHASE_DETECT] = detect, [PHASE_EXPLAIN] = explain}};
