#include "pomp/tally.h"

int32_t POMP_Tally(POMP_handle_t *handle, int32_t thread, int32_t event, int32_t tally, const char *ctc)
{
    bool is_at_point = tally > 0;
    int32_t unraised = tally > TALLY_FRESH ? 0 : TALLY_BATCH + tally - is_at_point;
    if (is_at_point) {
        (event == POMP_EVENT_Atomic_event ? POMP_Atomic_event : POMP_Flush_event)(handle, thread, ctc);
    }
    if (unraised) {
        POMP_Point_count(__atomic_load_n(handle, __ATOMIC_ACQUIRE), thread, unraised);
    }
    return tally <= TALLY_FRESH || POMP_Keeps_totals_only() ? -TALLY_BATCH : TALLY_FRESH;
}
