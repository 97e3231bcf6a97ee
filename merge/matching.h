/* Matches a run's operations in bounded memory, on all the team's cores. The parts are sorted into
 * bins by their keys, so that each operation's parts share a bin; then each bin is matched alone.
 */
#ifndef GW_MERGE_MATCHING_H
#define GW_MERGE_MATCHING_H

#include "merge/operations.h"
#include "merge/state.h"

/* Beyond this the bins would be too large or too many. */
#define GW_MOST_OPERATIONS (INT64_C(1) << 34)

typedef struct gw_matching gw_matching;

gw_matching *gw_matching_start(gw_merge *merge);

/* Sorts one rank's operations into the bins, and counts them in its `rows`. `see` is given each
 * whose communicator differs from the one before. Several ranks may do so at once. */
void gw_matching_add_rank(gw_matching *matching, gw_merge_rank *rank, gw_operations *operations,
                          void (*see)(void *context, const gw_operation_row *row), void *context);

/* Called by the whole team. Frees the matching, and gives each member the `matches` of its ranks,
 * and the leader the clocks' `models` and the `disagreements`. */
void gw_matching_finish(gw_matching *matching);

#endif
