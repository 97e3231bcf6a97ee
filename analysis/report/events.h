/* All that one rank did, on the host and on its GPUs, as one stream in order of start: what the
 * timelines draw. It holds their operations in memory, and nothing else.
 * The calls that never returned come last, and end at the rank's last heartbeat. */
#ifndef GW_ANALYSIS_REPORT_EVENTS_H
#define GW_ANALYSIS_REPORT_EVENTS_H

#include "analysis/load/input.h"

/* One rank's part in an operation. */
typedef struct {
    int64_t library, interval, start, end; /* of the kernel or MPI call that carries it */
    int64_t kind, communicator, match;
    int64_t size; /* as nccl-tests counts it */
    bool root;
} gw_carried;

typedef struct {
    gw_kind kind;       /* ranges, MPI, CUDA or open calls, kernels or copies */
    const int64_t *row; /* of that kind; NULL for an open call */
    int64_t start, end, issued, name, process, correlation;
    int64_t track; /* its thread or stream */
    bool on_gpu;
    const gw_carried *operations;
    size_t operation_count;
} gw_event;

enum {
    GW_EVENT_SOURCES = 5
};

typedef GW_VEC(gw_carried) gw_carried_list;

typedef struct {
    const gw_input *input;
    size_t rank;
    gw_cursor *cursors[GW_EVENT_SOURCES];
    gw_event heads[GW_EVENT_SOURCES];
    int given; /* the source of the last event, which is yet to move on; or GW_NONE */
    gw_carried_list operations;
    GW_VEC(gw_event) unfinished;
    gw_status status;
} gw_events;

/* Gives the events that overlap the selected time and were issued in the selected ranges. Of those
 * that began before it, one may be missed if `earlier_rows` of its kind began in between. */
void gw_events_open(gw_events *events, const gw_input *input, size_t rank, int64_t earlier_rows);

/* The next event, valid until the next call; NULL at the end or after a failure. */
const gw_event *gw_events_next(gw_events *events);
gw_status gw_events_close(gw_events *events);

/* Its number in the process; GW_NULL on the host. */
int64_t gw_event_device(const gw_event *event);

/* Equal for the events of one stream, for the calls of one thread, and for its ranges. */
uint64_t gw_event_track_key(const gw_event *event);

/* A name for those, as in "GPU 0 stream 7": by `gpu`, or if that is GW_NULL by the device. To be
 * freed. */
char *gw_event_track_name(const gw_event *event, int64_t gpu);

/* Appends the operations that a rank's events carry. */
gw_status gw_events_read_operations(const gw_input *input, size_t rank, gw_carried_list *list);

#endif
