/* The threads that are looked at: a few all the time, and every one when the process stands still.
 */
#ifndef GW_WRAPPER_STACKS_WATCH_H
#define GW_WRAPPER_STACKS_WATCH_H

#include <stdbool.h>
#include <stdint.h>

/* Samples the thread from now on, if there is room. */
void gw_watch_add(int64_t id);

/* Takes one look at each thread. Without `is_sampling`, only at those that owe a standstill row.
 * Returns how long it should be, on average, until the next; GW_NULL if none is needed. */
int64_t gw_watch_look(bool is_sampling);

/* Begins a round of /standstills. Threads that compute give their rows in later looks. */
void gw_watch_standstill(void);

/* Records the samples so far. */
void gw_watch_flush(void);

#endif
