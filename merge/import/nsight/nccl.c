/* Joins a process's NCCL kernels to the calls that asked for them. NCCL launches a call's kernel
 * before the call returns, or within the ncclGroupEnd() that closes the group around it. Pure. */
#include "base/search.h"
#include "format/operation.h"
#include "merge/import/nsight/export.h"

typedef struct {
    const gw_link_kernel *kernel;
    size_t rank; /* of the process */
    bool has_calls;
} launch;

/* A lone call, or a group's. */
typedef struct {
    const gw_nccl_call **calls;
    size_t count;
    launch *launches;
    size_t launch_count;
} batch;

typedef struct {
    gw_nsight_process *process;
    GW_VEC(launch) launches; /* by thread and time */
    gw_linked_operations operations[GW_NSIGHT_MAX_GPUS];
    GW_VEC(gw_extent) times[GW_NSIGHT_MAX_GPUS]; /* of their kernels, by `position` */
    int64_t only_communicator;                   /* of all the calls, or GW_NULL */
} linker;

static int compare_calls(const void *left, const void *right)
{
    const gw_nccl_call *a = left, *b = right;
    if (a->thread != b->thread)
        return gw_compare(a->thread, b->thread);
    return a->time.first != b->time.first ? gw_compare(a->time.first, b->time.first)
                                          : gw_compare(b->time.last, a->time.last);
}

static int compare_launches(const void *left, const void *right)
{
    const gw_link_kernel *a = ((const launch *)left)->kernel, *b = ((const launch *)right)->kernel;
    if (a->thread != b->thread)
        return gw_compare(a->thread, b->thread);
    if (a->launch != b->launch)
        return gw_compare(a->launch, b->launch);
    return a->row.correlation != b->row.correlation
               ? gw_compare(a->row.correlation, b->row.correlation)
               : gw_compare(a->row.graph_node, b->row.graph_node);
}

static void add(linker *links, size_t rank, gw_linked_operation operation,
                const gw_link_kernel *kernel)
{
    bool ran = kernel && kernel->row.start != GW_NULL;
    operation.correlation = ran ? kernel->row.correlation : GW_NULL;
    operation.graph_node = ran ? kernel->row.graph_node : GW_NULL;
    operation.stream = ran ? kernel->row.stream : GW_NULL;
    operation.position = (int64_t)links->operations[rank].count;
    gw_push(&links->operations[rank], operation);
    gw_push(&links->times[rank],
            ran ? (gw_extent){kernel->row.start, kernel->row.end} : GW_NO_EXTENT);
}

static gw_linked_operation operation_of(const gw_nccl_call *call)
{
    gw_linked_operation operation = {.collective = gw_collective_unknown(),
                                     .posted = call->time.first,
                                     .issued = call->time.first,
                                     .thread = call->thread};
    operation.collective.kind = call->kind;
    operation.collective.communicator = call->communicator;
    operation.collective.bytes = call->bytes;
    /* A peer is a number within the communicator, and means nothing without it. */
    operation.collective.peer = call->communicator == GW_NULL ? GW_NULL : call->peer;
    return operation;
}

/* Without payloads, a group of as many sends as receives, and several, is how frameworks write an
 * all-to-all. */
static bool is_all_to_all(const gw_nccl_call **calls, size_t count)
{
    size_t sends = 0;
    for (size_t i = 0; i < count; i++) {
        if (calls[i]->communicator != GW_NULL || !gw_operation_is_message(calls[i]->kind))
            return false;
        sends += calls[i]->kind == GW_OP_SEND;
    }
    return sends > 1 && 2 * sends == count;
}

static void give(linker *links, const gw_nccl_call **calls, size_t count, launch *to)
{
    to->has_calls = true;
    if (is_all_to_all(calls, count)) {
        gw_linked_operation operation = operation_of(calls[0]);
        operation.collective.kind = operation.collective.bytes = GW_NULL;
        add(links, to->rank, operation, to->kernel);
        return;
    }
    for (size_t i = 0; i < count; i++)
        add(links, to->rank, operation_of(calls[i]), to->kernel);
}

static bool has_one_communicator(const batch *group)
{
    for (size_t i = 1; i < group->count; i++)
        if (group->calls[i]->communicator != group->calls[0]->communicator)
            return false;
    return true;
}

static bool is_one_for_each_gpu(const batch *group)
{
    if (group->launch_count == 0 || group->count % group->launch_count != 0)
        return false;
    uint64_t ranks = 0;
    for (size_t i = 0; i < group->launch_count; i++)
        ranks |= UINT64_C(1) << group->launches[i].rank;
    return (size_t)__builtin_popcountll(ranks) == group->launch_count;
}

/* The one kernel whose name fits the call, or NULL. SendRecv's has no kind. */
static launch *launch_by_name(const batch *group, const gw_nccl_call *call)
{
    launch *found = NULL;
    for (size_t i = 0; i < group->launch_count; i++) {
        int64_t kind = group->launches[i].kernel->kind_by_name;
        if (kind != call->kind && (kind != GW_NULL || !gw_operation_is_message(call->kind)))
            continue;
        if (found)
            return NULL;
        found = &group->launches[i];
    }
    return found;
}

static int compare_ranks(const void *left, const void *right)
{
    return gw_compare((int64_t)((const launch *)left)->rank,
                      (int64_t)((const launch *)right)->rank);
}

static void link_batch(linker *links, const batch *group)
{
    if (is_one_for_each_gpu(group)) {
        /* One thread that drives several GPUs goes through them in order. */
        size_t share = group->count / group->launch_count;
        launch in_order[GW_NSIGHT_MAX_GPUS];
        for (size_t i = 0; i < group->launch_count; i++) {
            group->launches[i].has_calls = true;
            in_order[i] = group->launches[i];
        }
        gw_sort(in_order, group->launch_count, sizeof *in_order, compare_ranks);
        for (size_t i = 0; i < group->launch_count; i++)
            give(links, group->calls + i * share, share, &in_order[i]);
        return;
    }
    bool in_turn = group->count == group->launch_count && has_one_communicator(group);
    for (size_t i = 0; i < group->count; i++) {
        launch *own = launch_by_name(group, group->calls[i]);
        own = own ? own : in_turn ? &group->launches[i] : NULL;
        /* A call whose kernel is not known keeps its turn, so that later ones still match. A kernel
         * that names no communicator keeps it instead. */
        if (own)
            give(links, &group->calls[i], 1, own);
        else if (links->process->rank_count == 1 && group->calls[i]->communicator != GW_NULL)
            add(links, 0, operation_of(group->calls[i]), NULL);
    }
    for (size_t i = 0; i < group->launch_count; i++)
        group->launches[i].has_calls |= group->calls[0]->communicator != GW_NULL;
}

static size_t launches_before(const linker *links, int64_t thread, int64_t time)
{
    const launch *all = links->launches.items;
    return GW_SKIP_WHILE(i, 0, links->launches.count,
                         all[i].kernel->thread < thread ||
                             (all[i].kernel->thread == thread && all[i].kernel->launch < time));
}

static void link_calls(linker *links)
{
    GW_VEC(const gw_nccl_call *) waiting = {0};
    int64_t depth = 0, thread = GW_NULL, done_until = GW_NULL;
    GW_EACH (call, &links->process->nccl_calls) {
        if (call->thread != thread) {
            depth = 0;
            waiting.count = 0;
            done_until = GW_NULL;
            thread = call->thread;
        }
        if (call->time.first < done_until)
            continue; /* NCCL's own, within another */
        if (call->role == GW_NCCL_OPERATION)
            gw_push(&waiting, call);
        depth = gw_max(0, depth + (call->role == GW_NCCL_GROUP_START) -
                              (call->role == GW_NCCL_GROUP_END));
        done_until = call->time.last;
        if (depth > 0 || waiting.count == 0)
            continue;
        size_t first = launches_before(links, thread, call->time.first);
        size_t count = launches_before(links, thread, call->time.last) - first;
        link_batch(links, &(batch){waiting.items, waiting.count,
                                   count ? &links->launches.items[first] : NULL, count});
        waiting.count = 0;
    }
    free((void *)waiting.items);
}

/* The kernels of a replayed graph, and all of them if NVTX was not traced. */
static void add_lone_kernel(linker *links, const launch *lone)
{
    const gw_link_kernel *kernel = lone->kernel;
    const gw_builder *builder = links->process->ranks[lone->rank].builder;
    bool is_early = kernel->row.correlation < builder->nccl.first_correlation;
    gw_linked_operation operation = {
        .collective = gw_collective_unknown(),
        .posted = kernel->launch,
        .thread = kernel->thread,
        .issued = gw_known_or(kernel->launch,
                              is_early ? builder->capture->time.first : kernel->row.start)};
    operation.collective.kind = kernel->kind_by_name;
    if (kernel->kind_by_name != GW_NULL)
        operation.collective.communicator = links->only_communicator;
    if (operation.issued != GW_NULL)
        add(links, lone->rank, operation, kernel);
}

static void join_communicator(const gw_nsight_process *process, const gw_nccl_call *call)
{
    for (size_t rank = 0; rank < process->rank_count; rank++) {
        bool is_own = process->rank_count == 1 || process->nccl_devices[rank] == call->device;
        if (!is_own && call->member != GW_NULL)
            continue;
        gw_membership *own = gw_capture_join(process->ranks[rank].builder->capture,
                                             call->communicator, GW_LIBRARY_NCCL);
        own->size = call->size;
        own->member = gw_below(call->member, call->size);
        own->from_start |= call->role == GW_NCCL_CREATION;
    }
}

static void survey_calls(linker *links)
{
    bool several = false;
    GW_EACH (call, &links->process->nccl_calls) {
        if (call->communicator != GW_NULL && call->size > 0)
            join_communicator(links->process, call);
        if (call->communicator == GW_NULL)
            continue;
        links->only_communicator = gw_known_or(links->only_communicator, call->communicator);
        several |= call->communicator != links->only_communicator;
    }
    if (several)
        links->only_communicator = GW_NULL;
}

static void finish_rank(linker *links, size_t rank)
{
    gw_builder *builder = links->process->ranks[rank].builder;
    bool names_some = false;
    gw_link_order(&builder->nccl, &links->operations[rank]);
    GW_EACH (operation, &links->operations[rank]) {
        const gw_collective *collective = &operation->collective;
        names_some |= collective->communicator != GW_NULL;
        gw_membership *own = gw_capture_join(
            builder->capture, gw_known_or(collective->communicator, GW_IMPORT_UNNAMED_GROUP),
            GW_LIBRARY_NCCL);
        own->largest_peer = gw_max(own->largest_peer, collective->peer);
        /* Nothing leaves an all-to-all before all have entered, unless a pair exchanges nothing. */
        if (!gw_operation_is_message(collective->kind))
            gw_membership_add_collective(own, gw_known_or(collective->kind, GW_OP_ALLTOALL),
                                         collective->bytes,
                                         links->times[rank].items[operation->position]);
    }
    if (!names_some && builder->nccl.kernels.count > 0)
        gw_capture_warn(
            builder->capture,
            "The export does not name NCCL's communicators, so collectives are assumed to "
            "span the job, and messages stay unmatched. Trace NVTX, and export with "
            "--include-blobs=true.");
    gw_builder_add_operations(builder, links->operations[rank]);
    free(links->times[rank].items);
}

void gw_nsight_link_nccl(gw_nsight_process *process)
{
    linker links = {.process = process, .only_communicator = GW_NULL};
    for (size_t rank = 0; rank < process->rank_count; rank++) {
        gw_link_input *input = &process->ranks[rank].builder->nccl;
        gw_link_sort_kernels(input);
        GW_EACH (kernel, &input->kernels)
            gw_push(&links.launches, {.kernel = kernel, .rank = rank});
    }
    gw_sort(links.launches.items, links.launches.count, sizeof(launch), compare_launches);
    gw_sort(process->nccl_calls.items, process->nccl_calls.count, sizeof(gw_nccl_call),
            compare_calls);
    survey_calls(&links);
    link_calls(&links);
    GW_EACH (lone, &links.launches)
        if (!lone->has_calls)
            add_lone_kernel(&links, lone);
    for (size_t rank = 0; rank < process->rank_count; rank++)
        finish_rank(&links, rank);
    free(links.launches.items);
}
