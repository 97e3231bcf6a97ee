/* Moving data takes the time. */
#include "analysis/diagnose/detectors.h"

void gw_detect_transfer_bound(const gw_evidence *e, gw_diagnosis *d)
{
    gw_scenario free_transfers = {.free_transfers = true};
    d->free_transfers = gw_gain_of(e, d, &free_transfers, INT64_MAX);
    gw_finding finding = {GW_FOUND_TRANSFER, gw_remaining_gain(e, d, free_transfers),
                          .operation = gw_main_operation(e, false),
                          .least = gw_policy.overhead_matters};
    d->speedups[GW_TRANSFER] = finding.gain.speedup;
    GW_EACH (class, &e->traffic->classes)
        if (*class->parts.items == finding.operation)
            finding.worst = class->worst;
    if (finding.operation)
        gw_add_finding(d, finding);
}
