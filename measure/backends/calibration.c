#include "measure/backends/calibration.h"

#include "measure/backends/visits.h"

enum { VISITS = 48, BATCHES = 4, LINKS = 2 };

/* A location outside the store, with one known region. */
static struct {
    struct node root, node;
    struct location location;
    struct frame stack[2];
    struct link links[LINKS];
    uint16_t trace[VISITS * 16 + TRACE_LOG_SLACK];
    uint64_t never_changes;
} scratch;
static struct region scratch_region, outer_region;

static void set_up(bool tracing, bool is_thin)
{
    memset(&scratch, 0, sizeof scratch);
    scratch.node.until_review = UINT32_MAX;
    scratch.node.is_thin = is_thin;
    scratch.stack[0] = (struct frame){.region = &outer_region, .node = &scratch.root};
    link_insert(scratch.links, LINKS - 1,
                (struct link){(uintptr_t)&scratch.root, {child_key(&scratch_region, KIND_USER)}, &scratch.node});
    scratch.location = (struct location){
        .stored = {.last_ticks = clock_ticks(), .place = &scratch.root.stored.self},
        .bucket = &scratch.root.stored.self,
        .top = scratch.stack,
        .last_frame = scratch.stack + 1,
        .links = scratch.links,
        .link_mask = LINKS - 1,
        .alert = &scratch.never_changes,
        .thinning = {.countdown = INT32_MAX, .tick_word = &scratch.never_changes},
        .trace = {.next = tracing ? scratch.trace : NULL, .limit = scratch.trace + (ptrdiff_t)VISITS * 16}};
}

/* Through the public functions, as a program would; the best batch, since any may be interrupted. */
static uint32_t event_cost(bool tracing, bool is_thin)
{
    POMP_handle_t handle = &scratch_region;
    uint64_t best = UINT32_MAX;
    for (int batch = 0; batch < BATCHES; batch++) {
        set_up(tracing, is_thin);
        uint64_t start = clock_ticks();
        for (int visit = 0; visit < VISITS; visit++) {
            POMP_User_region_enter(&handle, 0, NULL);
            POMP_User_region_exit(handle, 0);
        }
        uint64_t cost = (clock_ticks() - start) * 1000 / (2 * (uint64_t)VISITS);
        best = cost < best ? cost : best;
    }
    return (uint32_t)best;
}

void calibrate_events(bool tracing)
{
    if (process_is_paused) {
        return;
    }
    struct location *own = current_location;
    current_location = &scratch.location;
    uint32_t timed = event_cost(tracing, false), untimed = tracing ? 0 : event_cost(tracing, true);
    current_location = own;
    /* POMP_LEVELS may have switched these events off. */
    store_header->timed_event_cost = timed > store_header->clock_cost ? timed : store_header->clock_cost;
    store_header->untimed_event_cost = tracing ? store_header->timed_event_cost - store_header->clock_cost : untimed;
}
