/* Gives messages their ordinals, in the order in which MPI matches them. Under gw_mpi_lock.
 *
 * Of two receives that get messages with one source and tag, the one posted first gets the earlier
 * message. So a receive cannot be numbered while an earlier one, for any source or any tag, might
 * turn out to have taken such a message. Until then it waits in its communicator's queue. */
#ifndef GW_WRAPPER_MPI_MATCHING_H
#define GW_WRAPPER_MPI_MATCHING_H

#include "wrapper/mpi/operations.h"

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

static inline bool gw_mpi_plan_is_specific(const gw_mpi_plan *message)
{
    return message->peer != GW_NULL && message->tag != GW_NULL;
}

/* Whether a receive could take a message of that source and tag. */
static inline bool gw_mpi_plan_accepts(const gw_mpi_plan *receive, int64_t peer, int64_t tag)
{
    return gw_known_or(receive->peer, peer) == peer && gw_known_or(receive->tag, tag) == tag;
}

#endif
