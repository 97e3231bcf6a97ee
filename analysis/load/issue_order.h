/* Turns events that come in order of start into the order in which the host issued them, in bounded
 * memory. That works because CUDA's queues hold only about a thousand launches. */
#ifndef GW_ANALYSIS_LOAD_ISSUE_ORDER_H
#define GW_ANALYSIS_LOAD_ISSUE_ORDER_H

#include "analysis/model/model.h"

/* Where an event or a call stands among the recorded dependencies. */
typedef struct {
    int32_t number;   /* in order of issue, from 1; or 0 */
    bool begins_task; /* an edge ends at it, or begins at the event before it on its lane */
    bool is_recorded; /* what it waits for is known */
} gw_link;

/* A kernel, copy or MPI call. */
typedef struct {
    int64_t issued, start, end;
    int64_t sequence; /* in order of start, which decides between equal times of issue */
    int64_t launch;   /* as it was stamped, which `issued` need not be */
    int64_t graph_node;
    uint32_t correlation;
    gw_link link;
    int32_t name;
    int32_t lane;     /* GW_NONE for the main thread */
    int32_t interval; /* or GW_NONE */
    uint8_t doing;
    bool launched, selected;
    bool is_estimated, is_elsewhere; /* as in gw_activity */
} gw_event_in_flight;

/* Start one as {0}, and take every event out before it is freed. */
typedef struct {
    gw_event_in_flight *ring; /* those that came in order */
    size_t first, count;
    GW_VEC(gw_event_in_flight) heap; /* the others */
    int64_t added;
} gw_issue_order;

/* Take one out whenever this returns true. */
bool gw_issue_order_add(gw_issue_order *order, gw_event_in_flight event);

/* False if there is none left. */
bool gw_issue_order_take(gw_issue_order *order, gw_event_in_flight *event);
void gw_issue_order_free(gw_issue_order *order);

#endif
