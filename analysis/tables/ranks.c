#include <string.h>

#include "analysis/tables/study.h"

/* Several processes of a rank may use the same GPU. */
static bool repeats_earlier(const gw_device_row *device, const gw_device_row *first)
{
    for (const gw_device_row *other = device; other > first && other[-1].rank == device->rank;)
        if ((--other)->uuid == device->uuid && other->device == device->device)
            return true;
    return false;
}

static void add_devices(gw_study *study)
{
    GW_EACH (device, &study->input.devices) {
        int32_t rank = gw_input_find_rank(&study->input, device->rank);
        if (rank == GW_NONE || repeats_earlier(device, study->input.devices.items))
            continue;
        gw_rank_result *row = gw_result_row(study->results, GW_R_RANKS, (size_t)rank);
        int64_t index = gw_known_or(device->host_index, device->device);
        char *number = index == GW_NULL ? NULL : gw_format("%" PRId64, index);
        gw_result_append(&row->gpus, ",", number);
        gw_result_append(&row->gpu_uuids, ",", gw_input_text(&study->input, device->uuid));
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

/* Unknown where a rank communicates and none of that could be matched. */
static int64_t wait_of(const gw_study *study, const gw_lane *lane)
{
    int64_t wait = 0;
    bool matched = false;
    GW_EACH_INTERVAL (interval, &study->graph, lane) {
        wait += interval->selected ? interval->counted : 0;
        matched |= interval->matched;
    }
    bool communicates = lane->interval_count > 0 || lane->totals.nccl_kernels > 0;
    return matched || !communicates ? wait : GW_NULL;
}

static char *describe_ending(const gw_ending_row *ending)
{
    switch (ending->kind) {
    case GW_ENDING_EXIT:
        return ending->code == GW_NULL ? gw_copy_text("exit")
                                       : gw_format("exit %" PRId64, ending->code);
    case GW_ENDING_SIGNAL:
        return gw_format("signal %d, %s", (int)ending->code, strsignal((int)ending->code));
    case GW_ENDING_MPI_ABORT:
        return gw_format("MPI_Abort %d", (int)ending->code);
    case GW_ENDING_REPLACED:
        return gw_copy_text("exec");
    default:
        return NULL;
    }
}

gw_status gw_tabulate_ranks(gw_study *study)
{
    const gw_input *input = &study->input;
    for (size_t rank = 0; rank < input->ranks.count; rank++) {
        const gw_lane *lane = &study->graph.lanes[rank];
        const gw_clock_row *clock = gw_input_clock(input, rank);
        gw_rank_result *row = gw_result_add(study->results, GW_R_RANKS);
        row->rank = gw_input_number(input, rank);
        row->host = gw_study_text(study, input->ranks.items[rank].host);
        row->complete = input->ranks.items[rank].complete == 1;
        row->cores = gw_study_text(study, gw_input_process(input, rank)->cores);
        row->role = lane->role;
        gw_ending_row ending;
        if (gw_input_ending(input, rank, &ending) != GW_OK)
            return GW_FAILED;
        row->ending = describe_ending(&ending);
        row->last_seen = gw_known_or(ending.time, gw_input_process(input, rank)->last_seen);
        row->clock_offset_ns = clock->offset;
        if (clock->below != GW_NULL && clock->above != GW_NULL)
            row->clock_bound_ns = gw_max(clock->below, clock->above);
        add_totals(row, &lane->totals);
        row->wait_ns = wait_of(study, lane);
        if (gw_study_is_judged(study)) {
            row->blame_ns = study->judgement.ranks[rank].blame;
            row->excess_ns = lane->excess;
        }
    }
    add_devices(study);
    return GW_OK;
}
