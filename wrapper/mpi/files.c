/* Reads, writes and the other calls on an open file. */
#include "wrapper/mpi/objects.h"

static gw_mpi_plan plan_access(gw_mpi_call *call, gw_mpi_object *file)
{
    gw_mpi_plan plan = gw_mpi_object_plan(file, call);
    if (GW_HAS(call, count))
        gw_mpi_call_measure(call, &plan, GW_COUNT(call, count));
    plan.datatype = GW_NULL; /* ranks need not agree on it */
    return plan;
}

int gw_mpi_handle_file(gw_mpi_call *call)
{
    gw_mpi_object *file = gw_mpi_call_object(call);
    if (!file)
        return gw_mpi_forward(call);
    gw_mpi_plan plan = plan_access(call, file);
    return gw_mpi_perform(call, &plan, 1);
}

static void finish_split(gw_mpi_call *call, int result, void *context)
{
    gw_mpi_object *file = context;
    gw_lock_take(&gw_mpi_lock);
    if (result != GW_MPI_SUCCESS)
        file->split->plan.bytes = GW_NULL;
    else if (GW_POINTER(call, status))
        gw_mpi_operation_resolve(file->split, GW_POINTER(call, status));
    gw_mpi_operation_finish(file->split, &call->interval);
    file->split = NULL;
    gw_lock_release(&gw_mpi_lock);
}

static void keep_split(gw_mpi_call *call, int result, void *context)
{
    gw_mpi_object *file = context;
    gw_lock_take(&gw_mpi_lock);
    gw_mpi_operation_keep(file->split, &call->interval);
    gw_lock_release(&gw_mpi_lock);
    if (result != GW_MPI_SUCCESS)
        finish_split(call, result, file);
}

/* A split collective is one operation, carried by whichever of its two calls takes longer. */
int gw_mpi_handle_begin_split(gw_mpi_call *call)
{
    gw_mpi_object *file = gw_mpi_call_object(call);
    if (!file || file->split)
        return gw_mpi_forward(call);
    gw_mpi_plan plan = plan_access(call, file);
    gw_mpi_plan_tell_window(&plan, plan.ordinal);
    gw_lock_take(&gw_mpi_lock);
    file->split = gw_mpi_call_post(call, &plan);
    gw_lock_release(&gw_mpi_lock);
    return file->split ? gw_mpi_forward_then(call, keep_split, file) : gw_mpi_forward(call);
}

int gw_mpi_handle_end_split(gw_mpi_call *call)
{
    gw_mpi_object *file = gw_mpi_call_object(call);
    if (!file || !file->split)
        return gw_mpi_forward(call);
    gw_mpi_status own;
    gw_mpi_call_status(call, &own);
    gw_mpi_call_await(call, &file->split->plan);
    return gw_mpi_forward_then(call, finish_split, file);
}
