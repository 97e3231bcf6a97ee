/* What a call asks of MPI, and the row of /operations that comes of it. */
#ifndef GW_WRAPPER_MPI_PLAN_H
#define GW_WRAPPER_MPI_PLAN_H

#include "wrapper/mpi/communicators.h"

/* A row of /mpi_calls. */
typedef struct {
    int64_t start, end, thread, path;
    bool recorded; /* a window was open */
} gw_mpi_interval;

/* A receive's `peer` and `tag` are GW_NULL where any will do. */
typedef struct {
    gw_mpi_comm *comm;
    int64_t kind, peer, tag, bytes, datatype;
    int64_t ordinal, round; /* GW_NULL until it is posted, except in a persistent collective */
} gw_mpi_plan;

static inline bool gw_mpi_plan_is_specific(const gw_mpi_plan *message)
{
    return message->peer != GW_NULL && message->tag != GW_NULL;
}

/* Whether a receive could take a message of that source and tag. */
static inline bool gw_mpi_plan_accepts(const gw_mpi_plan *receive, int64_t peer, int64_t tag)
{
    return gw_known_or(receive->peer, peer) == peer && gw_known_or(receive->tag, tag) == tag;
}

/* The member that sent the message of a status. */
static inline int64_t gw_mpi_plan_sender(const gw_mpi_plan *receive, const void *status)
{
    return (int64_t)receive->comm->place.first_peer + gw_mpi_envelope_of(status)->source;
}

/* Takes a receive's size from a status. False if the status cannot be that of its message. */
GW_INLINE bool gw_mpi_plan_read_status(gw_mpi_plan *plan, const void *status)
{
    const gw_mpi_envelope *envelope = gw_mpi_envelope_of(status);
    if (plan->kind != GW_OP_RECV || envelope->source < 0 ||
        envelope->source >= plan->comm->place.peers || envelope->tag < 0 ||
        !gw_mpi_plan_accepts(plan, gw_mpi_plan_sender(plan, status), envelope->tag))
        return false;
    plan->bytes = gw_mpi_received_bytes(status);
    return true;
}

/* Fills the key columns of a row. */
GW_INLINE void gw_mpi_plan_describe(const gw_mpi_plan *plan, gw_operation_row *row)
{
    row->library = GW_LIBRARY_MPI;
    row->kind = plan->kind;
    row->communicator = plan->comm->place.identity;
    row->member = plan->comm->place.member;
    row->peer = plan->peer;
    row->tag = plan->tag;
    row->ordinal = plan->ordinal;
    row->round = plan->round;
    row->bytes = plan->bytes;
    row->datatype = plan->datatype;
}

/* `carrier` is the call that completed it, or has null times. Under gw_mpi_lock. */
GW_INLINE void gw_mpi_plan_record(const gw_mpi_plan *plan, int64_t posted, int64_t path,
                                  const gw_mpi_interval *carrier)
{
    gw_operation_row *row = carrier->recorded ? gw_record_begin(GW_OPERATIONS) : NULL;
    if (!row)
        return;
    gw_mpi_plan_describe(plan, row);
    row->posted = row->start = posted;
    row->path = path;
    row->interval_start = carrier->start;
    row->end = carrier->end;
    row->thread = carrier->thread;
    bool doubtful = plan->kind == GW_OP_RECV && plan->comm->doubtful;
    row->basis = doubtful ? GW_MATCH_ASSUMED : GW_MATCH_COUNTED;
    gw_record_commit();
}

#endif
