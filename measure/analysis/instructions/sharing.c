/* Finds cache lines that threads on different CPUs use at the same time, while one of them writes. If they use
 * different bytes, that is false sharing. If they update the same bytes, it is contention. */
#include "measure/analysis/instructions/causes.h"

#include "measure/analysis/openmp/assignment.h"
#include "measure/analysis/openmp/blame.h"
#include "measure/analysis/openmp/source.h"
#include "measure/symbols/operations.h"

#include <stdlib.h>

struct access {
    struct observation *observation;
    const struct operation *operation;
    uint64_t address;
    uint64_t bytes; /* a bit for each of the cache line's */
};

/* The sampled writes of one source line. */
struct writer {
    const struct code_line *line;
    uint32_t writes, atomics, meetings;
    uint32_t after_loads;                   /* of the same address */
    uint32_t to_own_bytes, to_common_bytes; /* of cache lines that other threads use too */
    uint32_t at_once;                       /* samples at which another thread was at this line too */
    GHashTable *moments;                    /* from a tick of the kernel to an observation */
    const struct access *example;
};

static void writer_free(void *writer)
{
    g_hash_table_unref(((struct writer *)writer)->moments);
    g_free(writer);
}

enum use { USE_PRIVATE, USE_OWN_BYTES, USE_COMMON_BYTES };

/* The accesses to one cache line in one parallel region, in the order of time. */
struct cache_line {
    const struct access *first, *end;
};

static bool writes(const struct access *access)
{
    return access->operation->kind != OPERATION_LOAD;
}

/* Threads in different constructs of one team, such as sections, run at the same time. */
static const struct region *team_of(const struct access *access)
{
    return access->observation->path->team->region;
}

static int by_region_and_cache_line(const void *left, const void *right)
{
    const struct access *a = left, *b = right;
    uint32_t a_region = team_of(a)->index, b_region = team_of(b)->index;
    uint64_t a_line = a->address / CACHE_LINE, b_line = b->address / CACHE_LINE;
    return a_region != b_region ? (a_region > b_region) - (a_region < b_region) : (a_line > b_line) - (a_line < b_line);
}

/* The sort is stable, and so keeps the order of time. */
static GArray *list_accesses(const struct observations *observations)
{
    GArray *accesses = g_array_new(false, false, sizeof(struct access));
    for (guint i = 0; i < observations->list->len; i++) {
        struct observation *observation = &g_array_index(observations->list, struct observation, i);
        size_t count = observation->may_share ? observation->code->count : 0;
        for (size_t n = 0; n < count; n++) {
            const struct operation *operation = &observation->code->operations[n];
            uint64_t address = operation_address(operation, &observation->snapshot->state.registers);
            struct access access = {observation, operation, address, bytes_in_cache_line(address, operation->size)};
            if (address) {
                g_array_append_val(accesses, access);
            }
        }
    }
    g_array_sort(accesses, by_region_and_cache_line);
    return accesses;
}

static struct cache_line cache_line_at(const struct access *first, const struct access *limit)
{
    const struct access *end = first;
    while (end < limit && by_region_and_cache_line(first, end) == 0) {
        end++;
    }
    return (struct cache_line){first, end};
}

static enum use use_of(struct cache_line line)
{
    uint32_t user[CACHE_LINE] = {0};
    uint64_t used = 0, common = 0, written = 0;
    bool has_several_threads = false;
    for (const struct access *access = line.first; access < line.end; access++) {
        uint32_t thread = access->observation->thread;
        for (uint64_t rest = access->bytes; rest; rest &= rest - 1) {
            int byte = __builtin_ctzll(rest);
            common |= user[byte] != thread ? used & UINT64_C(1) << byte : 0;
            user[byte] = thread;
        }
        used |= access->bytes;
        written |= writes(access) ? access->bytes : 0;
        has_several_threads |= thread != line.first->observation->thread;
    }
    return !has_several_threads || !written ? USE_PRIVATE : common & written ? USE_COMMON_BYTES : USE_OWN_BYTES;
}

static bool meets_another_thread(struct cache_line line, const struct access *access)
{
    uint64_t own_ns = access->observation->snapshot->state.wall_ns;
    for (ptrdiff_t step = -1; step <= 1; step += 2) {
        for (ptrdiff_t i = access - line.first + step; i >= 0 && i < line.end - line.first; i += step) {
            uint64_t other_ns = line.first[i].observation->snapshot->state.wall_ns;
            if ((double)(MAX(other_ns, own_ns) - MIN(other_ns, own_ns)) * 1e-9 > threshold.meeting_s) {
                break;
            }
            if (observations_meet(access->observation, line.first[i].observation)) {
                return true;
            }
        }
    }
    return false;
}

struct search {
    const struct observations *observations;
    GHashTable *writers; /* of one region, by their place */
    GPtrArray *causes;
};

/* NULL for a load. */
static struct writer *writer_of(const struct search *search, const struct access *access)
{
    const struct code_line *line =
        writes(access) ? observation_line(search->observations, access->observation, access->operation->distance)
                       : NULL;
    struct writer *writer = line ? g_hash_table_lookup(search->writers, line->place) : NULL;
    if (line && !writer) {
        writer = g_new(struct writer, 1);
        *writer = (struct writer){.line = line, .moments = g_hash_table_new(NULL, NULL)};
        g_hash_table_insert(search->writers, (void *)line->place, writer);
    }
    return writer;
}

static bool follows_own_load(struct cache_line line, const struct access *access)
{
    for (const struct access *other = line.first; other < line.end; other++) {
        if (other->observation == access->observation && other->address == access->address && !writes(other) &&
            other->operation->position < access->operation->position) {
            return true;
        }
    }
    return false;
}

static void note_moment(struct writer *writer, struct observation *observation)
{
    void *moment = GSIZE_TO_POINTER(observation->snapshot->state.wall_ns / (uint64_t)(threshold.same_moment_s * 1e9));
    const struct observation *other = g_hash_table_lookup(writer->moments, moment);
    writer->at_once += other && observations_meet(other, observation);
    g_hash_table_insert(writer->moments, moment, observation);
}

static void count_writes(const struct search *search, struct cache_line line)
{
    enum use use = use_of(line);
    for (const struct access *access = line.first; access < line.end; access++) {
        struct writer *writer = writer_of(search, access);
        if (writer) {
            writer->writes++;
            note_moment(writer, access->observation);
        }
        if (writer && use != USE_PRIVATE) {
            writer->atomics += access->operation->kind == OPERATION_ATOMIC;
            writer->after_loads += use == USE_COMMON_BYTES && follows_own_load(line, access);
            writer->to_own_bytes += use == USE_OWN_BYTES;
            writer->to_common_bytes += use == USE_COMMON_BYTES;
            if (meets_another_thread(line, access)) {
                writer->meetings++;
                writer->example = access;
            }
        }
    }
}

/* Threads that take turns under a lock are never at the line at once. */
static bool overwrites_others(const struct writer *writer)
{
    double shared = writer->to_own_bytes + writer->to_common_bytes;
    return 2 * writer->atomics < shared && writer->to_common_bytes > writer->to_own_bytes &&
           writer->at_once >= threshold.least_meetings;
}

/* PROBLEM_COUNT for none. */
static enum problem problem_of(const struct writer *writer)
{
    double shared = writer->to_own_bytes + writer->to_common_bytes;
    if (writer->meetings < threshold.least_meetings || writer->meetings < threshold.meeting_share * writer->writes) {
        return PROBLEM_COUNT;
    }
    return writer->to_own_bytes >= threshold.clear_sharing_share * shared ? PROBLEM_FALSE_SHARING
           : 2 * writer->atomics >= shared || overwrites_others(writer)   ? PROBLEM_CONTENDED_WORD
                                                                          : PROBLEM_COUNT;
}

/* Of two lines that update a word about as often, the first takes the lock or the reference, and the other gives it
 * back. Plain stores beside an atomic are to the data that it guards. */
static bool is_more_to_blame(const struct writer *one, const struct writer *other)
{
    if (overwrites_others(one) != overwrites_others(other)) {
        return overwrites_others(other);
    }
    bool are_pair = problem_of(one) == PROBLEM_CONTENDED_WORD && one->line->file == other->line->file &&
                    MAX(one->meetings, other->meetings) < 4 * MIN(one->meetings, other->meetings);
    return are_pair ? one->line->line < other->line->line : one->meetings > other->meetings;
}

/* A sample lands on an access that waits for its cache line, or just after it. One just before an atomic has
 * mostly waited for the value that this is to replace. */
static void charge_accesses(const struct search *search, struct cache_line line)
{
    const struct writer *culprit = NULL;
    for (const struct access *access = use_of(line) == USE_PRIVATE ? line.end : line.first; access < line.end;
         access++) {
        const struct writer *writer = writer_of(search, access);
        if (writer && problem_of(writer) != PROBLEM_COUNT && (!culprit || is_more_to_blame(writer, culprit))) {
            culprit = writer;
        }
    }
    if (!culprit) {
        return;
    }
    struct cause *cause = spinning_cause_of(search->causes, line.first->address);
    if (cause && overwrites_others(culprit)) {
        return;
    }
    const struct code_line *blamed = cause ? cause_hottest_line(cause) : culprit->line;
    cause =
        cause ? cause
              : causes_find(search->causes, problem_of(culprit), culprit->example->observation->region, blamed->place);
    if (!cause->samples) {
        cause->is_plain = overwrites_others(culprit);
        cause->loads_first = 2 * culprit->after_loads > culprit->to_common_bytes;
    }
    bool is_example = !cause->uses->len && culprit->example >= line.first && culprit->example < line.end;
    if (is_example) {
        cause->variable =
            observation_variable(search->observations, culprit->example->observation, culprit->example->address);
    }
    bool stays_atomic = cause->problem == PROBLEM_FALSE_SHARING && 2 * culprit->atomics > culprit->writes;
    double lost_share = stays_atomic ? threshold.atomic_sharing_loss : 1;
    for (const struct access *access = line.first; access < line.end; access++) {
        int position = access->operation->position;
        if ((position <= 0 || access->operation->kind == OPERATION_ATOMIC) &&
            abs(position) <= threshold.sharing_reach && !access->observation->is_charged) {
            cause_charge(cause, access->observation, blamed, lost_share);
        }
        if (writer_of(search, access) == culprit) {
            cause_note_caller(
                cause, observation_inlined_at(search->observations, access->observation, access->operation->distance));
        }
        if (is_example) {
            cause_note_use(cause, access->observation->thread, access->bytes, writes(access));
        }
    }
}

static void for_each_cache_line(const struct search *search, const struct access *first, const struct access *end,
                                void (*visit)(const struct search *, struct cache_line))
{
    for (struct cache_line line = {.end = first}; line.end < end;) {
        line = cache_line_at(line.end, end);
        visit(search, line);
    }
}

void sharing_charge(GPtrArray *causes, const struct observations *observations)
{
    g_autoptr(GArray) accesses = list_accesses(observations);
    g_autoptr(GHashTable) writers = g_hash_table_new_full(NULL, NULL, NULL, writer_free);
    const struct search search = {observations, writers, causes};
    const struct access *all = (const void *)accesses->data;
    for (guint first = 0, end = 0; first < accesses->len; first = end) {
        while (end < accesses->len && team_of(&all[end]) == team_of(&all[first])) {
            end++;
        }
        for_each_cache_line(&search, all + first, all + end, count_writes);
        for_each_cache_line(&search, all + first, all + end, charge_accesses);
        g_hash_table_remove_all(writers);
    }
}

/* Only globals have symbols. Other memory is named as the store's line names it. */
static char *variable_of(const struct cause *cause, const struct finding *finding)
{
    if (cause->variable || (cause->problem != PROBLEM_FALSE_SHARING && !cause->is_plain) || !finding->file) {
        return g_strdup(cause->variable);
    }
    const struct source *source = source_of(finding->model, finding->file);
    return assigned_variable(source_line(source, finding->line));
}

/* Threads that put results of their own into one scalar at the same moment lack a private clause. A constant is a flag.
 */
static bool overwrites_scalar(const struct cause *cause, const struct model *model)
{
    const struct code_line *line = cause_hottest_line(cause);
    return cause->is_plain && !cause->loads_first && !cause_accumulates(cause, model) &&
           replaces_scalar(source_line(source_of(model, line->file), line->line));
}

/* The runtime or the compiler combines the private copies, at the line of the directive. */
static bool combines_reduction(const struct finding *finding)
{
    const struct source *source = source_of(finding->model, finding->file ? finding->file : "");
    return text_matches(source_line(source, finding->line), "(#\\s*pragma\\s+|\\$)omp\\b") &&
           source_find(source, "\\breduction\\s*\\(", finding->line, source_directive_end(source, finding->line));
}

/* Other plain stores to common bytes are how threads hand data over, which is no fault. */
bool sharing_is_fault(const struct cause *cause, const struct model *model)
{
    return !cause->is_plain || cause->loads_first || cause_accumulates(cause, model) || overwrites_scalar(cause, model);
}

void sharing_describe(const struct cause *cause, struct finding *finding)
{
    g_autofree char *variable = variable_of(cause, finding);
    const char *where = variable ? "in {variable}" : "on the heap or a stack";
    if (variable) {
        finding_text(finding, "variable", variable);
    }
    if (cause->is_interleaved) {
        finding_evidence(
            finding, "Threads move through an array %s at once, and each writes to its own part of every cache line.",
            where);
        finding_advice(finding, "Give each thread a run of neighbouring elements. Take the chunk size out of the "
                                "schedule clause, or, if the loop needs it for balance, raise it to at least 64.");
    } else if (2 * cause->spinning_samples > cause->samples) {
        finding_evidence(finding, "Threads spin while they wait for a lock %s that another thread holds.", where);
        finding_advice(
            finding,
            "Hold the lock for less time: compute first, and take it only to store the result. Or give each thread a "
            "result of its own, as a reduction clause does, or each part of the data a lock of its own.");
    } else if (cause->problem == PROBLEM_FALSE_SHARING) {
        finding_evidence(finding, "It writes to a cache line %s while other threads use other bytes of that line.",
                         where);
        finding_advice(finding, "Let each thread work in a local variable, and store the result once at the end. Or "
                                "give what each thread writes a cache line of its own: align it to 64 bytes, and pad "
                                "it to a multiple of that.");
    } else if (overwrites_scalar(cause, finding->model)) {
        finding->title = "Threads overwrite one variable";
        finding_evidence(finding,
                         "Several threads store their own values %s at the same moment. Unless a lock guards it, "
                         "that is also a data race, which gives wrong results.",
                         where);
        finding_advice(
            finding,
            "If each iteration sets it before reading it, and nothing reads it after the loop, list it as private. "
            "Do the same for every other such variable or array. With default(none), the compiler names all that have "
            "no clause.");
    } else if (combines_reduction(finding)) {
        finding_evidence(finding,
                         "Threads combine the results of its reduction with atomic instructions, in every pass.");
        finding_advice(finding,
                       "Reduce less often: share an outer loop, or let each thread keep its own result through "
                       "several passes, if they do not need the combined one.");
    } else if (cause->is_plain) {
        finding_evidence(finding,
                         "Several threads read and rewrite the same words %s, without atomic instructions. "
                         "Unless a lock guards them, that is also a data race, which loses updates.",
                         where);
        finding_advice(finding, "%s", private_results_advice);
    } else {
        finding_evidence(finding, "Several threads update the same word %s with atomic instructions.", where);
        finding_advice(finding, "Update it less often, and keep the remaining updates atomic. For a sum or a count, "
                                "use a reduction clause, or a private copy that is added once at the end. For the "
                                "count in a shared_ptr, pass a reference while an owner keeps the object alive. For a "
                                "spin lock or a work counter, do more work each time you take it.");
    }
}

static const char *access_to(const struct cache_line_use *use, unsigned byte)
{
    return use->written >> byte & 1 ? "writes" : use->read >> byte & 1 ? "reads" : NULL;
}

struct table *cache_lines_table(struct model *model)
{
    static const struct column columns[] = {{"file", NULL, COLUMN_TEXT},           {"line", NULL, COLUMN_COUNT},
                                            {"variable", "Variable", COLUMN_TEXT}, {"thread", "Thread", COLUMN_COUNT},
                                            {"offset", "Offset", COLUMN_COUNT},    {"bytes", "Bytes", COLUMN_COUNT},
                                            {"access", "Access", COLUMN_TEXT}};
    return table_add(
        model, &(struct table){"cache_lines", "Falsely shared cache lines", SECTION_SOURCE, TABLE_COLUMNS(columns)});
}

void cache_lines_add(struct table *table, const struct cause *cause, const struct finding *finding)
{
    const struct figure *variable = finding_figure(finding, "variable");
    for (guint i = 0; cause->problem == PROBLEM_FALSE_SHARING && i < cause->uses->len; i++) {
        const struct cache_line_use *use = &g_array_index(cause->uses, struct cache_line_use, i);
        for (unsigned first = 0, end = 0; first < CACHE_LINE; first = end) {
            const char *access = access_to(use, first);
            while (end < CACHE_LINE && access_to(use, end) == access) {
                end++;
            }
            if (access) {
                table_add_row(finding->model, table,
                              (union value[]){{.text = finding->file ? finding->file : ""},
                                              {.count = finding->line},
                                              {.text = variable ? variable->value.text : ""},
                                              {.count = use->thread},
                                              {.count = first},
                                              {.count = end - first},
                                              {.text = access}});
            }
        }
    }
}
