#include "measure/backends/barriers.h"

#include "measure/runtime/tree.h"

void barrier_note_cause(struct location *location, struct node *node, uint64_t ticks)
{
    struct stretch *stretch = &location->stretch;
    if (stretch->barrier) {
        return;
    }
    struct cause *smallest = stretch->causes;
    for (struct cause *cause = stretch->causes; cause < stretch->causes + stretch->cause_count; cause++) {
        if (cause->node == node) {
            cause->ticks += ticks;
            return;
        }
        smallest = cause->ticks < smallest->ticks ? cause : smallest;
    }
    if (stretch->cause_count < MOST_CAUSES) {
        stretch->causes[stretch->cause_count++] = (struct cause){.node = node, .ticks = ticks};
    } else if (ticks > smallest->ticks) {
        *smallest = (struct cause){.node = node, .ticks = ticks};
    }
}

void barrier_arrive_after_long(struct location *location)
{
    struct stretch *stretch = &location->stretch;
    struct node *node = location->top->node;
    if (!location->team || location->team_size == 1) {
        return;
    }
    stretch->arrival = location->stored.last_ticks;
    if (kind_is_worksharing(node->stored.kind)) {
        barrier_note_cause(location, node, stretch->arrival - location->top->start);
    }
    stretch->whole = tree_detail(location, node, DETAIL_CAUSE, 0, 0);
    stretch->whole->cause.ticks += stretch->arrival - stretch->start;
    for (struct cause *cause = stretch->causes; cause < stretch->causes + stretch->cause_count; cause++) {
        cause->detail = tree_detail(location, node, DETAIL_CAUSE, cause->node->stored.record.id, 0);
        cause->detail->cause.ticks += cause->ticks;
    }
    stretch->barrier = node;
    __atomic_store_n(&location->team->team.latest_arrival, location, __ATOMIC_RELEASE);
}

/* The late thread's own wait is the barrier's latency, unless it had events there, which means tasks.
 * After a join, `late` may be of a thread that is off to a new team already, so each pointer is read once. */
static void charge_late(const struct stretch *late, uint64_t now, uint64_t last_event)
{
    struct detail_record *whole = late->whole;
    whole->cause.late_ticks += late->arrival - late->start;
    if (last_event == late->arrival) {
        whole->cause.late_count++;
        whole->cause.late_wait += now - late->arrival;
    }
    for (const struct cause *cause = late->causes; cause < late->causes + late->cause_count; cause++) {
        struct detail_record *detail = __atomic_load_n(&cause->detail, __ATOMIC_RELAXED);
        if (detail) {
            detail->cause.late_ticks += cause->ticks;
        }
    }
}

void barrier_release_after_long(struct location *location, uint64_t last_interval)
{
    uint64_t now = location->stored.last_ticks;
    if (location->team && __atomic_load_n(&location->team->team.latest_arrival, __ATOMIC_RELAXED) == location) {
        charge_late(&location->stretch, now, now - last_interval);
    }
}

void barrier_join_after_long(struct location *location, uint64_t last_interval)
{
    const struct frame *frame = location->top;
    const struct location *late = __atomic_load_n(&frame->node->team.latest_arrival, __ATOMIC_ACQUIRE);
    const struct node *barrier = late ? late->stretch.barrier : NULL;
    uint64_t now = location->stored.last_ticks;
    if (barrier && barrier->stored.kind == KIND_PARALLEL && late->stretch.arrival >= frame->start) {
        charge_late(&late->stretch, now, late == location ? now - last_interval : late->stored.last_ticks);
    }
}
