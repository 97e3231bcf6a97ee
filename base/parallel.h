/* Loops that run on all the cores that this process may use. Not for wrapper/. */
#ifndef GW_BASE_PARALLEL_H
#define GW_BASE_PARALLEL_H

#include <stddef.h>

#include "base/error.h"

/* How many threads a loop uses at most; at least 1. */
size_t gw_parallel_cores(void);

/* Calls `work` once for each index below `count`, starting them in order, and returns when all are
 * done. A loop inside another one that runs on several threads stays on its own thread. */
void gw_parallel_for(size_t count, void (*work)(void *context, size_t index), void *context);

/* The same for work that can fail. No more is started after a failure, and the caller gets the
 * status and the gw_error_message() of the lowest index that failed. */
gw_status gw_parallel_try(size_t count, gw_status (*work)(void *context, size_t index),
                          void *context);

#endif
