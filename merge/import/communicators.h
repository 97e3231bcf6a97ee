/* Between the passes: settles, for the communicators that traces know by number, who their members
 * are and which operations can be matched. Pure: no files. */
#ifndef GW_MERGE_IMPORT_COMMUNICATORS_H
#define GW_MERGE_IMPORT_COMMUNICATORS_H

#include "format/schema.h"
#include "merge/import/job.h"

/* The ordinals of MPI_Sendrecv's messages count such calls on the communicator, from here. */
#define GW_FIRST_EXCHANGE (INT64_C(1) << 40)

/* Equal for the sends and the receives that one count matches. The row has its member and peer. */
uint64_t gw_channel_of(const gw_operation_row *message);

/* Completes the memberships of the job's captures. */
void gw_communicators_settle(gw_import_job *job);

/* Completes the key of an MPI operation, whose ordinal counts within its capture; or takes the
 * ordinal away. Returns whether it is an MPI_Sendrecv's send, and `receive` is its other half. */
bool gw_communicators_give_key(const gw_import_job *job, const gw_import_window *window,
                               gw_operation_row *row, gw_operation_row *receive);

#endif
