/* Collectives on the copy engines. From version 6, NCCL brackets their CUDA calls with an event.
 * The copies in it take the place of a kernel in the batch; see cuda/copy_runs.h. */
#ifndef GW_WRAPPER_NCCL_COPY_ENGINE_H
#define GW_WRAPPER_NCCL_COPY_ENGINE_H

#include "wrapper/nccl/batch.h"

/* Call these two with the lock held. The first says whether the event's stop is of interest. */
bool gw_copy_engine_started(const gw_nccl_event *event);
void gw_copy_engine_stopped(void);

/* A member of a gw_launch_observer. It takes the lock itself. */
void gw_copy_engine_launched(const gw_launch *copy);

#endif
