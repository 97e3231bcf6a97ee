#include "wrapper/nccl/events.h"

#include <stdatomic.h>
#include <string.h>

#include "format/operation.h"
#include "wrapper/core/recorder.h"
#include "wrapper/cuda/detaching.h"
#include "wrapper/mpi/nesting.h"
#include "wrapper/nccl/batch.h"
#include "wrapper/nccl/copy_engine.h"
#include "wrapper/nccl/describe.h"
#include "wrapper/nccl/graphs.h"
#include "wrapper/nccl/issued.h"
#include "wrapper/nccl/proxy.h"

enum {
    MOST_HOST_FUNCTIONS = 16, /* in one group */
    MOST_SHOWN = 8,           /* collectives of a call in progress */
};

/* A kernel of a batch, by numbers that stay safe when the batch is gone. Batch 0 is none. */
typedef struct {
    uint32_t batch;
    int kernel;
} place;

static _Thread_local struct {
    uint32_t group;
    uint32_t explicit_group; /* the last one, if ncclGroupStart() began it */
    bool launched_in_group;
    struct {
        gw_communicator *communicator; /* NULL outside the event */
        uint32_t batch;
    } launching;
    place launched; /* until its plan follows on this thread, if it does */
    place plan;
    bool plan_is_direct, plan_is_known;
    size_t known_tasks; /* of a known plan, so far */
    CUhostFn host_function;
    uint32_t host_batches[MOST_HOST_FUNCTIONS];
    size_t host_batch_count;
} here;

static atomic_bool tells_of_calls;
static int64_t group_end_name;

static void count(const gw_batch *batch, gw_batch_operation *operation)
{
    operation->row.ordinal = gw_communicator_count(operation->communicator, &operation->row, false);
    if (batch->captured)
        return;
    operation->alike = gw_communicator_count_alike(operation->communicator, &operation->row);
    if (!gw_operation_is_message(operation->row.kind))
        gw_communicator_executes(operation->communicator);
    gw_count_progress(1, 0);
    gw_issued_add(operation->communicator, &operation->row, operation->row.round);
}

static void *start_group(const gw_nccl_event *event)
{
    bool is_explicit = event->group.depth > 1;
    gw_batch *batch =
        is_explicit ? gw_batch_reopen(here.explicit_group, event->group.captured) : NULL;
    if (!batch)
        batch = gw_batch_create();
    if (batch)
        batch->captured = event->group.captured;
    here.group = batch ? batch->id : 0;
    here.explicit_group = is_explicit ? here.group : 0;
    here.launched_in_group = false;
    return gw_nccl_handle(GW_NCCL_GROUP, here.group);
}

static void *start_call(gw_communicator *communicator, const gw_nccl_event *event)
{
    gw_batch *batch = gw_batch_find(here.group);
    bool collective = event->type == GW_NCCL_COLLECTIVE_CALL;
    gw_batch_operation *operation =
        batch ? gw_batch_add_operation(batch, communicator, event) : NULL;
    if (!operation)
        return NULL;
    operation->row.posted = batch->operation_count == 1 ? batch->touched : gw_now();
    operation->row.thread = gw_record_thread();
    operation->in_window = gw_recorder_is_on();
    if (collective) {
        operation->stream_handle = event->collective_call.stream;
        count(batch, operation);
    }
    return gw_nccl_handle((unsigned)event->type, (uint64_t)batch->id * GW_BATCH_MOST_OPERATIONS +
                                                     batch->operation_count - 1);
}

/* A batch for a launch or a plan that belongs to no known group. */
static gw_batch *create_closed_batch(void)
{
    gw_batch *batch = gw_batch_create();
    if (batch)
        batch->closed = true;
    return batch;
}

/* NCCL queues the host functions for a group's plans, and then launches them in the same order. */
static void host_function_coming(CUhostFn function, const void *argument)
{
    if (tells_of_calls)
        return;
    if (function != here.host_function || here.host_batch_count == MOST_HOST_FUNCTIONS)
        here.host_batch_count = 0;
    here.host_function = function;
    gw_nccl_lock();
    gw_batch *batch = create_closed_batch();
    gw_batch_kernel *kernel = batch ? gw_batch_add_kernel(batch) : NULL;
    if (kernel) {
        kernel->plan_promised = true;
        gw_batch_expect_plan(batch, argument);
        here.host_batches[here.host_batch_count++] = batch->id;
    }
    gw_nccl_unlock();
}

static gw_batch *batch_of_launch(void)
{
    gw_batch *batch = NULL;
    if (here.launching.communicator) {
        batch = gw_batch_find(here.launching.batch);
    } else if (tells_of_calls) {
        batch = here.group ? gw_batch_find(here.group) : gw_batch_find_unlaunched();
    } else if (here.host_batch_count > 0) {
        batch = gw_batch_find(here.host_batches[0]);
        memmove(here.host_batches, here.host_batches + 1,
                --here.host_batch_count * sizeof *here.host_batches);
    }
    return batch ? batch : create_closed_batch();
}

/* A communicator's launches and plans come in the same order, but either may come first. */
static gw_batch_kernel *next_kernel(gw_batch *batch, gw_communicator *communicator, bool for_launch)
{
    for (size_t i = 0; i < batch->kernel_count; i++) {
        gw_batch_kernel *kernel = &batch->kernels[i];
        if (kernel->plan_promised && !(for_launch ? kernel->launched : kernel->plan_seen) &&
            (!tells_of_calls || kernel->communicator == communicator))
            return kernel;
    }
    gw_batch_kernel *added = gw_batch_add_kernel(batch);
    if (added) {
        added->communicator = communicator;
        added->plan_promised = communicator != NULL;
    }
    return added;
}

static void add_launch(const gw_launch *launch)
{
    gw_batch *batch = batch_of_launch();
    gw_batch_kernel *kernel = batch ? next_kernel(batch, here.launching.communicator, true) : NULL;
    here.launching.communicator = NULL;
    here.launched = (place){0};
    if (!kernel)
        return;
    kernel->launch = *launch;
    kernel->launched = true;
    batch->touched = launch->time;
    batch->captured |= launch->node != NULL;
    here.launched = (place){batch->id, (int)(kernel - batch->kernels)};
    here.launched_in_group = true;
    if (launch->node)
        gw_graphs_add_node(batch, here.launched.kernel, launch);
    else if (kernel->plan_seen)
        gw_batch_advance(batch, false);
}

static void kernel_launched(const gw_launch *launch)
{
    gw_nccl_lock();
    add_launch(launch);
    gw_nccl_unlock();
}

static void add_unseen_launch(void)
{
    gw_launch unseen = gw_batch_unseen_launch();
    add_launch(&unseen);
}

static void start_plan(const void *slot)
{
    gw_batch *direct = gw_batch_find(here.launched.batch);
    gw_batch *filed = direct || tells_of_calls ? NULL : gw_batch_find_by_plan(slot);
    here.plan = (place){0};
    here.plan_is_direct = direct != NULL;
    here.known_tasks = 0;
    here.plan_is_known = filed && filed->captured && filed->kernels[0].plan_seen;
    if (direct) {
        here.plan = here.launched;
        direct->kernels[here.plan.kernel].plan_promised = true;
    } else if (filed) {
        here.plan.batch = filed->id;
        filed->touched = gw_now();
    }
    here.launched = (place){0};
}

/* Finds the kernel of a plan that did not follow its launch. `batch` is NULL if it is unknown. */
static void place_plan(gw_batch *batch, gw_communicator *communicator)
{
    if (batch) {
        gw_batch_kernel *kernel = next_kernel(batch, communicator, false);
        if (kernel)
            here.plan = (place){batch->id, (int)(kernel - batch->kernels)};
    } else {
        here.launching.communicator = communicator;
        here.launching.batch = 0;
        add_unseen_launch();
        here.plan = here.launched;
        here.launched = (place){0};
    }
}

/* A plan that needs the network comes at each replay. The first is never sampled: a message has no
 * ordinal yet. */
static void *sample_replay(gw_batch_operation *operation)
{
    operation->alike++;
    return gw_proxy_sample(&operation->row, operation->alike + 1, operation->alike);
}

static void *start_known_task(void)
{
    gw_batch *batch = gw_batch_find(here.plan.batch);
    size_t index = here.known_tasks++;
    return batch && index < batch->operation_count ? sample_replay(&batch->operations[index])
                                                   : NULL;
}

static void *start_task(gw_communicator *communicator, const gw_nccl_event *event)
{
    if (here.plan_is_known)
        return start_known_task();
    gw_batch *batch = NULL;
    gw_batch_operation *operation = gw_batch_called_as(event->parent, &batch);
    if (operation && operation->planned)
        return sample_replay(operation);
    if (!here.plan.batch)
        place_plan(operation ? batch : NULL, communicator);
    if (!operation || batch->id != here.plan.batch) {
        batch = gw_batch_find(here.plan.batch);
        /* A collective that had a call has been counted and written, and its batch is gone. */
        bool is_new = batch && (gw_nccl_handle_type(event->parent) != GW_NCCL_COLLECTIVE_CALL);
        operation = is_new ? gw_batch_add_operation(batch, communicator, event) : NULL;
    }
    if (!operation)
        return NULL;
    operation->planned = true;
    if (operation->kernel == GW_NO_KERNEL)
        operation->kernel = here.plan.kernel;
    gw_nccl_describe_task(&operation->row, event);
    if (batch->captured)
        return NULL;
    if (operation->row.ordinal == GW_NULL)
        count(batch, operation);
    return gw_proxy_sample(&operation->row, GW_NULL, operation->alike);
}

static void stop_plan(void)
{
    gw_batch *batch = gw_batch_find(here.plan.batch);
    if (batch && !here.plan_is_known) {
        batch->kernels[here.plan.kernel].plan_seen = true;
        gw_batch_advance(batch, false);
    }
    here.plan = (place){0};
}

static void stop_group(void)
{
    gw_batch *batch = gw_batch_find(here.group);
    here.group = 0;
    here.launched = (place){0};
    if (!batch)
        return;
    batch->closed = true;
    if (!here.launched_in_group)
        batch->touched = gw_now();
    /* The calls may have opened or closed the window, and go by it as their launches do. */
    for (size_t i = batch->operation_count; i-- > 0 && !batch->operations[i].carried_over;)
        batch->operations[i].in_window = gw_recorder_is_on();
    gw_batch_advance(batch, here.launched_in_group);
}

void *gw_nccl_event_started(gw_communicator *communicator, const gw_nccl_event *event,
                            const void *slot)
{
    static _Atomic uint64_t serial;
    void *handle = NULL;
    if (event->type == GW_NCCL_LAUNCH) {
        here.launching.communicator = communicator;
        here.launching.batch = (uint32_t)gw_nccl_handle_number(event->parent);
        return gw_nccl_handle(GW_NCCL_LAUNCH, ++serial);
    }
    if (event->type == GW_NCCL_MESSAGE_CALL && communicator->size > 1)
        gw_detaching_give_up(
            "the process sends or receives with NCCL, and attaching could deadlock that");
    else if (event->type == GW_NCCL_GROUP && event->group.captured)
        gw_detaching_see_capture();
    gw_nccl_lock();
    if (event->type == GW_NCCL_GROUP) {
        handle = start_group(event);
    } else if (event->type & (GW_NCCL_COLLECTIVE_CALL | GW_NCCL_MESSAGE_CALL)) {
        handle = start_call(communicator, event);
    } else if (event->type == GW_NCCL_PLAN) {
        start_plan(slot);
        handle = gw_nccl_handle(GW_NCCL_PLAN, ++serial);
    } else if (event->type & (GW_NCCL_COLLECTIVE_TASK | GW_NCCL_MESSAGE_TASK)) {
        handle = start_task(communicator, event);
    } else if (event->type == GW_NCCL_COPY_COLLECTIVE && gw_copy_engine_started(event)) {
        here.launched_in_group = true;
        handle = gw_nccl_handle(GW_NCCL_COPY_COLLECTIVE, ++serial);
    }
    gw_nccl_unlock();
    if (event->type == GW_NCCL_COLLECTIVE_CALL)
        gw_communicators_announce();
    else if (event->type == GW_NCCL_GROUP && event->group.captured)
        gw_calls_keep_nccl_launches(); /* the graph may be replayed in any later window */
    return handle;
}

/* ncclGroupEnd() may block before any launch: it connects to peers on first use. */
void gw_nccl_event_changed(const void *handle, int state)
{
    if (gw_nccl_handle_type(handle) != GW_NCCL_GROUP || state != GW_NCCL_GROUP_ENDING ||
        gw_mpi_is_in_call())
        return;
    gw_operation_row shown[MOST_SHOWN];
    size_t shown_count = 0;
    gw_nccl_lock();
    const gw_batch *batch = gw_batch_find(here.group);
    size_t count = batch && !batch->captured ? batch->operation_count : 0;
    for (size_t i = 0; i < count && shown_count < MOST_SHOWN; i++)
        if (batch->operations[i].row.ordinal != GW_NULL && !batch->operations[i].written)
            shown[shown_count++] = batch->operations[i].row;
    gw_nccl_unlock();
    gw_call_enter(group_end_name, gw_now(), shown_count ? shown : NULL, shown_count);
    gw_calls_keep_open_call(true);
}

void gw_nccl_event_stopped(const void *handle)
{
    unsigned type = gw_nccl_handle_type(handle);
    if (!(type & (GW_NCCL_PLAN | GW_NCCL_GROUP | GW_NCCL_COPY_COLLECTIVE)) &&
        !(type == GW_NCCL_LAUNCH && here.launching.communicator))
        return;
    gw_nccl_lock();
    if (type == GW_NCCL_PLAN)
        stop_plan();
    else if (type == GW_NCCL_GROUP)
        stop_group();
    else if (type == GW_NCCL_COPY_COLLECTIVE)
        gw_copy_engine_stopped();
    else
        add_unseen_launch();
    gw_nccl_unlock();
    if (type == GW_NCCL_GROUP) {
        gw_calls_keep_open_call(false);
        if (!gw_mpi_is_in_call())
            gw_call_leave();
    } else if (type == GW_NCCL_PLAN && here.plan_is_direct) {
        gw_communicators_announce(); /* not on CUDA's own thread, which must not call CUPTI */
    }
}

static void flush(bool last)
{
    gw_nccl_lock();
    gw_batches_flush(last);
    gw_issued_flush(last);
    gw_nccl_unlock();
    gw_communicators_announce();
}

int gw_nccl_events_start(int version)
{
    static const gw_recorder_part part = {.flush = flush};
    static const gw_launch_observer observer = {
        host_function_coming, kernel_launched,           gw_graphs_node_cloned,
        gw_graphs_node_gone,  gw_graphs_instantiating,   gw_graphs_instantiated,
        gw_graphs_updated,    gw_graphs_executable_gone, gw_graphs_coming,
        gw_graphs_launched,   gw_copy_engine_launched};
    static bool started;
    gw_nccl_lock();
    bool first = !started;
    started = true;
    if (first)
        group_end_name = gw_record_text("ncclGroupEnd");
    tells_of_calls = gw_nccl_tells_of_calls(version);
    gw_nccl_unlock();
    if (first) {
        gw_calls_observe(&observer);
        gw_recorder_add_part(&part);
    }
    int mask = GW_NCCL_PLAN | GW_NCCL_COLLECTIVE_TASK | GW_NCCL_MESSAGE_TASK;
    if (version >= 4)
        mask |= GW_NCCL_PROXY;
    if (version >= 6)
        mask |= GW_NCCL_COPY_COLLECTIVE;
    if (gw_nccl_tells_of_calls(version))
        mask |= GW_NCCL_GROUP | GW_NCCL_COLLECTIVE_CALL | GW_NCCL_MESSAGE_CALL | GW_NCCL_LAUNCH;
    else
        gw_calls_keep_nccl_launches(); /* nothing else tells of a capture */
    return mask;
}
