#include "wrapper/nccl/copy_engine.h"

#include "wrapper/core/recorder.h"
#include "wrapper/cuda/copy_runs.h"
#include "wrapper/cuda/text_cache.h"
#include "wrapper/nccl/graphs.h"

/* The collective that this thread is launching. */
static _Thread_local struct {
    uint32_t batch;
    int kernel;
    uint64_t run;
    int64_t last_correlation;
} here;

bool gw_copy_engine_started(const gw_nccl_event *event)
{
    gw_batch *batch = NULL;
    gw_batch_operation *operation = gw_batch_called_as(event->parent, &batch);
    gw_batch_kernel *kernel = operation ? gw_batch_add_kernel(batch) : NULL;
    if (!kernel)
        return false;
    kernel->communicator = operation->communicator;
    kernel->is_copies = true;
    operation->kernel = (int)(kernel - batch->kernels);
    operation->planned = true;
    operation->row.algorithm = gw_cached_text("CE");
    here = (__typeof__(here)){.batch = batch->id, .kernel = operation->kernel};
    gw_calls_report_copies(true, event->copy_collective.stream);
    return true;
}

void gw_copy_engine_launched(const gw_launch *copy)
{
    gw_nccl_lock();
    gw_batch *batch = gw_batch_find(here.batch);
    if (batch) {
        gw_batch_kernel *kernel = &batch->kernels[here.kernel];
        if (kernel->copies++ == 0)
            kernel->launch = *copy;
        if (copy->node)
            gw_graphs_add_node(batch, here.kernel, copy);
        else if (kernel->launch.recorded)
            here.run = gw_copy_run_add(here.run, copy->correlation, GW_NULL);
        here.last_correlation = copy->correlation;
    }
    gw_nccl_unlock();
}

void gw_copy_engine_stopped(void)
{
    gw_calls_report_copies(false, NULL);
    if (here.run)
        gw_copy_run_end(here.last_correlation, GW_NULL);
    gw_batch *batch = gw_batch_find(here.batch);
    if (!batch)
        return;
    gw_batch_kernel *kernel = &batch->kernels[here.kernel];
    if (kernel->copies == 0)
        kernel->launch = gw_batch_unseen_launch();
    kernel->launched = true;
    batch->touched = gw_now();
    gw_batch_advance(batch, false);
}
