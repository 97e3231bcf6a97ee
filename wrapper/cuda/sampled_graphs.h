/* What the launches of sampled graphs and the reader of their records know of each other. */
#ifndef GW_WRAPPER_CUDA_SAMPLED_GRAPHS_H
#define GW_WRAPPER_CUDA_SAMPLED_GRAPHS_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "base/map.h"
#include "wrapper/cuda/graph_timeline.h"

enum {
    GW_GRAPH_FIRST_REPLAYS = 32, /* are traced, and again after each change to the graph */
    GW_GRAPH_CYCLE =
        541, /* a prime, so as not to keep step with what a program does now and then */
    GW_GRAPH_TRACED_IN_CYCLE = 12,
    GW_GRAPH_MOST_SPENT = 16, /* replays of a graph whose records are yet to come */
};

typedef struct gw_sampled_graph {
    SLIST_ENTRY(gw_sampled_graph) link; /* once it is destroyed */
    uint32_t id;
    int64_t kernels;
    /* Under the lock. */
    int64_t replays, since_change;
    int64_t extra, extra_from; /* replays to be traced out of turn, and when that may next be */
    int64_t awaited;           /* records of whole replays */
    int64_t traced_at;         /* the count of records at its last traced launch */
    bool was_measured;         /* its last launch was traced, and not spent */
    size_t spent_count;
    _Atomic uint32_t spent[GW_GRAPH_MOST_SPENT]; /* correlations */
    uint32_t changed_by;                         /* a correlation */
    bool has_model;                              /* of the graph as it is now */
    /* The reader's. */
    gw_graph_timeline model, latest;
    uint64_t signature_before; /* of the replay before the latest */
    bool is_model_old;
    gw_gpu_event first_spent; /* the first record of the latest spent replay */
    size_t spent_nodes;       /* its records so far; 0 once it has been written */
    int spent_flushes;        /* since it was complete */
    int64_t last_end;
    int64_t shortest, slow_in_a_row;           /* of the whole replays since the model */
    int64_t wholes, first_traced, first_whole; /* a count, and two times or 0 */
} gw_sampled_graph;

/* Only the reader frees a graph. */
extern struct gw_sampled_graphs {
    pthread_mutex_t lock;
    gw_map by_handle, by_id;
    SLIST_HEAD(, gw_sampled_graph) destroyed;
    atomic_bool is_costly;
} gw_sampled;

#endif
