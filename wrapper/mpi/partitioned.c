/* Partitioned messages. Each start of the request is one operation, for all its partitions. */
#include "wrapper/mpi/call.h"

int gw_mpi_handle_partitioned(gw_mpi_call *call)
{
    gw_mpi_comm *comm = gw_mpi_call_comm(call);
    int peer = GW_INT(call, dest), tag = GW_INT(call, tag);
    int64_t count; /* always an MPI_Count */
    if (!comm || peer < 0 || peer >= comm->place.peers || tag < 0 ||
        __builtin_mul_overflow((int64_t)GW_WORD(call, count), GW_INT(call, partitions), &count))
        return gw_mpi_forward(call);
    gw_mpi_plan plan = gw_mpi_call_plan(call, comm);
    plan.peer = comm->place.first_peer + peer;
    plan.tag = tag;
    gw_mpi_call_measure(call, &plan, count);
    return gw_mpi_perform(call, &plan, 1);
}

/* Under gw_mpi_lock. NULL unless the call's request has been started. */
static gw_mpi_operation *message_of(const gw_mpi_call *call)
{
    const gw_mpi_request *request =
        gw_mpi_request_find(GW_HANDLE(call, request), NULL, call->interval.start);
    return request ? request->active.each[0] : NULL;
}

/* A sender has arrived once its last partition is ready. */
int gw_mpi_handle_ready(gw_mpi_call *call)
{
    gw_lock_take(&gw_mpi_lock);
    gw_mpi_operation *send = message_of(call);
    if (send)
        send->ready = gw_max(send->ready, call->interval.start);
    gw_lock_release(&gw_mpi_lock);
    return gw_mpi_forward(call);
}

int gw_mpi_handle_arrived(gw_mpi_call *call)
{
    if (gw_mpi_call_may_wait(call)) {
        gw_lock_take(&gw_mpi_lock);
        const gw_mpi_operation *awaited = message_of(call);
        if (awaited)
            gw_mpi_call_await(call, &awaited->plan);
        gw_lock_release(&gw_mpi_lock);
    }
    int result = gw_mpi_forward(call);
    bool found = result == GW_MPI_SUCCESS && *(const int *)GW_WORD(call, flag);
    gw_mpi_call_polled(call, found);
    if (!found)
        return result;
    gw_mpi_retries_go_on(&call->thread->loop.retries);
    gw_lock_take(&gw_mpi_lock);
    gw_mpi_operation *receive = message_of(call);
    if (receive && gw_mpi_time_spent(&call->interval) > gw_mpi_time_spent(&receive->probe))
        receive->probe = call->interval;
    gw_lock_release(&gw_mpi_lock);
    return result;
}
