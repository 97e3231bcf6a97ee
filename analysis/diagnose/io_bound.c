/* Reading and writing files through MPI takes the time. */
#include "analysis/diagnose/detectors.h"

/* The rank that has most of all ranks' time in it, where there are others; or GW_NONE. */
static int32_t find_main_rank(const gw_ledger *ledger)
{
    size_t most = 0;
    int64_t all = 0;
    for (size_t rank = 0; rank < ledger->count; rank++) {
        all += ledger->ranks[rank].accounts[GW_FILE_IO];
        if (ledger->ranks[rank].accounts[GW_FILE_IO] > ledger->ranks[most].accounts[GW_FILE_IO])
            most = rank;
    }
    double share = gw_ratio(ledger->ranks[most].accounts[GW_FILE_IO], all);
    return ledger->count > 1 && share >= gw_policy.mostly ? (int32_t)most : GW_NONE;
}

void gw_detect_io_bound(const gw_evidence *e, gw_diagnosis *d)
{
    const gw_traffic_class *top = NULL;
    GW_EACH (class, &e->traffic->classes)
        if (gw_operation_is_file_io(class->kind) && class->transfer > (top ? top->transfer : 0))
            top = class;
    if (!top)
        return;
    gw_finding finding = {GW_FOUND_IO,
                          gw_remaining_gain(e, d, (gw_scenario){.no_file_io = true}),
                          top->worst,
                          .operation = *top->parts.items,
                          .least = gw_policy.balance_matters,
                          .io.rank = find_main_rank(e->ledger)};
    d->speedups[GW_FILE_IO] = finding.gain.speedup;
    gw_add_finding(d, finding);
}
