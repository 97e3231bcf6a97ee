/* Ranks that print nvprof's tables take turns, so that their lines never mix. The lock is a file in
 * the deepest folder of GPUWRAP_OUTPUT that all ranks share, and is there only while it is held.
 * Not for wrapper/. */
#ifndef GW_JOB_TURN_H
#define GW_JOB_TURN_H

typedef struct {
    char *path;
    int file; /* negative if no lock is held */
} gw_turn;

/* Waits for the turn. Outside a run that prints tables, or where nothing can be locked, it is
 * granted at once. */
gw_turn gw_turn_take(void);

/* If `written` is a pipe, first waits for a while that its reader takes what is in it. */
void gw_turn_end(gw_turn *turn, int written);

#endif
