/* The processes that merge and analyse together, numbered from the leader, which alone writes and
 * speaks. Until it is joined the team is this one process, and nothing is ever sent: a serial merge
 * runs the same code. For the main thread only. */
#ifndef GW_TEAM_TEAM_H
#define GW_TEAM_TEAM_H

#include "team/parcel.h"

enum {
    GW_LEADER = 0,
    GW_NOBODY = -1,
};

/* Makes the processes of the MPI job the team. */
gw_status gw_team_join(void);

/* Called by all, after their last message. The leader goes on as a team of one. */
void gw_team_leave(void);

int gw_team_size(void);
int gw_team_member(void); /* this process */

static inline bool gw_team_leads(void)
{
    return gw_team_member() == GW_LEADER;
}

/* Frees the parcel's bytes. */
void gw_team_send(int to, gw_parcel *parcel);
gw_parcel gw_team_receive(int from);

/* Both at once, so that a ring of members cannot block. `sent` stays the caller's. To leave a half
 * out, give NULL or GW_NOBODY. */
gw_parcel gw_team_swap(int to, const gw_parcel *sent, int from);

/* All members call the functions below, in the same order. `carry` packs or unpacks what `member`
 * has to tell. */
typedef void gw_team_carrier(void *context, gw_parcel *parcel, int member);

/* From one member to another; any others pass by. */
void gw_team_hand(int from, int to, gw_team_carrier *carry, void *context);

/* Up a tree to the leader. A member unpacks the sums of the members that follow it, in their order,
 * and adds each to its own; then it packs its sum, once. */
void gw_team_reduce(gw_team_carrier *carry, void *context);

/* From the leader to all others. */
void gw_team_announce(gw_team_carrier *carry, void *context);

/* From each member to all others, which unpack in the members' order. */
void gw_team_pool(gw_team_carrier *carry, void *context);

/* GW_OK if all say so. Otherwise everyone gets the first failure, and its message. */
gw_status gw_team_agree(gw_status status);

#endif
