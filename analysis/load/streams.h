/* What each stream of a rank has been given and told to wait for, as its host goes on issuing. */
#ifndef GW_ANALYSIS_LOAD_STREAMS_H
#define GW_ANALYSIS_LOAD_STREAMS_H

#include "analysis/load/graphs.h"
#include "analysis/load/reading.h"

/* Work that has been issued: the latest event of each lane in it, and when all of it ends. */
typedef struct {
    gw_event_refs events;
    int64_t end;
} gw_frontier;

typedef struct {
    int32_t last;          /* its latest event, or 0 */
    bool last_is_awaited;  /* so a task must end there */
    gw_frontier waits;     /* what its next event will wait for; `end` covers its own events too */
    gw_frontier followed;  /* what its earlier events have waited for */
    int32_t legacy;        /* of a blocking stream: its context's default stream; else GW_NONE */
    bool is_news;          /* the legacy stream has not waited for its latest changes */
    uint64_t changes;      /* how often it was given something */
    uint64_t legacy_known; /* the legacy stream's, when it last waited for that */
    gw_numbers news;       /* of a legacy stream: the blocking ones with `is_news` */
    size_t launch;         /* the latest graph launch that it ran a node of */
} gw_stream_state;

/* By lane. Start with {0}. */
typedef GW_VEC(gw_stream_state) gw_streams;

/* Makes room for the lanes so far, and notes which streams are blocking ones. */
gw_status gw_streams_read(gw_streams *streams, gw_reading *reading);
void gw_streams_free(gw_streams *streams);

/* It makes room for the lane, so pointers to others become invalid. */
gw_stream_state *gw_stream_at(gw_streams *streams, int32_t lane);

/* Before anything is done in a stream: the implicit waits with the legacy default stream. */
void gw_stream_use(gw_streams *streams, int32_t lane);

/* Adds an event to a frontier, and tells whether that lacked it; or all that a stream was given. */
bool gw_frontier_add(gw_frontier *frontier, gw_event_ref event);
void gw_frontier_add_stream(gw_frontier *frontier, gw_streams *streams, int32_t lane);

/* Sees to it that a task ends with the event, if no later one has come on its lane. */
void gw_streams_await(gw_streams *streams, gw_event_ref event);

#endif
