/* Inside the stand-in for NCCL. Its ranks are processes of one machine that meet in a file.
 *
 *   STAND_IN_NCCL     the release to imitate, from 22 for 2.22 to 32; 28 by default
 *   STAND_IN_NETWORK  1: plans need the network, and so a host function while graphs are in use
 *   STAND_IN_CONNECTS 1: the first group on a communicator waits on the host for all its ranks
 *   STAND_IN_BARE     collectives of this many elements run in a symmetric kernel, which before 32
 *                     has no event of its own; or with STAND_IN_COPY_ENGINE=1 on the copy engines
 *   STAND_IN_EARLY    microseconds by which a symmetric kernel begins before the work ahead of it
 * ends STAND_IN_NO_CALLS 1: there are no events of calls, as under NCCL_ENQUEUE_REARCH_ENABLE=1
 *
 * nccl_proxy.c has the variables for the network. */
#ifndef STAND_IN_NCCL_PARTS_H
#define STAND_IN_NCCL_PARTS_H

#include <nccl.h>

#include "tests/cuda/stand_in/gpu.h"

enum {
    MOST_RANKS = 8,
    MOST_TASKS = 32, /* of a group */
    MOST_ON_WIRE = 16,
};

typedef struct {
    ncclComm_t comm;
    const char *function;
    size_t count;
    ncclDataType_t datatype;
    int peer; /* or root */
    CUstream stream;
    void *group_handle, *call_handle;
    int64_t number; /* among the collectives, or the messages with this peer, that have begun */
    _Atomic int appended, begun, finished; /* its runs, for the proxy */
    _Atomic int64_t finished_at;
} task;

typedef struct {
    task tasks[MOST_TASKS];
    size_t count;
} task_list;

/* The work of one kernel. */
typedef struct {
    task_list *work;
    char as_in_nccl[200];
    void *handle;
} plan;

/* What the two ends of a connection share. Counts are of all its chunks so far. */
typedef struct {
    int64_t planned_sends, planned_receives;
    _Atomic int64_t posted, sent, received, arrivals[MOST_ON_WIRE];
} wire;

/* One direction of a network card. */
typedef struct {
    _Atomic int64_t rate, free_from;
} card;

typedef struct {
    wire wires[2][MOST_RANKS][MOST_RANKS]; /* of collectives and of messages, by sender */
    card out[MOST_RANKS], in[MOST_RANKS];
} network;

struct ncclComm {
    uint64_t hash;
    int size, rank, device;
    bool nonblocking, has_graphs;
    _Atomic bool aborted;
    void *plugin_context;
    struct meeting *meeting;
    network *network;
};

static inline bool is_message(const task *one)
{
    return strcmp(one->function, "Send") == 0 || strcmp(one->function, "Recv") == 0;
}

static inline long number_in(const char *variable, long otherwise)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : otherwise;
}

/* Ranks under as-host have clocks of their own. */
static inline int64_t clock_ahead(void)
{
    return number_in("SECONDS_AHEAD", 0) * INT64_C(1000000000);
}

static inline int64_t common_now(void)
{
    return gpu_now() - clock_ahead();
}

/* nccl_proxy.c */
void proxy_join(ncclComm_t comm);
bool proxy_carries(const task *one);
void proxy_append(task *one, void *task_handle);

/* nccl_peers.c */
void peers_join(ncclComm_t comm, int generation);
void peers_connect(ncclComm_t comm);
int64_t peers_end_of(void *running_plan, int64_t start, bool first_poll);

/* nccl_events.c: each does nothing where the release, or the mask, has no such event. */
void events_init(ncclComm_t comm);
void events_finalize(ncclComm_t comm);
void *events_start_group(const task *first, int depth);
void *events_call(const task *called);
void *events_start_launch(const task *first);
void *events_start_copies(const task *one);
void *events_start_proxy(const task *one, bool sends, void *task_handle, int peer);
void *events_start_step(const task *one, bool sends, void *proxy_handle, int step);
void events_change_step(void *handle, int state, size_t bytes);
void events_change(void *handle, int state);
void events_stop(void *handle);
void events_of_plan(void *whole_plan);

#endif
