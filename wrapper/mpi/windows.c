/* Fences, locks, flushes and the calls that move a window's data. */
#include "wrapper/mpi/objects.h"

int gw_mpi_handle_window(gw_mpi_call *call)
{
    gw_mpi_object *window = gw_mpi_call_object(call);
    int64_t target = GW_HAS(call, dest) ? GW_INT(call, dest) : GW_NULL;
    if (!window || (target != GW_NULL && (target < 0 || target >= window->comm->place.size)))
        return gw_mpi_forward(call);
    gw_mpi_plan plan = gw_mpi_object_plan(window, call);
    plan.peer = target;
    if (GW_HAS(call, type))
        gw_mpi_call_measure(call, &plan, GW_HAS(call, count) ? GW_COUNT(call, count) : 1);
    int result = gw_mpi_perform(call, &plan, 1);
    if (result != GW_MPI_SUCCESS && plan.round != GW_NULL)
        window->rounds--;
    return result;
}
