/* On which of its streams a rank's kernels take longer than a peer's. Kernels on a side stream are
 * often hidden, so a cut that were spread over all would gain too little. */
#ifndef GW_ANALYSIS_BASELINE_STREAMS_H
#define GW_ANALYSIS_BASELINE_STREAMS_H

#include "analysis/model/model.h"

enum {
    GW_COMPARED_STREAMS = 8 /* any further ones count as the last */
};

typedef struct {
    int32_t first, after;
} gw_task_range;

/* The selected kernel time of some tasks. Ranks of one program number their streams alike. */
typedef struct {
    size_t count;
    int64_t numbers[GW_COMPARED_STREAMS], times[GW_COMPARED_STREAMS];
    double shares[GW_COMPARED_STREAMS]; /* of each one's time, to be cut */
} gw_stream_times;

gw_stream_times gw_time_streams(const gw_model *model, gw_task_range range);

/* Sets the shares so that they add up to the cut, which is negative for work that is added, in
 * proportion to how each stream differs from the peer's in that direction. False if none does. */
bool gw_share_cut(gw_stream_times *own, const gw_stream_times *peer, double cut);

/* The share for one of the tasks that were timed. */
double gw_share_of_task(const gw_stream_times *own, const gw_model *model, const gw_task *task);

#endif
