/* What a call asks of MPI, and the row of /operations that comes of it. */
#ifndef GW_WRAPPER_MPI_PLAN_H
#define GW_WRAPPER_MPI_PLAN_H

#include "format/operation.h"
#include "wrapper/mpi/communicators.h"

/* A row of /mpi_calls. */
typedef struct {
    /* Side by side, the two stamps would be copied as one, which stalls on the store of the second.
     */
    int64_t start, thread, end, path;
    int64_t retried; /* for how long before its start polls had failed; see retries.h */
    bool recorded;   /* a window was open */
} gw_mpi_interval;

static inline int64_t gw_mpi_time_spent(const gw_mpi_interval *interval)
{
    return interval->end - interval->start + interval->retried;
}

/* A receive's `peer` and `tag` are GW_NULL where any will do. */
typedef struct {
    gw_mpi_comm *comm;
    int64_t kind, peer, tag, bytes, datatype;
    /* GW_NULL until it is posted. But what belongs to a persistent collective, a partitioned
     * message, a window or a file has the ordinal of the call that made that, and counts rounds. */
    int64_t ordinal, round;
    int64_t file;
} gw_mpi_plan;

/* Whether it is a message that is numbered by matching.h. */
static inline bool gw_mpi_plan_is_plain_message(const gw_mpi_plan *plan)
{
    return plan->kind == GW_OP_SEND || plan->kind == GW_OP_RECV;
}

static inline bool gw_mpi_plan_is_partitioned(const gw_mpi_plan *plan)
{
    return plan->kind == GW_OP_PSEND || plan->kind == GW_OP_PRECV;
}

/* Gives any other plan its ordinal, if it lacks one. Under gw_mpi_lock. */
static inline void gw_mpi_plan_number(gw_mpi_plan *plan)
{
    if (plan->ordinal == GW_NULL && !gw_operation_is_independent(plan->kind))
        plan->ordinal = plan->comm->collectives++;
}

/* Lets --collectives count a plan that has its ordinal, or is about to get this one. */
static inline void gw_mpi_plan_tell_window(const gw_mpi_plan *plan, int64_t ordinal)
{
    if (!gw_operation_is_message(plan->kind) && !gw_operation_is_independent(plan->kind))
        gw_window_on_collective(plan->comm->place.size,
                                gw_known_or(plan->ordinal, ordinal) + gw_known_or(plan->round, 0));
}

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

/* Takes a receive's size from a status, or that of a read, which may meet the end of its file.
 * False unless the status can be that of a receive's message. */
GW_INLINE bool gw_mpi_plan_read_status(gw_mpi_plan *plan, const void *status)
{
    if (plan->kind == GW_OP_FILE_READ || plan->kind == GW_OP_FILE_READ_ALL)
        plan->bytes = gw_min(plan->bytes, gw_known_or(gw_mpi_received_bytes(status), plan->bytes));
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

GW_INLINE void gw_mpi_plan_pack(const gw_mpi_plan *plan, int64_t posted, int64_t path,
                                const gw_mpi_interval *carrier, gw_packed_operation *packed)
{
    bool doubtful = plan->kind == GW_OP_RECV && plan->comm->doubtful;
    *packed = (gw_packed_operation){
        .form = GW_PACKED_OPERATION,
        .kind = (int16_t)plan->kind,
        .basis = doubtful ? GW_MATCH_ASSUMED : GW_MATCH_COUNTED,
        .member = plan->comm->place.member,
        .peer = gw_pack_number(plan->peer),
        .tag = gw_pack_number(plan->tag),
        .datatype = gw_pack_number(plan->datatype),
        .thread = (int32_t)carrier->thread,
        .path = gw_pack_number(path),
        .communicator = plan->comm->place.identity,
        .ordinal = plan->ordinal,
        .bytes = plan->bytes,
        .posted = posted,
        .interval_start = carrier->start,
        .end = carrier->end,
    };
}

/* For gw_mpi_plan_record() alone. */
void gw_mpi_plan_record_in_full(const gw_mpi_plan *plan, int64_t posted, int64_t arrived,
                                int64_t path, const gw_mpi_interval *carrier);

/* `carrier` is the call that completed it, or has null times. Under gw_mpi_lock. */
GW_INLINE void gw_mpi_plan_record(const gw_mpi_plan *plan, int64_t posted, int64_t arrived,
                                  int64_t path, const gw_mpi_interval *carrier)
{
    if (!carrier->recorded)
        return;
    if (arrived != posted || plan->round != GW_NULL || plan->file != GW_NULL || carrier->retried) {
        gw_mpi_plan_record_in_full(plan, posted, arrived, path, carrier);
        return;
    }
    gw_packed_operation *packed = GW_RECORD_BEGIN_PACKED(GW_OPERATIONS, gw_packed_operation);
    if (!packed)
        return;
    gw_mpi_plan_pack(plan, posted, path, carrier, packed);
    gw_record_commit();
}

#endif
