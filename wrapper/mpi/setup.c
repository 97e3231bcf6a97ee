/* The calls that start and end MPI, and that make, name and free communicators. */
#include <string.h>

#include "wrapper/mpi/call.h"
#include "wrapper/mpi/identity.h"

static atomic_bool has_sessions;
static _Atomic gw_mpi_word world_session; /* the session that the job's group came from, or 0 */

/* A job of one says nothing of the run: under torchrun, each worker that imports mpi4py is one. */
static gw_mpi_place join_job(gw_mpi_word world_group)
{
    gw_mpi_place place = gw_mpi_identity_begin(world_group);
    if (place.size > 1)
        gw_recorder_set_rank(place.member, place.size);
    return place;
}

static gw_mpi_comm *add_predefined(void)
{
    gw_mpi_word group = 0;
    if (gw_pmpi.Comm_group(gw_mpi_abi.world, &group) != GW_MPI_SUCCESS)
        return NULL;
    int level = GW_MPI_SERIAL_LEVELS;
    gw_pmpi.Query_thread(&level);
    gw_mpi_is_serial = level < GW_MPI_SERIAL_LEVELS && !has_sessions;
    world_session = 0;
    gw_mpi_place world = join_job(group);
    gw_mpi_place self = {.identity = gw_mpi_identity_of_self(&world), .size = 1, .peers = 1};
    gw_mpi_comm_add(gw_mpi_abi.self, &self, NULL);
    return gw_mpi_comm_add(gw_mpi_abi.world, &world, "MPI_COMM_WORLD");
}

void gw_mpi_adopt_world(void)
{
    int initialised = 0, finalised = 0;
    gw_pmpi.Initialized(&initialised);
    gw_pmpi.Finalized(&finalised);
    gw_mpi_comm *world = initialised && !finalised ? add_predefined() : NULL;
    if (world)
        world->collectives = 1;
}

/* Records the call that made a communicator as its first collective. */
static void record_birth(gw_mpi_call *call, gw_mpi_comm *comm)
{
    if (!comm)
        return;
    gw_mpi_plan plan = gw_mpi_call_plan(call, comm);
    gw_lock_take(&gw_mpi_lock);
    gw_mpi_operation *operation = gw_mpi_operation_post(&plan, &call->interval);
    if (operation)
        gw_mpi_operation_finish(operation, &call->interval);
    gw_lock_release(&gw_mpi_lock);
    gw_window_on_collective(comm->place.size, 0);
}

int gw_mpi_handle_init(gw_mpi_call *call)
{
    int result = gw_mpi_forward(call);
    if (result == GW_MPI_SUCCESS)
        record_birth(call, add_predefined());
    return result;
}

int gw_mpi_handle_finalize(gw_mpi_call *call)
{
    gw_mpi_comm *world = gw_mpi_comm_find(&call->thread->comm, gw_mpi_abi.world);
    if (!world_session)
        gw_mpi_identity_end();
    gw_mpi_plan plan = gw_mpi_call_plan(call, world);
    int result = gw_mpi_perform(call, &plan, world != NULL);
    gw_mpi_comm_remove(gw_mpi_abi.world);
    gw_mpi_comm_remove(gw_mpi_abi.self);
    return result;
}

int gw_mpi_handle_session_init(gw_mpi_call *call)
{
    has_sessions = true;
    gw_mpi_is_serial = false; /* each session has a thread level of its own */
    int result = gw_mpi_forward(call);
    if (result != GW_MPI_SUCCESS || gw_mpi_identity_has_begun() || !gw_pmpi.Group_from_session_pset)
        return result;
    gw_mpi_word session = gw_mpi_handle_at((const void *)GW_WORD(call, session), 0), group = 0;
    if (gw_pmpi.Group_from_session_pset(session, "mpi://WORLD", &group) == GW_MPI_SUCCESS) {
        world_session = session;
        join_job(group);
    }
    return result;
}

int gw_mpi_handle_session_finalize(gw_mpi_call *call)
{
    const void *session = GW_POINTER(call, session);
    if (session && world_session && gw_mpi_handle_at(session, 0) == world_session) {
        gw_mpi_identity_end();
        world_session = 0;
    }
    return gw_mpi_forward(call);
}

int gw_mpi_handle_abort(gw_mpi_call *call)
{
    call->interval.end = gw_max(gw_now(), call->interval.start);
    call->interval.recorded = gw_recorder_is_on();
    gw_mpi_record_call(call->function->text, &call->interval, 1);
    gw_recorder_end(GW_ENDING_MPI_ABORT, GW_INT(call, code));
    return gw_mpi_pass_on(call);
}

/* Whether the call gave this rank a communicator. Whatever had its handle before is forgotten. */
static bool take_new_comm(const gw_mpi_call *call, int result, gw_mpi_word *handle)
{
    if (result != GW_MPI_SUCCESS)
        return false;
    *handle = gw_mpi_handle_at((const void *)GW_WORD(call, new_comm), 0);
    gw_mpi_comm_remove(*handle);
    return *handle != gw_mpi_abi.null_comm;
}

/* A copy is not asked about: that of MPI_Comm_idup may not be used yet. */
static int make_child(gw_mpi_call *call, bool copy)
{
    gw_mpi_comm *comm = gw_mpi_call_comm(call);
    gw_mpi_place parent = comm ? comm->place : (gw_mpi_place){0}, place = parent;
    gw_lock_take(&gw_mpi_lock);
    int64_t ordinal = comm ? comm->collectives : 0;
    gw_lock_release(&gw_mpi_lock);

    gw_mpi_plan plan = gw_mpi_call_plan(call, comm);
    int result = gw_mpi_perform(call, &plan, comm != NULL);
    gw_mpi_word handle;
    if (!take_new_comm(call, result, &handle) || !comm)
        return result;
    place.identity = gw_mpi_identity_of_copy(&parent, ordinal);
    if (copy || gw_mpi_identify_child(handle, &parent, ordinal, &place))
        gw_mpi_comm_add(handle, &place, call->function->name);
    return result;
}

int gw_mpi_handle_duplicate(gw_mpi_call *call)
{
    return make_child(call, true);
}

int gw_mpi_handle_derive(gw_mpi_call *call)
{
    return make_child(call, false);
}

int gw_mpi_handle_assemble(gw_mpi_call *call)
{
    int result = gw_mpi_forward(call);
    gw_mpi_word handle;
    if (!take_new_comm(call, result, &handle))
        return result;
    const char *text = GW_POINTER(call, label);
    uint64_t label = text ? gw_hash_bytes(text, strlen(text)) : 0;
    const gw_mpi_comm *parent = GW_HAS(call, comm) ? gw_mpi_call_comm(call) : NULL;
    if (parent)
        label = gw_hash_mix((uint64_t)parent->place.identity, (uint64_t)GW_INT(call, tag));
    gw_mpi_place place;
    if (gw_mpi_identify_assembled(handle, label, &place))
        record_birth(call, gw_mpi_comm_add(handle, &place, call->function->name));
    return result;
}

int gw_mpi_handle_set_name(gw_mpi_call *call)
{
    int result = gw_mpi_forward(call);
    gw_mpi_comm *comm = gw_mpi_comm_find(&call->thread->comm, GW_HANDLE(call, comm));
    if (result == GW_MPI_SUCCESS && comm)
        gw_mpi_comm_record(comm, GW_POINTER(call, label));
    return result;
}

/* The handle is given up first: another thread may get it before the call returns. */
int gw_mpi_handle_comm_free(gw_mpi_call *call)
{
    const void *variable = GW_POINTER(call, new_comm);
    gw_mpi_word handle = variable ? gw_mpi_handle_at(variable, 0) : gw_mpi_abi.null_comm;
    if (handle != gw_mpi_abi.world && handle != gw_mpi_abi.self)
        gw_mpi_comm_remove(handle);
    return gw_mpi_forward(call);
}

/* Unlike MPI_Comm_free in any known MPI, it waits for the other members. */
int gw_mpi_handle_disconnect(gw_mpi_call *call)
{
    const void *variable = GW_POINTER(call, new_comm);
    gw_mpi_word handle = variable ? gw_mpi_handle_at(variable, 0) : gw_mpi_abi.null_comm;
    gw_mpi_comm *comm = gw_mpi_comm_find(&call->thread->comm, handle);
    if (!comm || handle == gw_mpi_abi.world || handle == gw_mpi_abi.self)
        return gw_mpi_forward(call);
    gw_lock_take(&gw_mpi_lock);
    comm->references++;
    gw_lock_release(&gw_mpi_lock);
    gw_mpi_comm_remove(handle);
    gw_mpi_plan plan = gw_mpi_call_plan(call, comm);
    int result = gw_mpi_perform(call, &plan, 1);
    gw_lock_take(&gw_mpi_lock);
    gw_mpi_comm_release(comm);
    gw_lock_release(&gw_mpi_lock);
    return result;
}
