/* Measures one launch, and records its metrics, its kernel, and the time that was disturbed. */
#ifndef GW_WRAPPER_METRICS_REPLAY_H
#define GW_WRAPPER_METRICS_REPLAY_H

#include "wrapper/cuda/libcupti.h"
#include "wrapper/metrics/choice.h"

/* On entering the launch call. If it is false, the user has been told why, and the launch is an
 * ordinary one. */
bool gw_replay_begin(const gw_choice *choice, const CUpti_CallbackData *call, CUfunction function,
                     const CUlaunchConfig *shape);

/* On leaving it, on the same thread. */
void gw_replay_end(bool launched);

#endif
