/* Runs a pass over ranks on all cores, within a budget of memory. */
#ifndef GW_MERGE_PASS_H
#define GW_MERGE_PASS_H

#include "merge/state.h"

/* The two steps for each rank. */
typedef struct {
    /* Bytes that the rank holds between its steps, unless it is alone. */
    int64_t (*weigh)(const gw_merge_rank *rank);
    /* Runs beside other ranks', and may change only its own rank. One that is `alone` has no such
     * company and its turn has come, so it may deliver as it goes. Returns what `deliver` gets. */
    void *(*prepare)(void *context, gw_merge_rank *rank, bool alone);
    /* Runs rank by rank, and frees what was prepared, also after a failure. */
    gw_status (*deliver)(void *context, void *prepared);
} gw_merge_pass;

/* Prepares as many ranks at once as fit the budget. */
gw_status gw_merge_each_rank(gw_rank_span ranks, const gw_merge_pass *pass, void *context);

#endif
