#include "measure/analysis/findings/thresholds.h"
#include "measure/symbols/loop.h"
#include "measure/symbols/needed_names.h"
#include "measure/symbols/operations.h"
#include "measure/symbols/ranges.h"
#include "tests/unit/unit.h"

#include <string.h>

#define OWN_FILE "/proc/self/exe"

enum { MOST_SNAPSHOTS = 2 * FEWEST_SNAPSHOTS_OF_LOOP };

/* Thread 0 and thread 1 of one region, of its copy on the same line, and of another region. */
enum node { FIRST_0, FIRST_1, COPY_1, OTHER_1 };

double two_sampled_loops(volatile double *numbers, int count);

__attribute__((used, noinline)) double two_sampled_loops(volatile double *numbers, int count)
{
    double result = 1;
    for (volatile int i = 0; i < count; i++) {
        result /= numbers[i];
    }
    for (volatile int i = 0; i < count; i++) {
        numbers[i] = result;
    }
    return result;
}

static struct stored_module module = {"", OWN_FILE};
static struct stored_frame dividing = {.module = &module}, storing = {.module = &module};
static struct stored_snapshot snapshots[MOST_SNAPSHOTS];
static uint32_t snapshot_count;

static bool starts_with_division(struct binary *binary, uint64_t offset)
{
    g_autofree char *text = operations_describe(binary, offset);
    struct nearby_code code;
    operations_parse(text ? text : "", &code);
    bool divides = false;
    for (size_t i = 0; i < code.count; i++) {
        divides |= code.operations[i].kind == OPERATION_DIVIDE && code.operations[i].position == 0;
    }
    return divides;
}

/* False without a decoder. */
static bool start(void)
{
    struct binary *binary = binary_open(OWN_FILE, OWN_FILE, "", SYMBOL_ONLY);
    const struct range *symbol = (const void *)binary->symbols->data;
    while (strcmp(symbol->name, "two_sampled_loops") != 0) {
        symbol++;
    }
    for (uint64_t at = symbol->start; at < symbol->end; at++) {
        dividing.offset = starts_with_division(binary, at) ? at : dividing.offset;
    }
    for (uint64_t at = symbol->start; at < symbol->end; at++) {
        const void *loop = loop_identity(binary, at);
        storing.offset = loop && loop != loop_identity(binary, dividing.offset) ? at : storing.offset;
    }
    binary_free(binary);
    snapshot_count = 0;
    if (!dividing.offset) {
        unit_skip("instructions cannot be decoded here");
    }
    return dividing.offset;
}

static void add_snapshots(int count, enum node node, const struct stored_frame *frame)
{
    while (count--) {
        snapshots[snapshot_count++] = (struct stored_snapshot){node, frame, .state = {.cpu = 0}};
    }
}

static bool is_saved(const struct stored_frame *frame, enum code_fact fact)
{
    const char *regions[] = {"*slines=5*", "*slines=5*", "*slines=9*"};
    struct stored_node nodes[] = {[FIRST_0] = {.region = 0, .thread = 0, .kind = KIND_PARALLEL},
                                  [FIRST_1] = {.region = 0, .thread = 1, .kind = KIND_PARALLEL},
                                  [COPY_1] = {.region = 1, .thread = 1, .kind = KIND_PARALLEL},
                                  [OTHER_1] = {.region = 2, .thread = 1, .kind = KIND_PARALLEL}};
    struct stored_frame frames[] = {dividing, storing};
    const struct stored_process process = {
        .regions = regions,
        .region_count = G_N_ELEMENTS(regions),
        .nodes = nodes,
        .node_count = G_N_ELEMENTS(nodes),
        .sampled = {.frames = frames, .frame_count = 2, .snapshots = snapshots, .snapshot_count = snapshot_count}};
    struct resolver *resolver = resolver_new(NULL);
    struct address_table *table = needed_names_of(&process, resolver);
    bool has_fact =
        address_table_find(table, (struct code_address){OWN_FILE, "", frame->offset, KIND_UNKNOWN})->facts[fact];
    address_table_free(table);
    resolver_free(resolver);
    return has_fact;
}

TEST(a_run_saves_every_loop_that_a_report_examines)
{
    CU_ASSERT(FEWEST_SNAPSHOTS_OF_LOOP <= threshold.least_cause_samples);
}

TEST(a_loop_is_saved_only_with_enough_snapshots_of_its_own)
{
    if (!start()) {
        return;
    }
    add_snapshots(FEWEST_SNAPSHOTS_OF_LOOP - 1, FIRST_0, &dividing);
    add_snapshots(FEWEST_SNAPSHOTS_OF_LOOP - 1, FIRST_0, &storing);
    CU_ASSERT(is_saved(&dividing, CODE_OPERATIONS));
    CU_ASSERT(!is_saved(&dividing, CODE_LOOP) && !is_saved(&storing, CODE_LOOP));
    add_snapshots(1, FIRST_1, &storing);
    CU_ASSERT(!is_saved(&dividing, CODE_LOOP) && is_saved(&storing, CODE_LOOP));
}

TEST(one_division_of_denormals_needs_its_loop)
{
    if (!start()) {
        return;
    }
    add_snapshots(1, FIRST_0, &dividing);
    snapshots[0].state.registers.denormal[FLOAT_DOUBLE] = UINT16_MAX;
    CU_ASSERT(is_saved(&dividing, CODE_LOOP));
}

TEST(divergence_is_saved_once_two_threads_were_seen_at_one_directive)
{
    for (enum node second = FIRST_0; second <= OTHER_1 && start(); second++) {
        add_snapshots(1, FIRST_0, &dividing);
        add_snapshots(1, second, &storing);
        CU_ASSERT_EQUAL(is_saved(&dividing, CODE_DIVERGENCE), second == FIRST_1 || second == COPY_1);
    }
}
