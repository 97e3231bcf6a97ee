#include "analysis/load/shared_host.h"

#include "analysis/policy.h"

static void close_barrier(gw_shared_host *host)
{
    if (!host->barrier.is_open)
        return;
    host->barrier.is_open = false;
    gw_event_in_flight event =
        gw_add_meeting(host->reading, (gw_meeting){GW_OP_BARRIER, host->barrier.name, GW_NULL,
                                                   host->barrier.arrival, host->barrier.end + 1});
    gw_tasks_add_event(host->builder, &event);
}

/* What is left of a call after `until`, when the awaited work had ended, is the host's own time. */
static void hold_barrier(gw_shared_host *host, int64_t thread, int64_t name, gw_stretch call,
                         int64_t until)
{
    if (thread != host->barrier.thread ||
        call.start - host->barrier.returned > gw_policy.host_pause)
        close_barrier(host);
    if (!host->barrier.is_open)
        host->barrier.arrival = host->barrier.end = call.start;
    host->barrier.is_open = true;
    host->barrier.thread = thread;
    host->barrier.name = name;
    host->barrier.end = gw_max(host->barrier.end, gw_min(until, call.end));
    host->barrier.returned = call.end;
}

void gw_shared_host_add_event(gw_shared_host *host, const gw_event_in_flight *event)
{
    bool is_mpi = event->doing == GW_DOING_MPI;
    if (!event->is_elsewhere || is_mpi)
        close_barrier(host);
    if (!event->is_elsewhere)
        gw_tasks_add_event(host->builder, event);
    if (!event->is_elsewhere && !is_mpi)
        host->gpu_end = gw_max(host->gpu_end, event->end);
    /* MPI's calls are the first GPU's, and the others wait for that. */
    if (is_mpi && event->lane == GW_NONE && host->has_shared_thread &&
        event->end - event->start > gw_policy.longest_short_call) {
        int64_t arrival = event->is_elsewhere ? event->start : event->end;
        hold_barrier(host, GW_NULL, event->name, (gw_stretch){arrival, event->end}, event->end);
    }
}

/* The GPUs that the thread has used, this call's included. */
static uint64_t note_thread(gw_shared_host *host, const gw_cuda_call_row *call, uint64_t gpu)
{
    uint64_t key = gw_hash_mix((uint64_t)call->process, (uint64_t)call->thread);
    uint64_t known = (uint64_t)gw_known_or(gw_map_get(&host->gpus_of_thread, key), 0);
    if ((known | gpu) != known)
        gw_map_set(&host->gpus_of_thread, key, (int64_t)(known | gpu));
    return known | gpu;
}

static uint64_t bit_of(const gw_rank_share *share, int32_t rank)
{
    return UINT64_C(1) << (rank - share->first) % 63;
}

static void add_wait(gw_shared_host *host, const gw_cuda_call_row *call, gw_awaited awaited)
{
    if (call->kind != GW_CALL_SYNC)
        close_barrier(host);
    hold_barrier(host, call->thread, call->name, (gw_stretch){call->start, call->end},
                 call->kind == GW_CALL_SYNC ? awaited.end : call->end);
    if (awaited.is_elsewhere)
        return;
    gw_cuda_call_row own = *call;
    own.kind = GW_CALL_SYNC;
    own.start = host->barrier.arrival;
    own.end = host->barrier.arrival = gw_max(own.start, gw_min(awaited.end, call->end));
    gw_tasks_add_call(host->builder, &own, awaited.link);
}

void gw_shared_host_add_call(gw_shared_host *host, const gw_cuda_call_row *call, gw_awaited awaited)
{
    const gw_rank_share *share = &host->reading->input->shares[host->reading->index];
    /* Traces of format 1 and imports do not tell a call's GPU. */
    int32_t owner = call->device != GW_NULL ? gw_owner_of_gpu(share, call->process, call->device)
                    : call->process == share->process ? share->rank
                                                      : share->first;
    uint64_t gpus = note_thread(host, call, bit_of(share, owner));
    if (!(gpus & bit_of(share, share->rank)))
        return;
    bool is_shared = gpus != bit_of(share, share->rank), is_own = owner == share->rank;
    host->has_shared_thread |= is_shared;
    if (is_shared && awaited.link.is_recorded) {
        add_wait(host, call, awaited);
    } else if (is_shared && call->kind == GW_CALL_COPY && gw_call_synchronises(call)) {
        add_wait(host, call, (gw_awaited){.is_elsewhere = !is_own, .end = host->gpu_end});
    } else if (call->kind != GW_CALL_OTHER || !host->barrier.is_open) {
        close_barrier(host);
        int64_t gap = call->start - host->active_until;
        if (!is_own && gap >= 0)
            gw_tasks_add_launch_elsewhere(host->builder, gap < gw_policy.host_pause ? gap : 0,
                                          call);
        gw_tasks_add_call(host->builder, call, awaited.link);
    }
    host->active_until = is_shared ? call->end : host->active_until;
}

void gw_shared_host_end(gw_shared_host *host)
{
    close_barrier(host);
    gw_map_free(&host->gpus_of_thread);
}
