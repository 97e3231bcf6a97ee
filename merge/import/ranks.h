/* Gives each capture window its rank: from the trace, else from its name, else from the order. */
#ifndef GW_MERGE_IMPORT_RANKS_H
#define GW_MERGE_IMPORT_RANKS_H

#include "merge/import/job.h"

/* The number in "rank3", "rank-3" or "worker_3", or GW_NULL. */
int64_t gw_ranks_labelled(const char *text);

/* The rank that the capture or its file's name states, or GW_NULL. */
int64_t gw_ranks_claimed(const gw_capture *capture);

/* The windows are in the order of the files, and have their times. */
void gw_ranks_settle(gw_import_job *job);

#endif
