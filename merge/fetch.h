/* Brings the leader a file that only another member can see. */
#ifndef GW_MERGE_FETCH_H
#define GW_MERGE_FETCH_H

#include "base/error.h"

/* Called by all. The leader gets, in `copy`, a name to free in the folder `scratch`, which is made
 * if it is needed; the others get NULL. Only the leader and `holder` learn of a failure, and the
 * caller must gw_team_agree() on it. */
gw_status gw_team_fetch(int holder, const char *path, const char *scratch, char **copy);

#endif
