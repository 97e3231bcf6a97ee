/* Sends, receives and probes. */
#include "wrapper/mpi/call.h"
#include "wrapper/mpi/matching.h"

/* False for MPI_PROC_NULL, and for what MPI will refuse. */
static bool plan_send(gw_mpi_call *call, gw_mpi_comm *comm, gw_mpi_plan *plan)
{
    int dest = GW_INT(call, dest), tag = GW_INT(call, tag);
    if (dest < 0 || dest >= comm->place.peers || tag < 0)
        return false;
    *plan = gw_mpi_call_plan(call, comm);
    plan->peer = comm->place.first_peer + dest;
    plan->tag = tag;
    gw_mpi_call_measure(call, plan, GW_COUNT(call, count));
    return true;
}

GW_INLINE bool plan_receive(gw_mpi_call *call, gw_mpi_comm *comm, gw_mpi_plan *plan)
{
    int source = GW_INT(call, source), tag = GW_INT(call, recv_tag);
    bool any_source = source == gw_mpi_abi.any_source, any_tag = tag == gw_mpi_abi.any_tag;
    if ((!any_source && (source < 0 || source >= comm->place.peers)) || (!any_tag && tag < 0))
        return false;
    *plan = gw_mpi_call_plan(call, comm);
    plan->kind = GW_OP_RECV;
    plan->peer = any_source ? GW_NULL : comm->place.first_peer + source;
    plan->tag = any_tag ? GW_NULL : tag;
    return true;
}

int gw_mpi_handle_message(gw_mpi_call *call)
{
    gw_mpi_comm *comm = gw_mpi_call_comm(call);
    gw_mpi_plan plans[2];
    size_t count = 0;
    if (comm && GW_HAS(call, dest))
        count += plan_send(call, comm, &plans[count]);
    if (comm && GW_HAS(call, source))
        count += plan_receive(call, comm, &plans[count]);
    return gw_mpi_perform(call, plans, count);
}

/* A matched probe takes its message out of the matching, as a receive does. */
static void take_message(gw_mpi_call *call, const gw_mpi_plan *plan, const void *status)
{
    gw_lock_take(&gw_mpi_lock);
    gw_mpi_operation *receive = gw_mpi_operation_post(plan, &call->interval);
    if (receive) {
        receive->probe = call->interval;
        gw_mpi_operation_resolve(receive, status);
        gw_mpi_call_attach(call, GW_POINTER(call, message), (gw_mpi_operations){{receive}});
    }
    gw_lock_release(&gw_mpi_lock);
}

/* Of several probes for one message, the longest did the waiting. */
static void remember_probe(gw_mpi_call *call, const gw_mpi_plan *message)
{
    gw_mpi_probed *last = &call->thread->probed;
    if (last->message.comm != message->comm ||
        !gw_mpi_plan_accepts(&last->message, message->peer, message->tag) ||
        gw_mpi_time_spent(&call->interval) > gw_mpi_time_spent(&last->interval))
        *last = (gw_mpi_probed){*message, call->interval};
}

int gw_mpi_handle_probe(gw_mpi_call *call)
{
    gw_mpi_comm *comm = gw_mpi_call_comm(call);
    gw_mpi_plan plan;
    if (!comm || !plan_receive(call, comm, &plan))
        return gw_mpi_handle_timed(call);
    if (gw_mpi_call_may_wait(call)) {
        gw_mpi_plan awaited = plan;
        gw_lock_take(&gw_mpi_lock);
        awaited.ordinal = gw_mpi_matching_count(&plan, 0);
        gw_lock_release(&gw_mpi_lock);
        gw_mpi_call_await(call, &awaited);
    }

    gw_mpi_status own;
    const void *status = gw_mpi_call_status(call, &own);
    int result = gw_mpi_forward(call);
    const int *flag = GW_POINTER(call, flag);
    bool found = result == GW_MPI_SUCCESS && status && (!flag || *flag);
    gw_mpi_call_polled(call, found);
    if (!found)
        return result;

    plan.peer = gw_mpi_plan_sender(&plan, status);
    plan.tag = gw_mpi_envelope_of(status)->tag;
    if (GW_HAS(call, message))
        take_message(call, &plan, status);
    else
        remember_probe(call, &plan);
    return result;
}

static void conclude_matched_receive(gw_mpi_call *call, int result, void *receive)
{
    gw_lock_take(&gw_mpi_lock);
    if (result == GW_MPI_SUCCESS && GW_HAS(call, request))
        gw_mpi_call_attach(call, GW_POINTER(call, request), (gw_mpi_operations){{receive}});
    else
        gw_mpi_operation_finish(receive, &call->interval);
    gw_lock_release(&gw_mpi_lock);
}

int gw_mpi_handle_matched_receive(gw_mpi_call *call)
{
    const void *variable = GW_POINTER(call, message);
    if (!variable)
        return gw_mpi_forward(call);
    gw_lock_take(&gw_mpi_lock);
    gw_mpi_request *message =
        gw_mpi_request_find(gw_mpi_handle_at(variable, 0), variable, call->interval.start);
    gw_mpi_operation *receive = message ? message->active.each[0] : NULL;
    if (receive) {
        gw_mpi_request_remove(message);
        gw_mpi_call_await(call, &receive->plan);
    }
    gw_lock_release(&gw_mpi_lock);

    return receive ? gw_mpi_forward_then(call, conclude_matched_receive, receive)
                   : gw_mpi_forward(call);
}
