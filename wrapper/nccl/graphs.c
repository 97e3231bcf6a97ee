#include "wrapper/nccl/graphs.h"

#include <stdlib.h>

#include "format/operation.h"
#include "wrapper/core/recorder.h"
#include "wrapper/cuda/copy_runs.h"
#include "wrapper/nccl/issued.h"

/* A node that holds an NCCL kernel, or a copy of a collective on the copy engines. It keeps its
 * batch alive. */
typedef struct node {
    TAILQ_ENTRY(node) link;
    CUgraphNode handle;
    CUgraph graph;
    int64_t id; /* as in the records of its kernels; only in an executable graph */
    gw_batch *batch;
    int kernel;
    bool is_copy;
    int copy; /* its place among the copies; 0 for a kernel */
} node;

/* In the order in which they were made, which is that of capture. */
typedef TAILQ_HEAD(node_list, node) node_list;

static node_list editable = TAILQ_HEAD_INITIALIZER(editable);
static gw_map editable_by_handle;
static gw_map executables; /* from a handle to a node_list */
static _Thread_local node_list *instantiating;

static void note_untracked(void)
{
    gw_record_note(GW_NOTE_LOSS, GW_NULL,
                   "the NCCL operations of a CUDA graph were left out for lack of memory");
}

static void discard(node_list *list, node *gone)
{
    TAILQ_REMOVE(list, gone, link);
    gone->batch->nodes--;
    gone->batch->touched = gw_now();
    free(gone);
}

static void discard_list(node_list *list)
{
    for (node *each = list ? TAILQ_FIRST(list) : NULL, *next; each; each = next) {
        next = TAILQ_NEXT(each, link);
        discard(list, each);
    }
    free(list);
}

static void forget_editable(CUgraphNode handle)
{
    node *found = gw_map_get_pointer(&editable_by_handle, (uintptr_t)handle);
    if (!found)
        return;
    gw_map_remove(&editable_by_handle, (uintptr_t)handle);
    discard(&editable, found);
}

static void add(node content)
{
    forget_editable(content.handle);
    node *added = malloc(sizeof *added);
    if (!added || (!instantiating &&
                   !gw_map_put_pointer(&editable_by_handle, (uintptr_t)content.handle, added))) {
        free(added);
        note_untracked();
        return;
    }
    *added = content;
    added->batch->nodes++;
    node_list *list = instantiating ? instantiating : &editable;
    TAILQ_INSERT_TAIL(list, added, link);
}

void gw_graphs_add_node(gw_batch *batch, int kernel, const gw_launch *capture)
{
    add((node){.handle = capture->node,
               .graph = capture->graph,
               .batch = batch,
               .kernel = kernel,
               .is_copy = batch->kernels[kernel].is_copies,
               .copy = (int)gw_max(0, batch->kernels[kernel].copies - 1)});
}

static int64_t id_of(CUgraphNode handle)
{
    uint64_t id = 0;
    return gw_cupti.GetGraphNodeId(handle, &id) == CUPTI_SUCCESS ? (int64_t)id : GW_NULL;
}

void gw_graphs_node_cloned(CUgraphNode handle, CUgraph graph, CUgraphNode original)
{
    /* CUDA goes on to replace small copies, whose records keep the ids that they have now. */
    int64_t id = instantiating ? id_of(handle) : GW_NULL;
    gw_nccl_lock();
    const node *from = gw_map_get_pointer(&editable_by_handle, (uintptr_t)original);
    if (from)
        add((node){.handle = handle,
                   .id = id,
                   .is_copy = from->is_copy,
                   .graph = graph,
                   .batch = from->batch,
                   .kernel = from->kernel,
                   .copy = from->copy});
    gw_nccl_unlock();
}

void gw_graphs_node_gone(CUgraphNode handle)
{
    gw_nccl_lock();
    forget_editable(handle);
    gw_nccl_unlock();
}

void gw_graphs_instantiating(void)
{
    instantiating = malloc(sizeof *instantiating);
    if (instantiating)
        TAILQ_INIT(instantiating);
    else
        note_untracked();
}

static node_list *nodes_of(CUgraphExec executable)
{
    return gw_map_get_pointer(&executables, (uintptr_t)executable);
}

void gw_graphs_executable_gone(CUgraphExec executable)
{
    gw_nccl_lock();
    discard_list(nodes_of(executable));
    gw_map_remove(&executables, (uintptr_t)executable);
    gw_nccl_unlock();
}

void gw_graphs_instantiated(CUgraphExec executable)
{
    node_list *list = instantiating;
    instantiating = NULL;
    if (!list)
        return;
    gw_graphs_executable_gone(executable); /* a reset frees handles without a word */
    /* Only now: the nodes of a child graph get new ids as it is folded into its parent. */
    for (node *each = TAILQ_FIRST(list); each && executable; each = TAILQ_NEXT(each, link))
        each->id = each->is_copy ? each->id : id_of(each->handle);
    gw_nccl_lock();
    if (!executable || TAILQ_EMPTY(list)) {
        discard_list(list);
    } else if (!gw_map_put_pointer(&executables, (uintptr_t)executable, list)) {
        discard_list(list);
        note_untracked();
    }
    gw_nccl_unlock();
}

static node *next_in_graph(node *from, CUgraph graph)
{
    while (from && from->graph != graph)
        from = TAILQ_NEXT(from, link);
    return from;
}

/* An update keeps the executable's nodes, and gives each the work of its twin in the new graph. */
void gw_graphs_updated(CUgraphExec executable, CUgraph from)
{
    gw_nccl_lock();
    node_list *list = nodes_of(executable);
    node *target = list ? TAILQ_FIRST(list) : NULL;
    node *source = next_in_graph(TAILQ_FIRST(&editable), from);
    for (; target && source; target = TAILQ_NEXT(target, link)) {
        target->batch->nodes--;
        source->batch->nodes++;
        target->batch = source->batch;
        target->kernel = source->kernel;
        target->copy = source->copy;
        source = next_in_graph(TAILQ_NEXT(source, link), from);
    }
    gw_nccl_unlock();
    if (target || source)
        gw_record_note(GW_NOTE_LOSS, GW_NULL,
                       "a CUDA graph was updated in a way that gpuwrap cannot follow, so its NCCL "
                       "operations may be shown as they were before");
}

/* Counts the collectives before the launch, so that a window can open in time for it. */
static void count_collectives(const gw_batch *batch)
{
    for (size_t i = 0; i < batch->operation_count; i++) {
        const gw_batch_operation *operation = &batch->operations[i];
        if (gw_operation_is_message(operation->row.kind))
            continue;
        gw_communicator_executes(operation->communicator);
        gw_issued_add(operation->communicator, &operation->row, batch->kernels->replays + 1);
    }
}

void gw_graphs_coming(CUgraphExec executable)
{
    gw_nccl_lock();
    node_list *list = nodes_of(executable);
    for (node *each = list ? TAILQ_FIRST(list) : NULL; each; each = TAILQ_NEXT(each, link))
        if (each->kernel == 0 && each->copy == 0)
            count_collectives(each->batch);
    gw_nccl_unlock();
    gw_communicators_announce();
}

static void add_copy(const node *copy, const gw_launch *launch)
{
    gw_batch_kernel *kernel = &copy->batch->kernels[copy->kernel];
    if (!copy->is_copy || !launch->recorded)
        return;
    kernel->run = gw_copy_run_add(copy->copy ? kernel->run : 0, launch->correlation, copy->id);
    if (copy->copy == kernel->copies - 1)
        gw_copy_run_end(launch->correlation, copy->id);
}

void gw_graphs_launched(CUgraphExec executable, const gw_launch *launch)
{
    gw_nccl_lock();
    node_list *list = nodes_of(executable);
    for (node *each = list ? TAILQ_FIRST(list) : NULL; each; each = TAILQ_NEXT(each, link)) {
        add_copy(each, launch);
        if (each->copy == 0)
            gw_batch_replay(each->batch, each->kernel, each->id, launch);
    }
    gw_nccl_unlock();
}
