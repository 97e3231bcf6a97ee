/* The life of a collective or a message, from the call that posts it to the one that completes it.
 * Everything here runs under gw_mpi_lock. */
#ifndef GW_WRAPPER_MPI_OPERATIONS_H
#define GW_WRAPPER_MPI_OPERATIONS_H

#include "wrapper/mpi/plan.h"

typedef struct gw_mpi_operation {
    gw_mpi_plan plan; /* completed as the ordinal and the message become known */
    int64_t posted;
    gw_mpi_interval carrier; /* its times are GW_NULL until it completes */
    gw_mpi_interval probe;   /* the one that found its message; all 0 if none did */
    bool queued, spoiled;    /* see matching.h */
    bool finished;           /* no call will refer to it again */
    bool lasting;            /* it has outlived the call that posted it */
    bool announced, written;
    TAILQ_ENTRY(gw_mpi_operation) in_queue, in_lasting;
} gw_mpi_operation;

/* Numbers the operation, as far as it can be yet. NULL when memory runs out. */
gw_mpi_operation *gw_mpi_operation_post(const gw_mpi_plan *plan, int64_t start);

/* For one that goes on after its call, so that the trace can tell of it if it never completes. */
void gw_mpi_operation_keep(gw_mpi_operation *operation, const gw_mpi_interval *posting);

/* Takes a receive's source, tag and size from its status. */
void gw_mpi_operation_resolve(gw_mpi_operation *operation, const void *status);

/* Each of these ends the caller's use of the operation. `carrier` is NULL if the program let go of
 * it unfinished. One that is withdrawn, having failed or been cancelled, gives its ordinal back. */
void gw_mpi_operation_finish(gw_mpi_operation *operation, const gw_mpi_interval *carrier);
void gw_mpi_operation_withdraw(gw_mpi_operation *operation);

/* Gives back the ordinal of a plan that was posted, and did not take place. */
void gw_mpi_return_ordinal(const gw_mpi_plan *gone);

/* Records, once and with no end, the operations that have been under way for a second; with `last`,
 * all of them. */
void gw_mpi_operations_flush(bool last);

#endif
