/* The profile's shortcuts for functions, in the form that trampolines can call without saving anything. This file is
 * compiled for general registers only. */
#include "measure/backends/quick_calls.h"

#include "measure/backends/shortcuts.h"

#ifdef __x86_64__

#define KEEPS_REGISTERS __attribute__((no_caller_saved_registers, no_sanitize("address", "thread", "undefined")))

/* Most functions are called from where they were called last, and that is quicker to check than the tree. */
INLINE struct recent_call *recent_call_of(struct location *location, const struct region *region)
{
    return &location->recent_calls[(uintptr_t)region / 64 % RECENT_CALLS];
}

INLINE bool is_same_call(const struct recent_call *recent, const struct location *location, const struct region *region)
{
    return likely(recent->region == region) && likely(recent->caller == location->top->node);
}

INLINE bool open_timed_quickly(struct location *location, struct region *region, struct node *node)
{
    if (node->until_review == 1 || timing_needs_attention(location)) {
        return false;
    }
    node->until_review--;
    timing_charge(location);
    push_frame(location, region, node, 0)->start = location->stored.last_ticks;
    timing_move(location, &node->stored.self);
    return true;
}

INLINE bool close_timed_quickly(struct location *location, POMP_handle_t handle)
{
    struct frame *frame = location->top;
    if (frame->region != handle || frame->state || frame->outer_place != frame->outer_bucket ||
        timing_needs_attention(location)) {
        return false;
    }
    timing_charge(location);
    record_length(frame->node, location->stored.last_ticks - frame->start);
    timing_move(location, frame->outer_place);
    location->top = frame - 1;
    return true;
}

KEEPS_REGISTERS static bool enter_quickly(struct region *region)
{
    struct location *location = current_location;
    struct recent_call *recent = recent_call_of(location, region);
    if (!is_same_call(recent, location, region)) {
        struct node *node = find_known_node(location, region, KIND_FUNCTION);
        if (!node) {
            return false;
        }
        *recent = (struct recent_call){region, location->top->node, node};
    }
    if (unlikely(!can_open_visit(location))) {
        return false;
    }
    return recent->node->is_thin ? open_known_thin(location, KIND_FUNCTION, region, recent->node, 0)
                                 : open_timed_quickly(location, region, recent->node);
}

KEEPS_REGISTERS static bool exit_quickly(POMP_handle_t handle)
{
    return close_thin_quickly(handle) || close_timed_quickly(current_location, handle);
}

/* Two thin events that are not due for a clock read leave nothing behind but their counts. */
KEEPS_REGISTERS static const volatile uint64_t *visit_quickly(struct region *region)
{
    struct location *location = current_location;
    const struct recent_call *recent = recent_call_of(location, region);
    if (!is_same_call(recent, location, region) || unlikely(process_is_paused)) {
        return NULL;
    }
    struct node *node = recent->node;
    if (unlikely(!node->is_thin || node->until_review == 1 || location->thinning.countdown == 2 ||
                 timing_thin_is_due(location))) {
        return NULL;
    }
    node->until_review--;
    node->stored.visits++;
    location->thinning.countdown -= 2;
    return location->thinning.tick_word;
}

static bool reopen(POMP_handle_t handle)
{
    struct location *location = current_location;
    struct node *node = find_known_node(location, handle, KIND_FUNCTION);
    if (node) {
        push_frame(location, handle, node, FRAME_THIN | FRAME_PIECE);
        location->stored.place = &node->stored.self;
    }
    return node != NULL;
}

const struct pomp_quick_calls profile_quick_calls = {(void (*)(void))enter_quickly, (void (*)(void))exit_quickly,
                                                     (void (*)(void))visit_quickly, reopen};

#else

const struct pomp_quick_calls profile_quick_calls;

#endif
