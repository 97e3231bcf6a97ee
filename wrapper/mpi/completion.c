/* The calls that start, cancel, free, test and wait for requests. */
#include <stdlib.h>
#include <string.h>

#include "wrapper/mpi/call.h"

/* A call's requests. MPI overwrites the program's handles as they complete. */
typedef struct {
    gw_mpi_call *call;
    size_t count;
    const char *variables;
    const void *handles; /* as they were before the call */
    char *statuses;
    int64_t time;
    bool found; /* an operation has completed */
} batch;

static batch batch_of(gw_mpi_call *call)
{
    int count = GW_HAS(call, request_count) ? GW_INT(call, request_count) : 1;
    const char *variables =
        GW_HAS(call, request) ? (const char *)&GW_WORD(call, request) : GW_POINTER(call, requests);
    return (batch){.call = call,
                   .count = variables && count > 0 ? (size_t)count : 0,
                   .variables = variables,
                   .handles = variables,
                   .time = call->interval.start};
}

/* Under gw_mpi_lock. */
static gw_mpi_request *request_at(const batch *requests, size_t index)
{
    return gw_mpi_request_find(gw_mpi_handle_at(requests->handles, index),
                               requests->variables + index * gw_mpi_abi.handle_size,
                               requests->time);
}

/* Ends a request's operations, under gw_mpi_lock. `carrier` and `status` may be NULL. */
static void end_operations(gw_mpi_request *request, const gw_mpi_interval *carrier,
                           const void *status)
{
    bool cancelled = request->cancelling && status && gw_mpi_was_cancelled(status);
    /* MPICH 4 leaves the status of MPI_Isendrecv unset. */
    bool trusted = status && !request->active.each[1];
    for (size_t i = 0; i < GW_COUNT_OF(request->active.each); i++) {
        gw_mpi_operation *operation = request->active.each[i];
        if (operation && cancelled) {
            gw_mpi_operation_withdraw(operation);
        } else if (operation) {
            if (trusted)
                gw_mpi_operation_resolve(operation, status);
            gw_mpi_operation_finish(operation, carrier);
        }
    }
    request->active = (gw_mpi_operations){0};
    request->cancelling = false;
}

static gw_mpi_request *persistent_at(const batch *requests, size_t index)
{
    gw_lock_take(&gw_mpi_lock);
    gw_mpi_request *request = request_at(requests, index);
    gw_lock_release(&gw_mpi_lock);
    return request && request->plan.comm ? request : NULL;
}

static void start(gw_mpi_call *call, gw_mpi_request *request)
{
    gw_mpi_plan *plan = &request->plan;
    gw_lock_take(&gw_mpi_lock);
    end_operations(request, NULL, NULL);
    if ((request->active.each[0] = gw_mpi_call_post(call, plan)))
        gw_mpi_operation_keep(request->active.each[0], &call->interval);
    gw_lock_release(&gw_mpi_lock);
    gw_mpi_plan_tell_window(plan, plan->ordinal);
    plan->round += plan->round != GW_NULL;
}

int gw_mpi_handle_start(gw_mpi_call *call)
{
    batch requests = batch_of(call);
    int result = gw_mpi_forward(call);
    for (size_t i = 0; result == GW_MPI_SUCCESS && i < requests.count; i++) {
        gw_mpi_request *request = persistent_at(&requests, i);
        if (request)
            start(call, request);
    }
    return result;
}

/* A receive that is cancelled at once must give its ordinal back before later ones complete. */
int gw_mpi_handle_cancel(gw_mpi_call *call)
{
    batch requests = batch_of(call);
    int result = gw_mpi_forward(call), done = 0;
    if (result != GW_MPI_SUCCESS || requests.count == 0)
        return result;
    gw_mpi_status status = {0};
    gw_pmpi.Request_get_status(gw_mpi_handle_at(requests.handles, 0), &done, &status);

    gw_lock_take(&gw_mpi_lock);
    gw_mpi_request *request = request_at(&requests, 0);
    if (request) {
        request->cancelling = true;
        if (done && gw_mpi_was_cancelled(&status))
            end_operations(request, NULL, &status);
    }
    gw_lock_release(&gw_mpi_lock);
    return result;
}

int gw_mpi_handle_request_free(gw_mpi_call *call)
{
    batch requests = batch_of(call);
    gw_mpi_word handle = requests.count ? gw_mpi_handle_at(requests.handles, 0) : 0;
    requests.handles = &handle;
    int result = gw_mpi_forward(call);
    gw_lock_take(&gw_mpi_lock);
    gw_mpi_request *request = result == GW_MPI_SUCCESS ? request_at(&requests, 0) : NULL;
    if (request) {
        end_operations(request, NULL, NULL);
        gw_mpi_request_remove(request);
    }
    gw_lock_release(&gw_mpi_lock);
    return result;
}

/* Saves the handles, and gives MPI room for statuses that the program ignores. */
static bool prepare(batch *requests, gw_mpi_status *own)
{
    gw_mpi_call *call = requests->call;
    gw_mpi_scratch *scratch = &call->thread->scratch;
    size_t handles_size = requests->count * sizeof(gw_mpi_word);
    size_t size = handles_size + requests->count * sizeof(gw_mpi_status);
    if (size > scratch->size) {
        free(scratch->bytes);
        scratch->bytes = calloc(size, 2);
        scratch->size = scratch->bytes ? size * 2 : 0;
    }
    if (!scratch->bytes) {
        gw_mpi_out_of_memory();
        return false;
    }
    requests->handles =
        memcpy(scratch->bytes, requests->variables, requests->count * gw_mpi_abi.handle_size);
    if (GW_HAS(call, statuses) && GW_WORD(call, statuses) == gw_mpi_abi.status_ignore)
        GW_WORD(call, statuses) = (gw_mpi_word)scratch->bytes + handles_size;
    requests->statuses =
        GW_HAS(call, statuses) ? GW_POINTER(call, statuses) : gw_mpi_call_status(call, own);
    return true;
}

/* A small send finishes without its receive, and so is no reason for a wait among others. */
static bool has_been_sent(const batch *requests, size_t index, const gw_mpi_plan *plan)
{
    int done = 0;
    gw_mpi_status status;
    if (plan->kind == GW_OP_SEND && requests->count > 1)
        gw_pmpi.Request_get_status(gw_mpi_handle_at(requests->handles, index), &done, &status);
    return done;
}

static void name_awaited(const batch *requests)
{
    gw_mpi_call *call = requests->call;
    bool locking = !gw_mpi_is_serial;
    for (size_t i = 0; i < requests->count && call->awaited_count < GW_MAX_AWAITED; i++) {
        if (gw_mpi_handle_at(requests->handles, i) == gw_mpi_abi.null_request)
            continue;
        gw_mpi_plan plans[2];
        size_t count = 0;
        gw_mpi_lock_if(locking);
        const gw_mpi_request *request = request_at(requests, i);
        for (; request && count < GW_COUNT_OF(plans) && request->active.each[count]; count++)
            plans[count] = request->active.each[count]->plan;
        gw_mpi_unlock_if(locking);
        for (size_t each = 0; each < count; each++)
            if (!has_been_sent(requests, i, &plans[each]))
                gw_mpi_call_await(call, &plans[each]);
    }
}

/* `status_index` is -1 if the status is not to be had. */
static void complete(batch *requests, int64_t index, int64_t status_index)
{
    if (index < 0 || (size_t)index >= requests->count ||
        gw_mpi_handle_at(requests->handles, (size_t)index) == gw_mpi_abi.null_request)
        return;
    gw_mpi_call *call = requests->call;
    const char *status = requests->statuses && status_index >= 0
                             ? requests->statuses + (size_t)status_index * gw_mpi_abi.status_size
                             : NULL;
    gw_lock_take(&gw_mpi_lock);
    gw_mpi_request *request = request_at(requests, (size_t)index);
    gw_mpi_operation *first = request ? request->active.each[0] : NULL;
    if (first && !requests->found) {
        requests->found = true;
        gw_mpi_call_polled(call, true);
    }
    if (call->function->handler == gw_mpi_handle_look) {
        if (first && !first->probe.recorded)
            first->probe = call->interval;
    } else if (request) {
        end_operations(request, &call->interval, status);
        if (!request->plan.comm)
            gw_mpi_request_remove(request);
    }
    gw_lock_release(&gw_mpi_lock);
}

static void complete_as_told(batch *requests)
{
    const gw_mpi_call *call = requests->call;
    const int *flag = GW_POINTER(call, flag), *index = GW_POINTER(call, index);
    const int *indices = GW_POINTER(call, indices), *index_count = GW_POINTER(call, index_count);
    if (flag && !*flag)
        return;
    if (index)
        complete(requests, *index, 0);
    else if (indices && index_count)
        for (int i = 0; i < *index_count; i++)
            complete(requests, indices[i], i);
    else
        for (int64_t i = 0; i < (int64_t)requests->count; i++)
            complete(requests, i, i);
}

/* After an error, only the handles tell for certain which requests are over. */
static void complete_vanished(batch *requests)
{
    const gw_mpi_call *call = requests->call;
    for (int64_t i = 0; i < (int64_t)requests->count; i++)
        if (gw_mpi_handle_at(requests->variables, (size_t)i) == gw_mpi_abi.null_request)
            complete(requests, i, GW_HAS(call, status) ? 0 : GW_HAS(call, indices) ? -1 : i);
}

static void conclude_wait(gw_mpi_call *call, int result, void *context)
{
    batch *requests = context;
    if (result == GW_MPI_SUCCESS)
        complete_as_told(requests);
    else
        complete_vanished(requests);
    if (!requests->found)
        gw_mpi_call_polled(call, false);
}

int gw_mpi_handle_wait(gw_mpi_call *call)
{
    batch requests = batch_of(call);
    gw_mpi_status own;
    if (requests.count == 0 || !prepare(&requests, &own))
        return gw_mpi_handle_timed(call);
    if (gw_mpi_call_may_wait(call))
        name_awaited(&requests);
    return gw_mpi_forward_then(call, conclude_wait, &requests);
}

/* MPI_Request_get_status and its kin leave the requests as they are, as a probe does a message. */
int gw_mpi_handle_look(gw_mpi_call *call)
{
    return gw_mpi_handle_wait(call);
}
