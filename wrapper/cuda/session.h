/* The life of CUDA recording in a process: it starts when the driver calls InitializeInjection(),
 * follows the window, and ends with the process or when another client takes CUPTI over. */
#ifndef GW_WRAPPER_CUDA_SESSION_H
#define GW_WRAPPER_CUDA_SESSION_H

#include "wrapper/core/recorder.h"

/* Whether `--trace` has any of these GW_TRACE_ bits. */
static inline bool gw_cuda_traces(unsigned parts)
{
    return (gw_recorder_settings()->trace & parts) != 0;
}

/* Whether gpuwrap is CUPTI's subscriber. */
bool gw_cuda_is_attached(void);

/* Leaves the work that is launched meanwhile without activity records. */
void gw_cuda_suspend(bool suspended);

/* The program is about to use CUPTI itself, so gpuwrap will not attach later. */
void gw_cuda_stay_away(void);

/* Writes what has finished, and leaves CUPTI's activity records to the program from now on. */
void gw_cuda_hand_over(void);

#endif
