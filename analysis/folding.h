/* Groups things that many ranks have in common, so that each is said once with its ranks. */
#ifndef GW_ANALYSIS_FOLDING_H
#define GW_ANALYSIS_FOLDING_H

#include "analysis/statistics.h"

typedef struct {
    int64_t key, detail;
    gw_numbers ranks;
    int64_t sum; /* for the caller's use; it starts at 0 */
} gw_group;

/* Start one as {0}. Groups stay in the order in which they first came up. */
typedef struct {
    GW_VEC(gw_group) groups;
    gw_map index;
} gw_folding;

/* Adds a rank, unless it is GW_NULL, to the group with this key and detail. Ranks come in order. */
gw_group *gw_folding_add(gw_folding *folding, int64_t key, int64_t detail, int64_t rank);
void gw_folding_free(gw_folding *folding);

#endif
