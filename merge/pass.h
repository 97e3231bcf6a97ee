/* Runs a pass over the ranks on all the team's cores, and brings its results to the leader in the
 * order of the ranks. */
#ifndef GW_MERGE_PASS_H
#define GW_MERGE_PASS_H

#include "merge/outbox.h"
#include "merge/state.h"

typedef struct {
    /* Runs on the member that reads these ranks, beside other work unless its one rank is `alone`.
     * It may change only its own ranks. */
    void (*work)(void *context, gw_rank_span ranks, gw_outbox *out, bool alone);
    /* Unpacks one item. Runs on the leader, on one thread at a time, and not after a failure. */
    gw_status (*take)(void *context, gw_parcel *parcel);
} gw_merge_pass;

/* Called by the whole team. Only the leader can fail. */
gw_status gw_merge_run_pass(gw_merge *merge, const gw_merge_pass *pass, void *context);

#endif
