/* The life of a collective or a message, from the call that posts it to the one that completes it.
 * Everything here runs under gw_mpi_lock. */
#ifndef GW_WRAPPER_MPI_OPERATIONS_H
#define GW_WRAPPER_MPI_OPERATIONS_H

#include "wrapper/mpi/matching.h"

/* Numbers the operation, as far as it can be yet. NULL when memory runs out. */
gw_mpi_operation *gw_mpi_operation_post(const gw_mpi_plan *plan, const gw_mpi_interval *posting);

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
