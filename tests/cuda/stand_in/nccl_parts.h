/* Inside the stand-in for NCCL. Its ranks are processes of one machine that meet in a file.
 *
 *   STAND_IN_NCCL     the release to imitate, from 22 for 2.22 to 30; 28 by default
 *   STAND_IN_NETWORK  1: plans need the network, and so a host function while graphs are in use
 *   STAND_IN_CONNECTS 1: the first group on a communicator waits on the host for all its ranks
 *   STAND_IN_BARE     collectives of this many elements get only the event of their call: they run
 *                     in a symmetric kernel, or with STAND_IN_COPY_ENGINE=1 in none */
#ifndef STAND_IN_NCCL_PARTS_H
#define STAND_IN_NCCL_PARTS_H

#include <nccl.h>

#include "tests/cuda/stand_in/gpu.h"

enum {
    MOST_RANKS = 8,
    MOST_TASKS = 32, /* of a group */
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

struct ncclComm {
    uint64_t hash;
    int size, rank, device;
    bool nonblocking, has_graphs;
    _Atomic bool aborted;
    void *plugin_context;
    struct meeting *meeting;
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
void events_change(void *handle, int state);
void events_stop(void *handle);
void events_of_plan(void *whole_plan);

#endif
