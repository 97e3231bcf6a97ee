#include "wrapper/mpi/call.h"

static int64_t count_at(const gw_mpi_call *call, const void *counts, int index)
{
    return call->large ? ((const int64_t *)counts)[index] : ((const int *)counts)[index];
}

/* A type is not looked at without elements of it: MPI may not look either. */
static void add_elements(gw_mpi_call *call, gw_mpi_plan *plan, int64_t count, gw_mpi_word handle)
{
    if (count == 0 || plan->bytes == GW_NULL)
        return;
    gw_mpi_type type = gw_mpi_type_of(&call->thread->types, handle);
    int64_t bytes = gw_mpi_type_bytes(type, count);
    if (bytes == GW_NULL || __builtin_add_overflow(plan->bytes, bytes, &plan->bytes))
        plan->bytes = GW_NULL;
    else if (!GW_HAS(call, types))
        plan->datatype = type.name;
}

static void add_all_counts(gw_mpi_call *call, gw_mpi_plan *plan)
{
    const void *counts = GW_POINTER(call, counts), *types = GW_POINTER(call, types);
    if (!counts || (!types && !GW_HAS(call, type))) {
        plan->bytes = GW_NULL;
        return;
    }
    for (int i = 0; i < plan->comm->place.size; i++)
        add_elements(call, plan, count_at(call, counts, i),
                     types ? gw_mpi_handle_at(types, (size_t)i) : GW_HANDLE(call, type));
}

/* Reads only arguments that MPI must read too, with or without MPI_IN_PLACE. */
static void measure(gw_mpi_call *call, gw_mpi_plan *plan)
{
    int member = plan->comm->place.member;
    plan->bytes = 0;
    if (plan->peer == member && GW_HAS(call, root_count))
        add_elements(call, plan, GW_COUNT(call, root_count), GW_HANDLE(call, root_type));
    else if (plan->peer == member && GW_POINTER(call, root_counts))
        add_elements(call, plan, count_at(call, GW_POINTER(call, root_counts), member),
                     GW_HANDLE(call, root_type));
    else if (GW_HAS(call, count))
        add_elements(call, plan, GW_COUNT(call, count), GW_HANDLE(call, type));
    else if (GW_HAS(call, counts))
        add_all_counts(call, plan);
    else if (plan->kind != GW_OP_BARRIER)
        plan->bytes = GW_NULL;
}

int gw_mpi_handle_collective(gw_mpi_call *call)
{
    gw_mpi_comm *comm = gw_mpi_call_comm(call);
    if (!comm)
        return gw_mpi_forward(call);
    gw_mpi_plan plan = gw_mpi_call_plan(call, comm);
    if (comm->place.peers != comm->place.size) {
        /* Between two groups, no collective guarantees what its kind does within one. */
        plan.kind = GW_OP_UNKNOWN;
    } else {
        plan.peer = GW_HAS(call, root) ? GW_INT(call, root) : GW_NULL;
        measure(call, &plan);
    }
    return gw_mpi_perform(call, &plan, 1);
}
