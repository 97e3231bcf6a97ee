#include "wrapper/mpi/plan.h"

void gw_mpi_plan_record_in_full(const gw_mpi_plan *plan, int64_t posted, int64_t arrived,
                                int64_t path, const gw_mpi_interval *carrier)
{
    gw_operation_row *row = gw_record_begin(GW_OPERATIONS);
    if (!row)
        return;
    gw_packed_operation packed;
    gw_mpi_plan_pack(plan, posted, path, carrier, &packed);
    gw_unpack_operation(&packed, row);
    row->start = arrived;
    row->round = plan->round;
    row->file = plan->file;
    if (carrier->retried)
        row->polled = carrier->start - carrier->retried;
    gw_record_commit();
}
