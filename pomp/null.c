/* The null library: every event does nothing. */
#include "pomp/events.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define POMP_EVENT(number, name, signature, ...)                                                                       \
    void POMP_##name POMP_PARAMS_##signature                                                                           \
    {                                                                                                                  \
    }
#include "pomp/all_events.def"

int POMP_Is_monitored(enum pomp_event event)
{
    return 0;
}

int POMP_Keeps_totals_only(void)
{
    return 1;
}
