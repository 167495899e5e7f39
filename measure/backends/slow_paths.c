#include "measure/backends/slow_paths.h"

#include "measure/backends/holders.h"
#include "measure/backends/visits.h"
#include "measure/runtime/facts.h"
#include "pomp/ctc.h"

#include <stdio.h>

uint32_t lock_holders[1 << HOLDER_BITS];

/* Hand-written calls need not tell the team's size. */
extern __attribute__((weak, visibility("default"))) int omp_get_num_threads(void);

int32_t slow_team_size(void)
{
    return omp_get_num_threads ? omp_get_num_threads() : 0;
}

/* The runtime may bind the thread only when it makes a team. */
void slow_first_wide_team(struct location *location, struct node *node)
{
    struct guard guard = guard_enter_unlocked();
    node->is_wide = true;
    location_record_cpus(location);
    guard_leave_unlocked(guard);
}

void slow_get_handle(POMP_handle_t *handle, const char *ctc)
{
    if (!region_of(handle) && current_location != &busy_location) {
        struct guard guard = guard_enter();
        region_get(handle, ctc);
        guard_leave(guard);
    }
}

/* The handle is filled even in a pause, because the program may pass it on to events that come after the pause. */
static struct location *start_event(bool tracing, POMP_handle_t *handle, const char *ctc)
{
    slow_get_handle(handle, ctc);
    if (process_is_paused) {
        return NULL;
    }
    struct location *location = threads_start(tracing);
    if (location && !region_of(handle)) {
        process_count_dropped();
        return NULL;
    }
    return location;
}

struct node *slow_find_node(bool tracing, enum pomp_kind kind, POMP_handle_t *handle, const char *ctc)
{
    struct location *location = start_event(tracing, handle, ctc);
    if (!location) {
        return NULL;
    }
    struct guard guard = guard_enter();
    struct node *node = NULL;
    if (location->top < location->last_frame || location_grow_stack(location)) {
        node = tree_find_child(location, *handle, kind);
        node = node ? node : tree_add_child(location, *handle, kind);
    }
    if (!node) {
        process_count_dropped();
    }
    process_compare_clocks();
    guard_leave(guard);
    return node;
}

struct region *slow_find_traced_region(POMP_handle_t *handle, const char *ctc)
{
    if (!start_event(true, handle, ctc)) {
        return NULL;
    }
    struct guard guard = guard_enter();
    region_store(*handle);
    guard_leave(guard);
    return *handle;
}

struct node *slow_find_worker(bool tracing, struct region *region, int32_t member, struct node **team)
{
    if (!*team && region) {
        *team = __atomic_load_n(&region->latest_team, __ATOMIC_RELAXED);
    }
    bool is_forked = *team && (*team)->stored.primary.open_since;
    struct location *location = is_forked && member > 0 ? threads_start(tracing) : NULL;
    if (!location) {
        return NULL;
    }
    struct node *node = tree_find_worker(location, *team, member);
    if (!node) {
        struct guard guard = guard_enter();
        node = tree_add_worker(location, *team, member);
        location_record_cpus(location);
        guard_leave(guard);
    }
    return node;
}

static void report_unbalanced(struct region *region, const char *fault)
{
    __atomic_fetch_add(&store_header->unmatched_events, 1, __ATOMIC_RELAXED);
    if (__atomic_exchange_n(&region->is_reported, true, __ATOMIC_RELAXED)) {
        return;
    }
    struct guard guard = guard_enter();
    char name[128], file[512], sentence[1024];
    ctc_get(region->ctc, "name", name, sizeof name);
    ctc_get(region->ctc, "file", file, sizeof file);
    snprintf(sentence, sizeof sentence, "The user region '%s' at %s:%lld is unbalanced: %s.", name, basename(file),
             ctc_number(region->ctc, "slines"), fault);
    facts_add("limit", sentence);
    guard_leave(guard);
}

void slow_close_above(struct location *location, const struct frame *frame)
{
    bool tracing = location->trace.next != NULL;
    while (location->top > frame) {
        struct frame *top = location->top;
        enum pomp_kind kind = top->node->stored.kind;
        if (top->node->stored.role == ROLE_WORKER) {
            pop_frame(location, top);
            continue;
        }
        if (kind == KIND_USER) {
            report_unbalanced(top->region, "it was still open when what encloses it ended");
        }
        close_visit(tracing, top->state & FRAME_THIN ? KIND_FUNCTION : kind, location, top);
        trace_log(tracing, location, TRACE_EXIT, 0);
    }
}

/* The innermost frame of the region, or of the innermost team, whichever comes first: no event closes a team
 * that is not its own. */
static struct frame *search(const struct location *location, const struct region *region)
{
    struct frame *frame = location->top;
    while (frame > location->stack && frame->region != region && frame->node->stored.kind != KIND_PARALLEL) {
        frame--;
    }
    return frame;
}

static bool is_user_region(const struct region *region)
{
    char type[16];
    ctc_get(region->ctc, "type", type, sizeof type);
    return strncasecmp(type, "user", 4) == 0;
}

struct frame *slow_unwind_to(struct region *region)
{
    struct location *location = current_location;
    if (!region || location == &busy_location) {
        return NULL;
    }
    struct frame *frame = search(location, region);
    if (frame->region != region) {
        if (store_header && !process_was_paused && is_user_region(region)) {
            report_unbalanced(region, "it was ended where it was not open");
        }
        return NULL;
    }
    slow_close_above(location, frame);
    return frame;
}

struct frame *slow_unwind_to_team(struct region *region)
{
    struct location *location = current_location;
    struct frame *frame = search(location, NULL);
    if (frame->region != region) {
        return NULL;
    }
    slow_close_above(location, frame);
    return frame;
}
