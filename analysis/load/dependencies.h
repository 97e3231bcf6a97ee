/* Turns a rank's recorded dependencies into edges between its tasks. It follows the host: events
 * and calls are added in order of issue, and each is told where a task must begin.
 *
 * A wait for another GPU of the process leaves the rank. It becomes a message, which that GPU sends
 * at the event's record and the waiting stream receives. */
#ifndef GW_ANALYSIS_LOAD_DEPENDENCIES_H
#define GW_ANALYSIS_LOAD_DEPENDENCIES_H

#include "analysis/load/issue_order.h"
#include "analysis/load/reading.h"

typedef struct gw_dependencies gw_dependencies;

/* Gives NULL if the rank has none. End it also after a failure. */
gw_status gw_dependencies_read(gw_reading *reading, gw_dependencies **dependencies);

/* Once the reading has its tasks: fills its `edges`, and frees this. It takes NULL. */
void gw_dependencies_end(gw_dependencies *dependencies);

/* The time to advance to before an event or a call is added. */
int64_t gw_dependencies_time_of_event(const gw_dependencies *dependencies,
                                      const gw_event_in_flight *event);
int64_t gw_dependencies_time_of_call(const gw_dependencies *dependencies,
                                     const gw_cuda_call_row *call);

/* Takes in what was recorded up to a time. It stops at each message, and returns true. */
bool gw_dependencies_advance(gw_dependencies *dependencies, int64_t time,
                             gw_event_in_flight *message);

/* Sets the event's `link`. */
void gw_dependencies_add_event(gw_dependencies *dependencies, gw_event_in_flight *event);

/* What a call that synchronises waited for. */
typedef struct {
    gw_link link;
    bool is_elsewhere; /* on another GPU of the process */
    int64_t end;       /* of that work, or GW_NULL */
} gw_awaited;

gw_awaited gw_dependencies_add_call(gw_dependencies *dependencies, const gw_cuda_call_row *call);

#endif
