/* What blocking, non-blocking and persistent calls do with their operations. */
#include "format/operation.h"
#include "wrapper/mpi/call.h"
#include "wrapper/mpi/matching.h"

atomic_bool gw_mpi_is_serial;

gw_mpi_plan gw_mpi_call_plan(const gw_mpi_call *call, gw_mpi_comm *comm)
{
    return (gw_mpi_plan){comm,   call->function->kind, GW_NULL, GW_NULL, GW_NULL, GW_NULL, GW_NULL,
                         GW_NULL};
}

gw_mpi_operation *gw_mpi_call_post(gw_mpi_call *call, const gw_mpi_plan *plan)
{
    gw_mpi_operation *operation = gw_mpi_operation_post(plan, call->interval.start);
    if (!operation)
        return NULL;
    gw_mpi_probed *probed = &call->thread->probed;
    if (plan->kind == GW_OP_RECV && probed->message.comm == plan->comm &&
        gw_mpi_plan_accepts(plan, probed->message.peer, probed->message.tag)) {
        operation->probe = probed->interval;
        probed->message.comm = NULL;
    }
    if (call->function->form == GW_FORM_BLOCKING)
        gw_mpi_call_await(call, &operation->plan);
    return operation;
}

void gw_mpi_call_attach(gw_mpi_call *call, const void *variable, gw_mpi_operations operations)
{
    gw_mpi_request *request = gw_mpi_request_add(variable, &call->interval);
    if (request)
        request->active = operations;
    for (size_t i = 0; i < GW_COUNT_OF(operations.each); i++) {
        if (!operations.each[i])
            continue;
        gw_mpi_operation_keep(operations.each[i], &call->interval);
        if (!request)
            gw_mpi_operation_finish(operations.each[i], NULL);
    }
}

/* Persistent collectives may be started in any order, but are made in the same one everywhere. So
 * each takes its ordinal here, and counts its starts as rounds. */
static int make_persistent(gw_mpi_call *call, const gw_mpi_plan *plan)
{
    int result = gw_mpi_forward(call);
    if (result != GW_MPI_SUCCESS)
        return result;
    gw_lock_take(&gw_mpi_lock);
    gw_mpi_request *request = gw_mpi_request_add(GW_POINTER(call, request), &call->interval);
    gw_mpi_plan lasting = *plan;
    if (!gw_operation_is_message(plan->kind)) {
        lasting.ordinal = plan->comm->collectives++;
        lasting.round = 0;
    }
    if (request) {
        request->plan = lasting;
        plan->comm->references++;
    }
    gw_lock_release(&gw_mpi_lock);
    return result;
}

static void conclude(gw_mpi_call *call, const gw_mpi_operations *posted, bool took_place,
                     const void *status)
{
    bool blocking = call->function->form == GW_FORM_BLOCKING;
    if (took_place && !blocking)
        gw_mpi_call_attach(call, GW_POINTER(call, request), *posted);
    for (size_t i = 0; i < GW_COUNT_OF(posted->each) && posted->each[i]; i++) {
        if (!took_place) {
            gw_mpi_operation_withdraw(posted->each[i]);
        } else if (blocking) {
            if (status)
                gw_mpi_operation_resolve(posted->each[i], status);
            gw_mpi_operation_finish(posted->each[i], &call->interval);
        }
    }
}

/* With one call at a time, only the flushing thread needs keeping out. It reads just the operations
 * that outlive their calls, which a blocking call does not touch unless receives are queued. */
static bool needs_lock(const gw_mpi_call *call, const gw_mpi_comm *comm)
{
    return !gw_mpi_is_serial || call->function->form != GW_FORM_BLOCKING ||
           !TAILQ_EMPTY(&comm->unnumbered);
}

int gw_mpi_perform(gw_mpi_call *call, const gw_mpi_plan *plans, size_t count)
{
    if (count == 0)
        return gw_mpi_forward(call);
    if (call->function->form == GW_FORM_PERSISTENT)
        return make_persistent(call, plans);

    gw_mpi_comm *comm = plans->comm;
    gw_mpi_operations posted = {0};
    bool locking = needs_lock(call, comm);
    if (locking)
        gw_lock_take(&gw_mpi_lock);
    int64_t ordinal = comm->collectives;
    for (size_t i = 0, used = 0; i < count; i++)
        used += (posted.each[used] = gw_mpi_call_post(call, &plans[i])) != NULL;
    if (locking)
        gw_lock_release(&gw_mpi_lock);
    if (!gw_operation_is_message(plans->kind))
        gw_window_on_collective(comm->place.size, ordinal);

    gw_mpi_status own;
    const void *status = gw_mpi_call_status(call, &own);
    int result = gw_mpi_forward(call);
    bool took_place = result == GW_MPI_SUCCESS ||
                      (call->function->form == GW_FORM_BLOCKING && gw_mpi_was_truncated(result));
    locking |= result != GW_MPI_SUCCESS;
    if (locking)
        gw_lock_take(&gw_mpi_lock);
    conclude(call, &posted, took_place, status);
    if (locking)
        gw_lock_release(&gw_mpi_lock);
    return result;
}
