/* Post, start, complete and wait. An epoch is two messages between each origin and each target,
 * whose rounds count that pair's epochs: odd from the target, and even back to it. */
#include <stdlib.h>

#include "wrapper/mpi/objects.h"

static bool exposes(const gw_mpi_call *call)
{
    return call->function->kind == GW_OP_WIN_POST || call->function->kind == GW_OP_WIN_WAIT;
}

static bool begins(const gw_mpi_call *call)
{
    return GW_HAS(call, partners);
}

static gw_mpi_epoch *epoch_of(gw_mpi_object *window, const gw_mpi_call *call)
{
    return exposes(call) ? &window->exposure : &window->access;
}

static uint64_t key_of(const gw_mpi_call *call, int member)
{
    return (uint64_t)member << 1 | exposes(call);
}

/* An epoch is counted once it is over. */
static gw_mpi_plan plan_message(gw_mpi_object *window, const gw_mpi_call *call, int member)
{
    gw_mpi_plan plan = gw_mpi_object_plan(window, call);
    plan.peer = member;
    plan.round = 2 * gw_known_or(gw_map_get(&window->epochs, key_of(call, member)), 0) +
                 (begins(call) ? 1 : 2);
    return plan;
}

static gw_mpi_epoch list_partners(const gw_mpi_call *call)
{
    gw_mpi_epoch epoch = {.since = call->interval.start};
    gw_mpi_word partners = GW_HANDLE(call, partners), all = 0;
    int count = 0;
    if (partners && partners != gw_mpi_abi.null_group)
        gw_pmpi.Group_size(partners, &count);
    if (count <= 0)
        return epoch;
    if (!(epoch.members = calloc((size_t)count * 2, sizeof *epoch.members))) {
        gw_mpi_out_of_memory();
        return epoch;
    }
    int *ranks = epoch.members + count;
    for (int i = 0; i < count; i++)
        ranks[i] = i;
    if (gw_pmpi.Win_get_group(GW_HANDLE(call, window), &all) != GW_MPI_SUCCESS)
        return epoch;
    if (gw_pmpi.Group_translate_ranks(partners, count, ranks, all, epoch.members) == GW_MPI_SUCCESS)
        epoch.count = count;
    gw_pmpi.Group_free(&all);
    return epoch;
}

static void name_awaited(gw_mpi_call *call, gw_mpi_object *window, const gw_mpi_epoch *epoch)
{
    for (int i = 0; i < epoch->count && gw_mpi_call_may_wait(call); i++) {
        gw_mpi_plan plan = plan_message(window, call, epoch->members[i]);
        gw_mpi_call_await(call, &plan);
    }
}

/* A target is ready for the origins' data from its post on. */
static void record_messages(const gw_mpi_call *call, gw_mpi_object *window)
{
    const gw_mpi_epoch *epoch = epoch_of(window, call);
    int64_t posted = gw_min(call->interval.start, exposes(call) ? epoch->since : INT64_MAX);
    for (int i = 0; i < epoch->count; i++) {
        gw_mpi_plan plan = plan_message(window, call, epoch->members[i]);
        gw_mpi_plan_record(&plan, posted, posted, call->interval.path, &call->interval);
        if (!begins(call) &&
            !gw_map_put(&window->epochs, key_of(call, epoch->members[i]), plan.round / 2))
            gw_mpi_out_of_memory();
    }
}

int gw_mpi_handle_begin_epoch(gw_mpi_call *call)
{
    gw_mpi_object *window = gw_mpi_call_object(call);
    if (!window || epoch_of(window, call)->count > 0)
        return gw_mpi_forward(call);
    gw_mpi_epoch *epoch = epoch_of(window, call), next = list_partners(call);
    free(epoch->members);
    *epoch = (gw_mpi_epoch){next.members, 0, next.since};
    name_awaited(call, window, &next);
    int result = gw_mpi_forward(call);
    if (result == GW_MPI_SUCCESS) {
        epoch->count = next.count;
        record_messages(call, window);
    }
    return result;
}

int gw_mpi_handle_end_epoch(gw_mpi_call *call)
{
    gw_mpi_object *window = gw_mpi_call_object(call);
    if (!window)
        return gw_mpi_handle_timed(call);
    name_awaited(call, window, epoch_of(window, call));
    int result = gw_mpi_forward(call);
    const int *flag = GW_POINTER(call, flag);
    bool ended = result == GW_MPI_SUCCESS && (!flag || *flag);
    gw_mpi_call_polled(call, ended);
    if (ended) {
        record_messages(call, window);
        epoch_of(window, call)->count = 0;
    }
    return result;
}
