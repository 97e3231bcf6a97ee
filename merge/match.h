/* Pairs the ranks' parts of each operation, by key alone. Pure: no files, no clocks.
 *
 * A collective's key is its communicator, ordinal and round; a message's also has its two ends and
 * its tag. The parts with one key form a group. Memory grows with the groups, not with the parts.
 */
#ifndef GW_MERGE_MATCH_H
#define GW_MERGE_MATCH_H

#include "base/vector.h"
#include "format/schema.h"
#include "team/parcel.h"

typedef struct gw_match_group gw_match_group;

/* Start one as {0}. */
typedef struct {
    GW_VEC(gw_match_group) groups;
    uint32_t *slots; /* a hash table of group numbers, plus one */
    size_t slot_count;
    int64_t disagreements; /* matches whose parts disagree, once it is finished */
} gw_matcher;

/* Returns the part's group, numbered from 0 as they come up; GW_NULL if its key is incomplete. */
int64_t gw_matcher_add(gw_matcher *matcher, const gw_operation_row *part);

/* Ends the adding, and numbers from 0 the groups in which parts have a partner. */
void gw_matcher_finish(gw_matcher *matcher);

/* That number for a part that was added, or GW_NULL. May be called from several threads. */
int64_t gw_matcher_find(const gw_matcher *matcher, const gw_operation_row *part);

/* Whether the group's parts have partners, and agree on kind, size and root. */
bool gw_matcher_agrees(const gw_matcher *matcher, int64_t group);

/* A finished matcher, into an empty one. */
void gw_matcher_carry(gw_matcher *matcher, gw_parcel *parcel);

void gw_matcher_free(gw_matcher *matcher);

#endif
