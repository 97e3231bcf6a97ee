#include "analysis/report/tables/tables.h"

/* Several processes of a rank may use the same GPU. */
static bool repeats_earlier(const gw_device_row *device, const gw_device_row *first)
{
    for (const gw_device_row *other = device; other > first && other[-1].rank == device->rank;)
        if ((--other)->uuid == device->uuid && other->device == device->device)
            return true;
    return false;
}

static void add_devices(const gw_analysis *a)
{
    GW_EACH (device, &a->input.devices) {
        int32_t rank = gw_input_find_gpu(&a->input, device);
        if (rank == GW_NONE || repeats_earlier(device, a->input.devices.items))
            continue;
        gw_rank_result *row = gw_result_row(a->results, GW_R_RANKS, (size_t)rank);
        int64_t index = gw_known_or(device->host_index, device->device);
        char *number = index == GW_NULL ? NULL : gw_format("%" PRId64, index);
        gw_result_append(&row->gpus, ",", number);
        gw_result_append(&row->gpu_uuids, ",", gw_input_text(&a->input, device->uuid));
        gw_result_append(&row->gpu_bus_ids, ",", gw_input_text(&a->input, device->bus_id));
        free(number);
    }
}

static void add_totals(gw_rank_result *row, const gw_totals *totals)
{
    row->kernels = totals->kernels;
    row->kernel_ns = totals->kernel_time;
    row->nccl_kernels = totals->nccl_kernels;
    row->nccl_ns = totals->nccl_time;
    row->nccl_operations = totals->nccl_operations;
    row->mpi_calls = totals->mpi_calls;
    row->mpi_ns = totals->mpi;
    row->outside_mpi_ns = totals->mpi_calls ? totals->outside_mpi : GW_NULL;
    row->compute_ns = totals->compute;
    row->overlap_ns = totals->compute + totals->nccl - totals->any_kernel;
    row->exposed_ns = totals->any_kernel - totals->compute;
    row->copy_ns = totals->gpu - totals->any_kernel;
    if (totals->gpu_events == 0)
        return;
    row->idle_mpi_ns = totals->idle_mpi;
    row->idle_host_ns = totals->idle_host;
    row->idle_queued_ns = totals->idle_queued;
    row->idle_ns = totals->idle_mpi + totals->idle_host + totals->idle_queued;
    row->span_ns = totals->gpu + row->idle_ns;
}

gw_status gw_tabulate_ranks(const gw_analysis *a)
{
    const gw_input *input = &a->input;
    for (size_t rank = 0; rank < input->ranks.count; rank++) {
        const gw_rank_sum *of = &GW_SUM_ROWS(a->summary, rank)[rank];
        const gw_clock_row *clock = gw_input_clock(input, rank);
        gw_rank_result *row = gw_result_add(a->results, GW_R_RANKS);
        row->rank = gw_input_number(input, rank);
        row->gpu = gw_input_gpu_number(input, rank);
        row->host = gw_cell_text(a, input->ranks.items[rank].host);
        row->complete = input->ranks.items[rank].complete == 1;
        row->cores = gw_cell_text(a, gw_input_process(input, rank)->cores);
        row->role = of->best.replica == GW_NONE ? GW_NULL : of->best.replica;
        row->ending = gw_name_ending(&input->endings[rank]);
        row->last_seen =
            gw_known_or(input->endings[rank].time, gw_input_process(input, rank)->last_seen);
        row->clock_offset_ns = clock->offset;
        if (clock->below != GW_NULL && clock->above != GW_NULL)
            row->clock_bound_ns = gw_max(clock->below, clock->above);
        add_totals(row, &of->sum.totals);
        /* Unknown where a rank communicates and none of that could be matched. */
        row->wait_ns = of->sum.matched || !of->sum.intervals ? of->sum.wait : GW_NULL;
        if (a->whole->judged && a->whole->doubt != GW_DOUBT_NO_MATCHES) {
            row->blame_ns = a->whole->ranks[rank].blame;
            row->excess_ns = a->whole->ranks[rank].excess;
        }
    }
    add_devices(a);
    return GW_OK;
}
