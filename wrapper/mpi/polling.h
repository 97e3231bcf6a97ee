/* Writes rows of /mpi_calls, folding each polling loop into one.
 *
 * Polls belong to one loop while the gaps between them are tiny, or hold no work.
 * The row has the first poll's name. The loop shows as an open call for as long as it goes on. */
#ifndef GW_WRAPPER_MPI_POLLING_H
#define GW_WRAPPER_MPI_POLLING_H

#include "wrapper/mpi/operations.h"
#include "wrapper/mpi/retries.h"

/* One thread's loop. Start it as {0}. */
typedef struct gw_mpi_loop {
    /* For its thread alone. */
    bool engaged; /* the last call was a poll that found nothing */
    bool refresh; /* the next poll is to say what it waits for */
    bool may_nap; /* the last gap was as long as a nap, so the next is to be looked into */
    int64_t since, resumed;
    int64_t streak;      /* tiny gaps in a row */
    int64_t interrupted; /* time in the gaps that were taken for interrupts */
    gw_mpi_usage usage;  /* as last sampled; its time is 0 before that */
    gw_mpi_retries retries;

    /* Also for whoever flushes. */
    gw_lock lock;
    int64_t name, calls; /* not yet recorded */
    gw_mpi_interval interval;
    LIST_ENTRY(gw_mpi_loop) in_process;
} gw_mpi_loop;

GW_INLINE void gw_mpi_record_call(int64_t name, const gw_mpi_interval *interval, int64_t calls)
{
    if (!interval->recorded)
        return;
    gw_packed_call call = {GW_PACKED_CALL,
                           gw_pack_number(name),
                           (int32_t)interval->thread,
                           gw_pack_number(interval->path),
                           interval->start,
                           interval->end};
    void *room = calls == 1 ? GW_RECORD_BEGIN_PACKED(GW_MPI_CALLS, gw_packed_call)
                            : gw_record_begin(GW_MPI_CALLS);
    if (!room)
        return;
    if (calls == 1) {
        *(gw_packed_call *)room = call;
    } else {
        gw_unpack_call(&call, room);
        ((gw_mpi_call_row *)room)->calls = calls;
    }
    gw_record_commit();
}

/* Whether it is engaged in polls of that name, and has made several. */
bool gw_mpi_loop_spins_in(const gw_mpi_loop *loop, int64_t name);

void gw_mpi_loop_register(gw_mpi_loop *loop);
void gw_mpi_loop_unregister(gw_mpi_loop *loop);

/* At the start of any call while it is engaged or has retries: ends what this call does not
 * continue. */
void gw_mpi_loop_resume(gw_mpi_loop *loop, bool poll, int64_t now);

/* Adds a poll. If it found something, the loop is recorded and `interval` becomes its row's. */
void gw_mpi_loop_add(gw_mpi_loop *loop, int64_t name, uintptr_t caller, gw_mpi_interval *interval,
                     bool found);

/* Records the loops that their threads have left; with `last`, also the others so far. */
void gw_mpi_loops_flush(bool last);

#endif
