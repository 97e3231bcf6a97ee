/* One replay of a graph that was traced node by node, as the model for those that were only timed
 * as a whole. */
#ifndef GW_WRAPPER_CUDA_GRAPH_TIMELINE_H
#define GW_WRAPPER_CUDA_GRAPH_TIMELINE_H

#include "wrapper/cuda/gpu_rows.h"

/* What the GPU does at a time within a replay. */
typedef enum {
    GW_GRAPH_IDLE,
    GW_GRAPH_IN_NCCL, /* and in nothing else */
    GW_GRAPH_AT_WORK,
    GW_GRAPH_STATES
} gw_graph_state;

/* A time within a replay, as how long each state had lasted by then. */
typedef struct {
    int64_t in[GW_GRAPH_STATES];
} gw_graph_moment;

typedef struct {
    gw_gpu_row row;
    gw_graph_moment start, end;
} gw_timed_node;

/* Start one as {0}. */
typedef struct {
    gw_timed_node *nodes;
    size_t count, capacity;
    int64_t kernels;
    int64_t start, end;
    uint64_t signature;    /* equal for replays that ran the same nodes */
    gw_graph_moment total; /* once it has been laid out */
} gw_graph_timeline;

/* These two are false without memory. */
bool gw_graph_timeline_add(gw_graph_timeline *timeline, const gw_gpu_row *row);
bool gw_graph_timeline_lay_out(gw_graph_timeline *timeline);

/* Writes a row for each node, with times that are fitted to a replay's own start and end. */
void gw_graph_timeline_write(const gw_graph_timeline *timeline, int64_t start, int64_t end,
                             int64_t stream, int64_t correlation);

/* Keeps its memory. */
void gw_graph_timeline_clear(gw_graph_timeline *timeline);

#endif
