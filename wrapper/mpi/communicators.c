#include "wrapper/mpi/communicators.h"

#include <stdlib.h>

static gw_map by_handle;
_Atomic uint64_t gw_mpi_comms_version = 1;

void gw_mpi_comm_cache_fill(gw_mpi_comm_cache *cache, gw_mpi_word handle)
{
    gw_lock_take(&gw_mpi_lock);
    *cache =
        (gw_mpi_comm_cache){handle, gw_map_get_pointer(&by_handle, handle), gw_mpi_comms_version};
    gw_lock_release(&gw_mpi_lock);
}

void gw_mpi_comm_record(gw_mpi_comm *comm, const char *name)
{
    comm->recorded = true;
    int64_t text = gw_record_text(name);
    gw_member_row *row = gw_record_begin(GW_MEMBERS);
    if (!row)
        return;
    row->time = gw_now();
    row->identity = comm->place.identity;
    row->library = GW_LIBRARY_MPI;
    row->name = text;
    row->size = comm->place.size;
    row->member = comm->place.member;
    gw_record_commit();
}

gw_mpi_comm *gw_mpi_comm_add(gw_mpi_word handle, const gw_mpi_place *place, const char *name)
{
    gw_mpi_comm_remove(handle);
    gw_mpi_comm *comm = malloc(sizeof *comm);
    if (!comm) {
        gw_mpi_out_of_memory();
        return NULL;
    }
    *comm = (gw_mpi_comm){.place = *place, .references = 1};
    TAILQ_INIT(&comm->unnumbered);

    gw_lock_take(&gw_mpi_lock);
    bool added = gw_map_put_pointer(&by_handle, handle, comm);
    gw_mpi_comms_version++;
    gw_lock_release(&gw_mpi_lock);
    if (!added) {
        free(comm);
        gw_mpi_out_of_memory();
        return NULL;
    }
    if (name)
        gw_mpi_comm_record(comm, name);
    return comm;
}

void gw_mpi_comm_remove(gw_mpi_word handle)
{
    gw_lock_take(&gw_mpi_lock);
    gw_mpi_comm *comm = gw_map_get_pointer(&by_handle, handle);
    if (comm) {
        gw_map_remove(&by_handle, handle);
        gw_mpi_comms_version++;
        gw_mpi_comm_release(comm);
    }
    gw_lock_release(&gw_mpi_lock);
}

void gw_mpi_comms_flush(bool last)
{
    static int64_t told;
    if (!gw_recorder_wants_issued(&told, last))
        return;
    for (size_t i = 0; i < by_handle.capacity; i++) {
        const gw_mpi_comm *comm = (void *)(intptr_t)gw_known_or(by_handle.slots[i].value, 0);
        gw_issued_row *row = comm && comm->collectives > 0 ? gw_record_begin(GW_ISSUED) : NULL;
        if (!row)
            continue;
        row->time = gw_now();
        row->library = GW_LIBRARY_MPI;
        row->communicator = comm->place.identity;
        row->member = comm->place.member;
        row->count = comm->collectives;
        row->ordinal = row->count - 1;
        gw_record_commit();
    }
}

void gw_mpi_comm_destroy(gw_mpi_comm *comm)
{
    gw_tag_counts_free(&comm->messages);
    free(comm);
}

void gw_mpi_out_of_memory(void)
{
    gw_record_note(GW_NOTE_LOSS, GW_NULL, "memory ran out, so some MPI operations are missing");
}
