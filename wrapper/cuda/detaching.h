/* Detaches CUPTI between the windows of --watch and --sample, where that is safe.
 *
 * Attaching and detaching both wait for all work on the GPU, and meanwhile hold up the CUDA calls
 * of every thread. So no such work may be waiting for a launch that this process has yet to make.
 * Collectives on one GPU cannot be, as all ranks launch them in one order. Messages can.
 *
 * Detaching also frees memory that traced graphs write to. CUPTI 13.0 mends only those whose last
 * launch it traced, and any other fails at its next launch. So once a graph has been launched,
 * tracing lingers until CUPTI is detached, and no graph is launched in between. */
#ifndef GW_WRAPPER_CUDA_DETACHING_H
#define GW_WRAPPER_CUDA_DETACHING_H

#include "wrapper/cuda/libcupti.h"

#define GW_STAYS_FOR_UNSEEN_GRAPHS \
    "nothing else sees the program's graphs, as with a static CUDA runtime"
#define GW_STAYS_FOR_KIND_OF_GRAPH \
    "a CUDA graph is uploaded or has conditional nodes, or --trace lacks cuda or api"
#define GW_STAYS_FOR_SEVERAL_GPUS "the process uses several GPUs or contexts"

/* Once CUPTI is attached. Until then, and with other settings, the rest do nothing. */
void gw_detaching_start(void);

/* Whether the pace and the graphs are followed by direct_calls.h. */
bool gw_detaching_needs_direct_calls(void);

/* At each heartbeat, on a thread of our own. */
void gw_detaching_consider(void);

/* Before a window. False if the GPU may be stuck, so that attaching would never end. */
bool gw_detaching_prepare_window(void);

/* Attaches for good, and tells the user why. Not from a callback, nor with NCCL's lock. */
void gw_detaching_give_up(const char *because);

/* NCCL is being captured into a graph. Likewise not from a callback. */
void gw_detaching_see_capture(void);

/* These bracket a call that CUPTI must see. */
void gw_detaching_forbid(void);
void gw_detaching_allow(void);

/* These bracket the launch of a graph, outside CUPTI's callbacks. */
void gw_detaching_enter_graph(void);
void gw_detaching_leave_graph(void);

/* The rest are for CUPTI's callbacks. */

/* As gw_detaching_give_up(), when CUPTI is attached already. */
void gw_detaching_stay(const char *because);

/* These bracket a call whose return must be heard. False if it is to be ignored. */
bool gw_detaching_enter_call(CUcontext context);
void gw_detaching_leave_call(void);

/* Before a context is destroyed. */
void gw_detaching_lose_context(void);

/* 1 before a capture begins, and -1 when it has ended. */
void gw_detaching_count_captures(int change);

/* A call that sets the pace was heard through CUPTI alone. True if it is to be counted. */
bool gw_detaching_counts_indirect_call(void);

/* Whether callbacks must leave CUPTI alone, as it is about to be detached. */
bool gw_detaching_is_near(void);

#endif
