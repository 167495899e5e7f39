/* The profile's shortcuts for functions, in the form that trampolines can call without saving anything. This file is
 * compiled for general registers only. */
#include "measure/backends/quick_calls.h"

#include "measure/backends/shortcuts.h"

#ifdef __x86_64__

/* GCC is told on its command line which registers to leave alone; Clang can only be told to keep all. */
#ifdef __clang__
#define KEEPS_REGISTERS __attribute__((no_caller_saved_registers, no_sanitize("address", "thread", "undefined")))
#else
#define KEEPS_REGISTERS __attribute__((no_sanitize("address", "thread", "undefined")))
#endif

KEEPS_REGISTERS static __attribute__((noinline)) bool enter_by_lookup(struct region *region, struct recent_call *recent)
{
    struct location *location = current_location;
    struct node *node = find_known_node(location, region, KIND_FUNCTION);
    if (node) {
        *recent = (struct recent_call){region, location->top->node, node};
    }
    return node && open_known_thin(location, KIND_FUNCTION, region, node, 0);
}

/* Most functions are called from where they were called last, and that is quicker to check than the tree. */
KEEPS_REGISTERS static bool enter_quickly(struct region *region)
{
    struct location *location = current_location;
    struct recent_call *recent = &location->recent_calls[(uintptr_t)region / 64 % RECENT_CALLS];
    if (unlikely(recent->region != region || recent->caller != location->top->node)) {
        return enter_by_lookup(region, recent);
    }
    return likely(can_open_visit(location)) && open_known_thin(location, KIND_FUNCTION, region, recent->node, 0);
}

KEEPS_REGISTERS static bool exit_quickly(POMP_handle_t handle)
{
    return close_thin_quickly(handle);
}

const struct pomp_quick_calls profile_quick_calls = {(void (*)(void))enter_quickly, (void (*)(void))exit_quickly};

#else

const struct pomp_quick_calls profile_quick_calls;

#endif
