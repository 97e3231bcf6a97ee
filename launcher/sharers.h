/* Which of a host's ranks inherited the same GPUs. A scheduler may give all its tasks one list, or
 * each its own, or one to those of each socket, and a rank cannot tell that from its own list. */
#ifndef GW_LAUNCHER_SHARERS_H
#define GW_LAUNCHER_SHARERS_H

#include "job/job.h"
#include "launcher/inventory.h"

/* The job, with a local rank and size that count only those ranks. A rank that has some of the
 * host's GPUs may wait up to two seconds for the others to start. */
gw_job gw_sharers_of(const gw_inventory *inventory, const gw_job *job);

#endif
