/* The host of a rank that is one GPU of several. It has the calls of the threads that use this GPU.
 *
 * A thread that drives several GPUs is the host of each. While it waits for one it launches on
 * none, so each run of such waits becomes a barrier between them. A GPU arrives once its own work
 * that the thread waits for has ended. */
#ifndef GW_ANALYSIS_LOAD_SHARED_HOST_H
#define GW_ANALYSIS_LOAD_SHARED_HOST_H

#include "analysis/load/dependencies.h"
#include "analysis/load/tasks.h"

/* Start one with only the first two. */
typedef struct {
    gw_reading *reading;
    gw_task_builder *builder;
    gw_map gpus_of_thread; /* a bit for each that it has used so far */
    bool has_shared_thread;
    int64_t gpu_end;      /* of all that has been issued to this GPU */
    int64_t active_until; /* the end of a shared thread's last call */
    struct {
        bool is_open;
        int64_t thread, name, arrival, end, returned;
    } barrier;
} gw_shared_host;

/* These stand in front of the builder's functions, and take the other GPUs' events too. */
void gw_shared_host_add_event(gw_shared_host *host, const gw_event_in_flight *event);
void gw_shared_host_add_call(gw_shared_host *host, const gw_cuda_call_row *call,
                             gw_awaited awaited);
void gw_shared_host_end(gw_shared_host *host);

#endif
