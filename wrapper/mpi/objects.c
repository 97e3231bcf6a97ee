#include "wrapper/mpi/objects.h"

#include <stdlib.h>
#include <string.h>

static gw_map windows, files; /* under gw_mpi_lock */

/* A file's handle is a pointer in every ABI. */
static gw_mpi_word handle_in(bool is_file, const void *variable)
{
    return is_file ? *(const gw_mpi_word *)variable : gw_mpi_handle_at(variable, 0);
}

gw_mpi_object *gw_mpi_call_object(const gw_mpi_call *call)
{
    bool locking = !gw_mpi_is_serial;
    gw_mpi_lock_if(locking);
    gw_mpi_object *object = GW_HAS(call, file)
                                ? gw_map_get_pointer(&files, GW_WORD(call, file))
                                : gw_map_get_pointer(&windows, GW_HANDLE(call, window));
    gw_mpi_unlock_if(locking);
    return object;
}

gw_mpi_plan gw_mpi_object_plan(gw_mpi_object *object, const gw_mpi_call *call)
{
    gw_mpi_plan plan = gw_mpi_call_plan(call, object->comm);
    plan.file = object->name;
    if (!gw_operation_is_independent(plan.kind))
        plan.ordinal = object->ordinal;
    if (!gw_operation_is_independent(plan.kind) && !gw_operation_is_message(plan.kind))
        plan.round = ++object->rounds;
    return plan;
}

static gw_mpi_object *take(bool is_file, const void *variable)
{
    gw_map *known = is_file ? &files : &windows;
    gw_lock_take(&gw_mpi_lock);
    gw_mpi_object *object = gw_map_get_pointer(known, handle_in(is_file, variable));
    gw_map_remove(known, handle_in(is_file, variable));
    gw_lock_release(&gw_mpi_lock);
    return object;
}

static void destroy(gw_mpi_object *object)
{
    if (!object)
        return;
    gw_lock_take(&gw_mpi_lock);
    if (object->split)
        gw_mpi_operation_finish(object->split, NULL);
    gw_mpi_comm_release(object->comm);
    gw_lock_release(&gw_mpi_lock);
    gw_map_free(&object->epochs);
    free(object->access.members);
    free(object->exposure.members);
    free(object);
}

void gw_mpi_object_forget(bool is_file, const void *variable)
{
    destroy(take(is_file, variable));
}

static void add(bool is_file, const void *variable, const gw_mpi_plan *making)
{
    gw_mpi_object_forget(is_file, variable);
    gw_mpi_object *object = malloc(sizeof *object);
    gw_lock_take(&gw_mpi_lock);
    bool added = object && gw_map_put_pointer(is_file ? &files : &windows,
                                              handle_in(is_file, variable), object);
    if (added) {
        *object = (gw_mpi_object){making->comm, making->ordinal, .name = making->file};
        making->comm->references++;
    }
    gw_lock_release(&gw_mpi_lock);
    if (!added) {
        free(object);
        gw_mpi_out_of_memory();
    }
}

/* Folders would tell more about the user than a report needs. */
static int64_t name_of_file(const char *path)
{
    const char *slash = path ? strrchr(path, '/') : NULL;
    return gw_record_text(slash ? slash + 1 : path);
}

static const void *variable_of(const gw_mpi_call *call)
{
    return (const void *)(GW_HAS(call, new_file) ? GW_WORD(call, new_file)
                                                 : GW_WORD(call, new_window));
}

int gw_mpi_handle_open(gw_mpi_call *call)
{
    gw_mpi_comm *comm = gw_mpi_call_comm(call);
    if (!comm || comm->place.peers != comm->place.size)
        return gw_mpi_forward(call);
    bool is_file = GW_HAS(call, new_file);
    gw_mpi_plan plan = gw_mpi_call_plan(call, comm);
    plan.file = name_of_file(GW_POINTER(call, label));
    int result = gw_mpi_perform(call, &plan, 1);
    if (result == GW_MPI_SUCCESS)
        add(is_file, variable_of(call), &plan);
    return result;
}

/* The handle is given up first: another thread may get it before the call returns. */
int gw_mpi_handle_close(gw_mpi_call *call)
{
    bool is_file = GW_HAS(call, new_file);
    const void *variable = variable_of(call);
    gw_mpi_object *object = variable ? take(is_file, variable) : NULL;
    if (!object)
        return gw_mpi_forward(call);
    gw_mpi_plan plan = gw_mpi_object_plan(object, call);
    int result = gw_mpi_perform(call, &plan, 1);
    destroy(object);
    return result;
}
