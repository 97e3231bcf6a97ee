/* --hang-timeout: says once where the process is stuck. For the writer's thread. */
#ifndef GW_WRAPPER_CORE_HANG_H
#define GW_WRAPPER_CORE_HANG_H

#include "wrapper/core/identity.h"

void gw_hang_start(void);

/* Sees the open calls of each heartbeat, and the communicators, for their names. */
void gw_hang_see(gw_kind kind, const void *row);

/* After each heartbeat. True when the process has just been found to stand still altogether: the
 * parts should then give up what unfinished work holds back. */
bool gw_hang_check(const gw_identity *identity, int64_t now);

#endif
