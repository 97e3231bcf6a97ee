#include "analysis/load/totals.h"

gw_adding gw_totals_begin(gw_totals *totals)
{
    gw_cover empty = GW_EMPTY_COVER;
    return (gw_adding){totals, empty, empty, empty, empty, empty, empty, 0, false, false, 0, 0};
}

static void add_mpi(gw_adding *adding, const gw_activity *call)
{
    gw_totals *totals = adding->totals;
    if (adding->follows_in_mpi)
        totals->outside_mpi += gw_max(0, call->start - adding->mpi.end);
    totals->mpi_calls += call->amount;
    totals->mpi += gw_cover_add(&adding->mpi, call->start, call->end);
    adding->mpi_in_gap += gw_cover_add(&adding->gpu_or_mpi, call->start, call->end);
}

static void add_idle(gw_adding *adding, const gw_activity *next)
{
    gw_totals *totals = adding->totals;
    int64_t gap = next->start - adding->gpu.end;
    int64_t still_to_come = gw_max(0, adding->gpu_or_mpi.end - next->start);
    int64_t in_mpi = gw_max(0, gw_min(gap, adding->mpi_in_gap - still_to_come));
    totals->idle_mpi += in_mpi;
    *(next->issued > adding->gpu.end ? &totals->idle_host : &totals->idle_queued) += gap - in_mpi;
}

static void add_gpu(gw_adding *adding, const gw_activity *event)
{
    gw_totals *totals = adding->totals;
    int64_t start = event->start, end = event->end;
    if (adding->follows_on_gpu && start > adding->gpu.end)
        add_idle(adding, event);
    totals->gpu_events++;
    totals->estimated_events += event->is_estimated;
    totals->gpu += gw_cover_add(&adding->gpu, start, end);
    gw_cover_add(&adding->gpu_or_mpi, start, end);
    adding->mpi_in_gap = adding->gpu_or_mpi.end - adding->gpu.end;
    if (event->doing == GW_DOING_COPY)
        return;

    totals->kernels++;
    totals->kernel_time += end - start;
    totals->any_kernel += gw_cover_add(&adding->any_kernel, start, end);
    if (event->doing == GW_DOING_COMPUTE) {
        totals->compute += gw_cover_add(&adding->compute, start, end);
    } else {
        totals->nccl_kernels++;
        totals->nccl_time += end - start;
        totals->nccl += gw_cover_add(&adding->nccl, start, end);
    }
}

void gw_totals_add(gw_adding *adding, const gw_activity *activity, bool selected, size_t window)
{
    if (activity->doing == GW_DOING_MPI) {
        adding->follows_in_mpi &= window == adding->mpi_window;
        adding->mpi_window = window;
        if (selected)
            add_mpi(adding, activity);
        adding->follows_in_mpi = selected;
    } else {
        adding->follows_on_gpu &= window == adding->gpu_window;
        adding->gpu_window = window;
        if (selected)
            add_gpu(adding, activity);
        adding->follows_on_gpu = selected;
    }
}
