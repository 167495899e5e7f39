#include "measure/analysis/samples/serial_evidence.h"

#include "measure/analysis/findings/wording.h"
#include "measure/analysis/openmp/source.h"

enum { MOST_NAMED = 3 };

static char *describe(const struct hot_line *function)
{
    const struct code_line *code = &function->code;
    GString *text = g_string_new(code->function);
    if (code->host != code->function) {
        g_string_append_printf(text, ", inlined in %s", code->host);
    }
    if (code->origin == ORIGIN_LIBRARY && !code->line) {
        g_string_append_printf(text, "%s%s", function->callee ? ", which calls " : "",
                               function->callee ? function->callee : "");
    } else if (!g_str_has_suffix(code->function, code->place)) {
        g_string_append_printf(text, " (%s%s%s%s)", code->line ? "hottest at " : "", code->place,
                               function->callee ? ", in " : "", function->callee ? function->callee : "");
    }
    return g_string_free(text, false);
}

static void name_functions(struct finding *finding, const GArray *functions, double sampled_s, double elapsed_s)
{
    g_assert(functions->data);
    g_autoptr(GString) sentence = g_string_new("Samples:");
    for (guint i = 0; i < MIN(functions->len, MOST_NAMED); i++) {
        const struct hot_line *function = &g_array_index(functions, struct hot_line, i);
        if (i == 0 || (function->count > 1 && function->seconds >= threshold.hot_share * sampled_s)) {
            struct words name = say("function_%u", i + 1), share = say("function_%u_share", i + 1);
            g_autofree char *description = describe(function);
            finding_text(finding, name.text, description);
            finding_share(finding, share.text, function->seconds / elapsed_s);
            g_string_append_printf(sentence, "%s {%s} in {%s}", i ? ";" : "", share.text, name.text);
        }
    }
    finding_evidence(finding, "%s.", sentence->str);
}

static double share_calling(const struct stretch *stretch, unsigned calls)
{
    double share = 0;
    for (guint i = 0; i < stretch->lines->len && stretch->sampled_s > 0; i++) {
        const struct hot_line *line = &g_array_index(stretch->lines, struct hot_line, i);
        share += library_calls_of(line->callee) & calls ? line->seconds / stretch->sampled_s : 0;
    }
    return share;
}

static bool is_fortran_io(const struct model *model, const struct code_line *code)
{
    const struct source *source = source_of(model, code->file);
    if (!source->is_fortran) {
        return false;
    }
    g_autofree char *statement = source_fortran_code(source_line(source, source_statement_start(source, code->line)));
    return text_matches(statement, "(^[\\s\\d]*|[;)]\\s*)((write|read)\\s*\\(|(print|read)\\s*[*'\"\\d]|print\\s+\\w)");
}

/* Fortran's runtime leaves its entry points by a jump, so its I/O often has no name. The statement then tells, or else
 * the samples that did reach a known function. All time in such a statement counts. */
static double share_streaming(const struct model *model, const struct stretch *stretch)
{
    g_autoptr(GArray) lines = hot_lines_by_line(stretch->lines);
    double share = 0;
    for (guint i = 0; i < lines->len && stretch->sampled_s > 0; i++) {
        const struct hot_line *line = &g_array_index(lines, struct hot_line, i);
        bool is_all_io = line->stream_s >= threshold.hot_share * line->seconds || is_fortran_io(model, &line->code);
        share += (is_all_io ? line->seconds : line->stream_s) / stretch->sampled_s;
    }
    return share;
}

static double share_faulting(const struct stretch *stretch)
{
    double share = 0;
    for (guint i = 0; i < stretch->lines->len && stretch->sampled_s > 0; i++) {
        share += g_array_index(stretch->lines, struct hot_line, i).page_fault_s / stretch->sampled_s;
    }
    return share;
}

static void advise_on_short_code(struct finding *finding, const struct stretch *stretch)
{
    double ranks = finding->model->rank_count;
    finding_seconds(finding, "phase_s", stretch->beside_s / ranks / (double)stretch->phases);
    finding_seconds(finding, "barriers_s", stretch->barriers_s / ranks);
    finding_evidence(finding, "That is {phase_s} for each pass. The gain allows {barriers_s} for barriers.");
    finding_advice(finding,
                   "If it runs before every pass, it is too short for a region of its own. If its iterations are "
                   "independent, put one parallel region around just it and the loop at {next:place}, and share both "
                   "with schedule(static) over the same index, without nowait. If it is a copy, and the original is "
                   "then set anew before it is read, swap two pointers instead; both arrays need the boundary values. "
                   "If it runs only once, parallelise it.");
}

/* Some calls go wrong if their loop is simply shared among threads. */
static void advise_on_own_code(struct finding *finding, const struct stretch *stretch)
{
    double random = share_calling(stretch, CALL_RANDOM), stream = share_streaming(finding->model, stretch);
    double allocator = share_calling(stretch, CALL_ALLOCATOR);
    finding->estimated |= random + stream + allocator >= threshold.dominant_line_share;
    if (MAX(stream, allocator) < threshold.dominant_line_share) {
        if (stretch->barriers_s > 0 && !stretch->is_last) {
            advise_on_short_code(finding, stretch);
        } else {
            finding_advice(finding, "Parallelise that code, or overlap it with parallel work as a task.");
        }
        bool may_hide_io = stream > 0 || (double)stretch->sample_count < threshold.least_hot_samples;
        if (may_hide_io && stream < threshold.hot_share) {
            finding_advice(finding, "Keep any reading and writing on one thread, in its order.");
        }
    }
    if (allocator < threshold.hot_share && share_faulting(stretch) >= threshold.dominant_line_share) {
        finding_share(finding, "page_fault_share", share_faulting(stretch));
        finding_advice(finding, "It mostly waits for fresh memory ({page_fault_share} of the time is in page faults), "
                                "so share out the loop that first writes each array. pomp tune tries huge pages.");
    }
    if (stream >= threshold.hot_share) {
        finding_share(finding, "stream_share", stream);
        finding_advice(finding, "Threads cannot share its reading or writing ({stream_share} of the time): move less "
                                "data, or move it in large binary blocks, or let threads convert text in buffers of "
                                "their own and keep the I/O in order.");
    }
    if (random >= threshold.hot_share) {
        finding_share(finding, "random_share", random);
        finding_advice(finding, "Its random numbers ({random_share} of the time) come from one shared state, which "
                                "makes threads slower: give each thread or block of data its own generator and seed. "
                                "The numbers will then differ.");
    }
    if (allocator >= threshold.hot_share) {
        finding_share(finding, "allocator_share", allocator);
        finding_advice(finding, "Allocating and freeing ({allocator_share} of the time) scale badly: use a few large "
                                "blocks, and let the threads touch them first.");
    }
}

/* The loop to share out is often not in the hot function, but around its call. */
static void name_caller(struct finding *finding, const struct stretch *stretch, const struct hot_line *function)
{
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(struct hot_line));
    for (guint i = 0; i < stretch->lines->len; i++) {
        const struct hot_line *line = &g_array_index(stretch->lines, struct hot_line, i);
        if (line->caller && line->code.function == function->code.function) {
            struct hot_line call = {.code = *line->caller, .seconds = line->seconds};
            g_array_append_val(calls, call);
        }
    }
    g_autoptr(GArray) by_line = hot_lines_by_line(calls);
    const struct hot_line *hottest = by_line->len ? &g_array_index(by_line, struct hot_line, 0) : NULL;
    if (hottest && hottest->seconds >= threshold.dominant_line_share * function->seconds) {
        finding_text(finding, "called_at", hottest->code.place);
        finding_evidence(finding, "{function} is called at {called_at}.");
    }
}

/* One function may do two jobs, as `main` often does. */
static void name_second_line(struct finding *finding, const struct stretch *stretch, const GArray *by_line,
                             const struct hot_line *first)
{
    for (guint i = 0; i < by_line->len; i++) {
        const struct hot_line *line = &g_array_index(by_line, struct hot_line, i);
        if (line->code.function == first->code.function && line->code.place != first->code.place &&
            line->seconds >= threshold.dominant_serial_share * stretch->sampled_s) {
            finding_text(finding, "second_line", line->code.place);
            finding_share(finding, "second_line_share", line->seconds / MAX(stretch->seconds, stretch->sampled_s));
            finding_evidence(finding, "{second_line} alone has {second_line_share}.");
            return;
        }
    }
}

/* The hottest line of a function that stands out; failing that, a line that stands out by itself. */
static const struct hot_line *place_of(const struct stretch *stretch, const GArray *functions, const GArray *by_line)
{
    const struct hot_line *hottest = &g_array_index(by_line, struct hot_line, 0);
    /* Time without a CPU stretches every line alike, so it does not count against the hottest. */
    if (hottest->seconds >= threshold.dominant_line_share * stretch->sampled_s &&
        hottest->seconds >= threshold.hot_share * (stretch->seconds - stretch->without_cpu_s)) {
        return hottest;
    }
    return stretch->name ? &g_array_index(functions, struct hot_line, 0) : NULL;
}

static void say_when(struct finding *finding, const struct stretch *stretch, bool is_at_region)
{
    finding_count(finding, "phases", stretch->phases);
    const char *mostly = stretch->beside_s < (1 - threshold.hot_share) * stretch->seconds ? ", most of all" : "";
    if (stretch->is_last) {
        finding_evidence(finding, "One thread worked alone for {alone_s}%s after the last parallel region.", mostly);
        return;
    }
    finding_region(finding, "next", stretch->beside);
    finding_evidence(finding, "One thread worked alone for {alone_s}%s before %s%s.", mostly,
                     is_at_region ? "this parallel region" : "the parallel region at {next:place}",
                     is_at_region && stretch->phases > 1 ? ", which began {phases:time}" : "");
}

static void explain_own_code(struct finding *finding, const struct stretch *stretch, const struct path *heaviest)
{
    bool has_samples = (double)stretch->sample_count >= threshold.least_hot_samples;
    g_autoptr(GArray) functions = hot_lines_by_function(stretch->lines);
    g_autoptr(GArray) by_line = hot_lines_by_line(stretch->lines);
    const struct hot_line *place = has_samples ? place_of(stretch, functions, by_line) : NULL;
    if (place && place->code.line) {
        finding->file = model_string(finding->model, place->code.file);
        finding->line = place->code.line;
    }
    if (place) {
        finding_text(finding, "function", place->code.function);
        finding->title = "Serial code in {function}";
    }
    say_when(finding, stretch, !finding->file);
    if (heaviest) {
        finding_region(finding, "heaviest", heaviest->region);
        finding_seconds(finding, "heaviest_s", heaviest->totals.self_s / finding->model->rank_count);
        finding_evidence(finding, "Of all serial time, {heaviest_s} is in {heaviest}.");
    }
    advise_on_own_code(finding, stretch);
    if (stretch->blocked_s > 0 && stretch->blocked_s >= threshold.hot_share * stretch->seconds) {
        finding_share(finding, "blocked_share", MIN(1, stretch->blocked_s / stretch->seconds));
        finding_evidence(finding,
                         "For {blocked_share} of the time it did not run: it slept, waited for I/O or was suspended.");
        finding_advice(finding, "More threads do not shorten the time in which it did not run.");
    } else if (!heaviest && !(finding->model->samples->period_s > 0)) {
        finding_advice(finding, "To see which functions it is, build with --pomp-functions.");
    }
    if (has_samples) {
        name_functions(finding, functions, stretch->sampled_s, MAX(stretch->seconds, stretch->sampled_s));
    }
    if (place) {
        name_second_line(finding, stretch, by_line, place);
    }
    /* gfortran's main program has a caller that the user did not write. */
    if (place && place->code.function == stretch->name && !g_str_equal(stretch->name, "MAIN__")) {
        name_caller(finding, stretch, &g_array_index(functions, struct hot_line, 0));
    }
}

void stretch_explain(struct finding *finding, const struct stretch *stretch, double alone_s,
                     const struct path *heaviest)
{
    finding_seconds(finding, "alone_s", alone_s / finding->model->rank_count);
    if (stretch->origin == ORIGIN_USER) {
        explain_own_code(finding, stretch, heaviest);
        return;
    }
    finding->estimated = true;
    finding_text(finding, "library", stretch->name);
    if (stretch->origin == ORIGIN_INTERPRETER) {
        finding->title = "Serial code in the script";
        finding_evidence(finding,
                         "The interpreter, {library}, worked alone for {alone_s}, apart from imports and calls "
                         "of compiled libraries.");
        finding_advice(finding,
                       "Find the script's slow lines with a profiler for its language, such as Python's "
                       "cProfile. Replace loops by calls on whole arrays, or divide the data among processes.");
        return;
    }
    finding->title = "Serial code in {library}";
    finding_evidence(finding, "This library worked on one thread for {alone_s}.");
    g_autoptr(GArray) functions = hot_lines_by_function(stretch->lines);
    name_functions(finding, functions, stretch->sampled_s, stretch->sampled_s);
    finding_advice(finding,
                   "More OpenMP threads do not speed up these functions. Call them less often or on less data, "
                   "or divide the data among threads or processes that each call them.");
}
