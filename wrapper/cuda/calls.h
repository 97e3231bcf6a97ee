/* CUPTI's callbacks: a row for each CUDA call that launches work or may wait for the GPU, and word
 * of launches and graphs for the NCCL part. Callbacks cost less than CUPTI's own records of calls,
 * and no stuck kernel holds them back. */
#ifndef GW_WRAPPER_CUDA_CALLS_H
#define GW_WRAPPER_CUDA_CALLS_H

#include <stdbool.h>

#include "wrapper/cuda/libcupti.h"

/* A successful launch of a kernel or a graph. */
typedef struct {
    int64_t time, thread, correlation;
    const void *stream_handle;
    int64_t stream;   /* tells apart the default streams, which share their handles */
    CUgraphNode node; /* the node that it became, if it was captured and not run */
    CUgraph graph;    /* that node's */
    bool recorded;    /* the window is open, and its GPU is traced */
    bool is_whole;    /* a replay whose rows are estimates */
} gw_launch;

/* Each is called on the thread that makes the CUDA call. */
typedef struct {
    void (*host_function_coming)(CUhostFn function, const void *argument);
    void (*nccl_kernel_launched)(const gw_launch *launch);
    void (*node_cloned)(CUgraphNode node, CUgraph graph, CUgraphNode original);
    void (*node_gone)(CUgraphNode node);
    void (*instantiating)(void);
    void (*instantiated)(CUgraphExec executable); /* NULL if it failed */
    void (*executable_updated)(CUgraphExec executable, CUgraph from);
    void (*executable_gone)(CUgraphExec executable);
    void (*graph_coming)(CUgraphExec executable);
    void (*graph_launched)(CUgraphExec executable, const gw_launch *launch);
    void (*copy_launched)(const gw_launch *launch); /* see gw_calls_report_copies() */
} gw_launch_observer;

void gw_calls_observe(const gw_launch_observer *observer);

/* While set, this thread's CUDA calls leave the caller's own gw_call_enter() in place. */
void gw_calls_keep_open_call(bool keep);

/* While set, the observer hears of this thread's copies, which all go to `stream`. */
void gw_calls_report_copies(bool report, const void *stream);

/* These bracket a call of direct_calls.h. `name` is GW_NULL if it neither waits nor launches. */
void gw_calls_enter_directly(int64_t name, CUgraphExec launched);
void gw_calls_leave_directly(bool has_succeeded);
bool gw_calls_is_in_direct_call(void);

void gw_calls_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                       const void *data);

/* Enables the callbacks that the settings need. */
void gw_calls_start(void);

/* Under --sample, switches the callbacks of launches with the window. A launch in progress puts the
 * switching off until a later call. */
void gw_calls_follow_window(void);

/* From now on the observer hears of NCCL's launches between the windows of --sample too. */
void gw_calls_keep_nccl_launches(void);

#endif
