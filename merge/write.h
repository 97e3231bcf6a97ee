/* The second pass over the records. */
#ifndef GW_MERGE_WRITE_H
#define GW_MERGE_WRITE_H

#include "merge/state.h"

/* Appends each rank's records: aligned, in order of time, and with their MERGED columns filled.
 * Their notes go to the merge's. Called by the whole team; only the leader has a `run`, and can
 * fail. */
gw_status gw_write_ranks(gw_merge *merge, gw_run *run);

#endif
