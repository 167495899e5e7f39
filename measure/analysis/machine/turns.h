/* Waiting for a turn on a CPU. Not thread-safe. */
#ifndef MEASURE_ANALYSIS_MACHINE_TURNS_H
#define MEASURE_ANALYSIS_MACHINE_TURNS_H

#include "measure/analysis/findings/ledger.h"

/* Claims the part of the waiting below `top` that comes from having `load` threads for each CPU. With fewer threads the
 * work would take as long, so only the CPU time that waiting threads burn can be saved. That is at most
 * `lost_share` of the waiting; passive threads burn none. */
static inline void claim_turns(struct finding *finding, const struct path *top, double load, double lost_share)
{
    struct accounts waiting = accounts_below(top, ACCOUNT_ANY_WAITING, NULL);
    double turns = 1 - 1 / load, saved = MIN(turns, lost_share);
    ledger_claim_share(finding, waiting, saved);
    ledger_write_off(finding, waiting, turns - saved);
}

#endif
