/* Gives messages their ordinals, in the order in which MPI matches them. Under gw_mpi_lock.
 *
 * Of two receives that get messages with one source and tag, the one posted first gets the earlier
 * message. So a receive cannot be numbered while an earlier one, for any source or any tag, might
 * turn out to have taken such a message. Until then it waits in its communicator's queue. */
#ifndef GW_WRAPPER_MPI_MATCHING_H
#define GW_WRAPPER_MPI_MATCHING_H

#include "wrapper/mpi/plan.h"

typedef struct gw_mpi_operation {
    gw_mpi_plan plan; /* completed as the ordinal and the message become known */
    int64_t posted, path;
    int64_t ready;           /* when the latest partition of a send was; or GW_NULL */
    gw_mpi_interval carrier; /* its times are GW_NULL until it completes */
    gw_mpi_interval probe;   /* an earlier call that may have done the waiting; or all 0 */
    bool queued, spoiled;    /* in its communicator's queue */
    bool finished;           /* no call will refer to it again */
    bool lasting;            /* it has outlived the call that posted it */
    bool announced, written;
    TAILQ_ENTRY(gw_mpi_operation) in_queue, in_lasting;
} gw_mpi_operation;

/* Called for each receive as it leaves the queue with its ordinal. It may free the receive. */
typedef void gw_mpi_numbered(gw_mpi_operation *receive);

/* Numbers a new message, or queues it. */
void gw_mpi_matching_post(gw_mpi_operation *message, gw_mpi_numbered *numbered);

/* Tells a queued receive's source and tag. */
void gw_mpi_matching_resolve(gw_mpi_operation *receive, int64_t peer, int64_t tag,
                             gw_mpi_numbered *numbered);

/* Takes a receive out of the queue without an ordinal. */
void gw_mpi_matching_remove(gw_mpi_operation *receive, gw_mpi_numbered *numbered);

/* The next ordinal of such a message, which then changes by `step`. GW_NULL if it is not known. */
int64_t gw_mpi_matching_count(const gw_mpi_plan *message, int step);

/* Warns, once, of a message that is left without an ordinal. */
void gw_mpi_matching_warn(void);

static inline uint32_t gw_mpi_matching_channel(const gw_mpi_plan *message)
{
    return (uint32_t)gw_mpi_plan_is_partitioned(message) << 31 | (uint32_t)message->peer << 1 |
           gw_operation_receives(message->kind);
}

/* Gives the next ordinal to a send, or to a specific receive that no queued one holds up. */
static inline void gw_mpi_matching_number(gw_mpi_plan *message)
{
    message->ordinal = gw_tag_counts_next(&message->comm->messages,
                                          gw_mpi_matching_channel(message), (int32_t)message->tag);
    if (message->ordinal == GW_NULL)
        gw_mpi_matching_warn();
}

#endif
