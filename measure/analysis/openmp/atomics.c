#include "measure/analysis/openmp/atomics.h"

#include "measure/analysis/findings/ledger.h"
#include "measure/analysis/openmp/blame.h"
#include "measure/analysis/openmp/rivals.h"
#include "measure/analysis/openmp/schedule.h"
#include "measure/analysis/samples/samples.h"

/* The work around an atomic is divided among the atomics in it, by their counts. */
static double work_around_s(const struct path *atomic)
{
    double around_s = atomic->parent->totals.self_s, atomics = 0;
    for (const struct path *sibling = atomic->parent->first_child; sibling; sibling = sibling->next_sibling) {
        if (sibling->region->kind == KIND_ATOMIC) {
            atomics += (double)sibling->totals.visits;
            around_s -= sibling->totals.overhead_s;
        }
    }
    return atomics > 0 ? around_s * (double)atomic->totals.visits / atomics : 0;
}

/* The time of the samples on its lines; 0 with too few. */
static double sampled_on_lines_s(const GArray *lines, const struct region *region)
{
    double seconds = 0, count = 0;
    for (guint i = 0; i < lines->len; i++) {
        const struct hot_line *line = &g_array_index(lines, struct hot_line, i);
        if (line->code.line >= region->line && line->code.line <= region->end_line &&
            g_str_equal(line->code.file, region->file)) {
            seconds += line->seconds;
            count += (double)line->count;
        }
    }
    return count >= threshold.least_cost_samples ? seconds : 0;
}

struct search {
    const struct atomic_samples *decoded;
    const double *rivalry_s;
    const GArray *lines;
};

/* Of the atomics of one finding. */
struct tally {
    uint64_t operations;
    double around_s, sampled_s;
};

static void claim_atomic(struct finding *finding, const struct search *search, const struct region *region,
                         struct tally *tally)
{
    double all_s = MAX(sampled_on_lines_s(search->lines, region), search->decoded[region->index].seconds);
    double sampled_s = all_s / (double)MAX(region->totals.visits, 1);
    for (const struct path *path = region->paths; path; path = path->next_of_region) {
        double around_s = work_around_s(path), count = (double)path->totals.visits;
        double most_s = MIN(around_s, search->rivalry_s[path->index]);
        if (path->team && most_s > 0 && around_s < threshold.widest_atomic_gap_s * count) {
            double cost_s = sampled_s > 0
                                ? MIN(sampled_s * count, search->rivalry_s[path->index])
                                : MIN(threshold.shared_atomic_s * count, threshold.most_atomic_share * most_s);
            ledger_claim(finding, accounts_at(path->parent, ACCOUNT_WORK),
                         path_wall_s(finding->model, path->parent, cost_s));
            tally->operations += path->totals.visits;
            tally->around_s += around_s;
            tally->sampled_s += sampled_s * count;
        }
    }
}

static bool hands_over(const struct region *atomic)
{
    return directive_has(atomic, "capture") || directive_has(atomic, "write") || directive_has(atomic, "compare");
}

void finding_inlined_at(struct finding *finding, const char *place)
{
    if (place) {
        finding_text(finding, "called_at", place);
        finding_evidence(finding, "Its function is called most of all at {called_at}.");
    }
}

static void report_atomics(struct model *model, const struct search *search, struct region *const *regions,
                           uint32_t count)
{
    struct finding *finding = findings_add(model, PROBLEM_FREQUENT_ATOMIC, regions[0]);
    struct tally tally = {0};
    for (uint32_t i = 0; i < count; i++) {
        claim_atomic(finding, search, regions[i], &tally);
    }
    finding_count(finding, "operations", tally.operations);
    finding_seconds(finding, "gap_s", tally.around_s / (double)MAX(tally.operations, 1));
    if (count > 1) {
        finding_count(finding, "atomics", count);
    }
    finding_evidence(finding, "%s ran {operations:time}, once in every {gap_s} of the code around %s.",
                     count > 1 ? "The {atomics:atomic} from this line on" : "It", count > 1 ? "them" : "it");
    if (tally.sampled_s > 0) {
        finding_seconds(finding, "operation_s", tally.sampled_s / (double)tally.operations);
        finding_evidence(finding, "By the timer samples, it takes {operation_s} each time.");
    } else {
        finding_evidence(finding, "Atomics are counted, not timed, so the gain is a rule of thumb, which holds if "
                                  "threads update the same data.");
    }
    finding_inlined_at(finding, search->decoded[regions[0]->index].called_at);
    finding_advice(
        finding, "%s",
        hands_over(regions[0])
            ? "Touch the shared value less often: let each thread take or publish a block of items at a time."
            : private_results_advice);
}

/* A thread that only reads is most often spinning until another is done. */
static bool is_candidate(const struct region *region)
{
    return region->kind == KIND_ATOMIC && !directive_has(region, "read");
}

/* Such as those for the three parts of a force. They have one repair. */
static bool follows(const struct region *region, const struct region *before)
{
    return is_candidate(region) && region->file == before->file && region->line == before->end_line + 1 &&
           region->totals.visits == before->totals.visits && hands_over(region) == hands_over(before);
}

void detect_atomics(struct model *model, const struct atomic_samples *decoded)
{
    g_autofree double *rivalry_s = rivalry_seconds(model);
    g_autoptr(GArray) lines = NULL;
    for (uint32_t first = 0, count = 1; first < model->region_count; first += count) {
        struct region *const *regions = &model->regions[first];
        for (count = 1; is_candidate(*regions) && first + count < model->region_count &&
                        follows(regions[count], regions[count - 1]);) {
            count++;
        }
        if (is_candidate(*regions) &&
            findings_worth_showing(model, threshold.shared_atomic_s * count * (double)regions[0]->totals.visits)) {
            lines = lines ? lines : samples_hot_lines(model->samples);
            report_atomics(model, &(struct search){decoded, rivalry_s, lines}, regions, count);
        }
    }
}
