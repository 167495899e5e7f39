/* The profile's shortcuts for functions, in the form that trampolines can call without saving anything. This file is
 * compiled for general registers only. */
#include "measure/backends/quick_calls.h"

#include "measure/backends/shortcuts.h"

#ifdef __x86_64__

#define KEEPS_REGISTERS __attribute__((no_caller_saved_registers, no_sanitize("address", "thread", "undefined")))

KEEPS_REGISTERS static bool enter_quickly(POMP_handle_t handle)
{
    return open_thin_quickly(KIND_FUNCTION, handle, 0);
}

KEEPS_REGISTERS static bool exit_quickly(POMP_handle_t handle)
{
    return close_thin_quickly(handle);
}

const struct pomp_quick_calls profile_quick_calls = {(void (*)(void))enter_quickly, (void (*)(void))exit_quickly};

#else

const struct pomp_quick_calls profile_quick_calls;

#endif
