/* The graph as a replay reads it: only what it needs, in the order in which it needs it. A run is
 * replayed about twenty times, and the graph itself lies rank by rank, so that walking it in order
 * of time would miss the cache at every node. Private to schedule.c and replay.c. */
#ifndef GW_ANALYSIS_GRAPH_SCHEDULE_H
#define GW_ANALYSIS_GRAPH_SCHEDULE_H

#include "analysis/graph/graph.h"

/* A node. Intervals are known by "slots", which are numbered in the order of their first use. */
typedef struct {
    int64_t own; /* the time itself, for a lane's first node */
    int64_t cut;
    int32_t item; /* the match of a POST, or GW_NONE; else the interval's slot */
    unsigned rank : 28;
    unsigned type : 4;
} gw_move;

typedef struct {
    int64_t lag; /* after the end of `previous` */
    int64_t start, posted, host_work, host_cut;
    int32_t previous;      /* a slot, or GW_NONE */
    unsigned matches : 28; /* at which it arrives */
    bool is_nccl : 1, steady : 1;
} gw_start;

typedef struct {
    int64_t transfer;
    double counted; /* share of its wait */
    int32_t interval;
    int32_t closed_step;   /* or GW_NONE */
    unsigned matches : 28; /* that it waits for */
    bool steady : 1, is_matched_traffic : 1;
} gw_end;

/* Each move that starts or ends an interval takes the next of `starts` or `ends`, and each of
 * those takes its number of `matches`. */
struct gw_schedule {
    GW_VEC(gw_move) moves;
    GW_VEC(gw_start) starts;
    GW_VEC(gw_end) ends;
    GW_VEC(int32_t) matches;
    int32_t slot_count;
};

static inline bool gw_move_starts(const gw_move *move)
{
    return move->type == GW_NODE_ENTER || move->type == GW_NODE_START;
}

static inline bool gw_move_ends(const gw_move *move)
{
    return move->type == GW_NODE_JOIN || move->type == GW_NODE_END;
}

#endif
