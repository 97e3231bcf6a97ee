/* The stand-in NCCL's interface: communicators, groups, and a kernel for each plan. */
#include "tests/cuda/stand_in/nccl_parts.h"

#include <pthread.h>
#include <unistd.h>

#include "tests/cuda/stand_in/driver.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static _Thread_local task_list *open_group;
static _Thread_local int depth;
/* As in NCCL, ncclGroupStart() does not raise this depth, though ncclGroupEnd() lowers it. */
static _Thread_local int event_depth;
static _Thread_local void *group_event;
static _Thread_local pthread_t launcher; /* of a non-blocking group */

ncclResult_t ncclGetVersion(int *version)
{
    *version = 20001 + 100 * (int)number_in("STAND_IN_NCCL", 28);
    return ncclSuccess;
}

ncclResult_t ncclGetUniqueId(ncclUniqueId *uniqueId)
{
    *uniqueId = (ncclUniqueId){0};
    memcpy(uniqueId, &(int64_t){gpu_now() * getpid() % 1000000007}, sizeof(int64_t));
    return ncclSuccess;
}

static ncclComm_t create(struct ncclComm content, int generation)
{
    ncclComm_t comm = keep(sizeof *comm);
    *comm = content;
    peers_join(comm, generation);
    proxy_join(comm);
    events_init(comm);
    return comm;
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t *comm, int nranks, ncclUniqueId commId, int rank,
                                    ncclConfig_t *config)
{
    struct ncclComm content = {.size = nranks, .rank = rank, .nonblocking = config->blocking == 0};
    memcpy(&content.hash, &commId, sizeof content.hash);
    *comm = create(content, 0);
    return ncclSuccess;
}

ncclResult_t ncclCommInitAll(ncclComm_t *comm, int ndev, const int *devlist)
{
    for (int device = 0; device < ndev; device++) {
        CUcontext context;
        cuDevicePrimaryCtxRetain(&context, device);
        cuCtxSetCurrent(context);
        comm[device] = create((struct ncclComm){.hash = 7, .size = ndev, .rank = device}, 0);
    }
    return ncclSuccess;
}

/* Takes all ranks, in reverse if the keys are negative. As in NCCL 2.23, the hash repeats. */
ncclResult_t ncclCommSplit(ncclComm_t comm, int color, int key, ncclComm_t *newcomm,
                           ncclConfig_t *config)
{
    static int splits;
    int rank = key < 0 ? comm->size - 1 - comm->rank : comm->rank;
    *newcomm = create((struct ncclComm){.hash = comm->hash + 1, .size = comm->size, .rank = rank},
                      ++splits);
    return ncclSuccess;
}

ncclResult_t ncclMemAlloc(void **ptr, size_t size)
{
    *ptr = (void *)(1 << 30);
    return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm)
{
    events_finalize(comm);
    return ncclSuccess;
}

ncclResult_t ncclCommAbort(ncclComm_t comm)
{
    comm->aborted = true;
    return ncclCommDestroy(comm);
}

static bool is_bare(const task *one)
{
    return !is_message(one) && (long)one->count == number_in("STAND_IN_BARE", -1);
}

/* Signals, a wait for the peers' that CUPTI does not see, the data, and signals again. */
static void launch_copies(plan *made)
{
    static struct CUfunc_st for_peers = {.end_of = peers_end_of};
    const task *one = &made->work->tasks[0];
    void *event = events_start_copies(one);
    work wait = {.kernel = &for_peers, .argument = made};
    cuMemcpyHtoDAsync(0, one, 4, one->stream);
    if (one->stream->capturing)
        capture(one->stream, wait);
    else
        gpu_queue(one->stream, wait);
    for (int peer = 0; peer < one->comm->size; peer++)
        cuMemcpyHtoDAsync(0, one, one->count * 4, one->stream);
    cuMemcpyHtoDAsync(0, one, 4, one->stream);
    events_stop(event);
}

static void launch_plan(task_list *work_list)
{
    static struct CUfunc_st usual = {"_Z31ncclDevKernel_AllReduce_RING_LLv", peers_end_of, 0},
                            symmetric = {"_Z27ncclSymkDevKernel_AllReducev", peers_end_of, 0};
    symmetric.head_start = number_in("STAND_IN_EARLY", 0) * 1000;
    const task *first = &work_list->tasks[0];
    CUlaunchConfig config = {.gridDimX = 2, .blockDimX = 96, .hStream = first->stream};
    plan *made = keep(sizeof *made);
    made->work = work_list;
    if (is_bare(first) && number_in("STAND_IN_COPY_ENGINE", 0)) {
        launch_copies(made);
        return;
    }
    if (is_bare(first) && number_in("STAND_IN_NCCL", 28) < 32) {
        cuLaunchKernelEx(&config, &symmetric, (void *[]){&made}, NULL);
        return;
    }
    first->comm->has_graphs |= first->stream->capturing != NULL;
    bool by_callback =
        first->comm->has_graphs && (number_in("STAND_IN_NETWORK", 0) || proxy_carries(first));
    if (by_callback && first->stream->capturing && number_in("STAND_IN_NCCL", 28) < 26)
        cuGraphAddHostNode(&(CUgraphNode){0}, first->stream->capturing, NULL, 0,
                           &(CUDA_HOST_NODE_PARAMS){events_of_plan, made});
    else if (by_callback)
        cuLaunchHostFunc(first->stream, events_of_plan, made);
    void *launch = events_start_launch(first);
    cuLaunchKernelEx(&config, is_bare(first) ? &symmetric : &usual, (void *[]){&made}, NULL);
    events_stop(launch);
    if (!by_callback && !(first->stream->capturing && number_in("STAND_IN_NCCL", 28) < 27))
        events_of_plan(made);
}

/* One kernel for each communicator's tasks, and another for its bare ones. */
static void *launch_group(void *ended)
{
    task_list *whole = ended;
    task *end = whole->tasks + whole->count;
    for (task *first = whole->tasks; first < end; first++) {
        if (!first->comm)
            continue;
        task like = *first;
        task_list *work_list = keep(sizeof *work_list);
        work_list->tasks[work_list->count++] = like;
        for (task *each = first + 1; each < end; each++) {
            if (each->comm == like.comm && is_bare(each) == is_bare(&like)) {
                work_list->tasks[work_list->count++] = *each;
                each->comm = NULL;
            }
        }
        if (number_in("STAND_IN_CONNECTS", 0))
            peers_connect(like.comm);
        CUcontext context;
        cuDevicePrimaryCtxRetain(&context, (CUdevice)like.stream->device);
        cuCtxSetCurrent(context);
        launch_plan(work_list);
    }
    free(whole);
    return NULL;
}

ncclResult_t ncclGroupStart(void)
{
    depth++;
    return ncclSuccess;
}

ncclResult_t ncclGroupEnd(void)
{
    task_list *ended = --depth == 0 ? open_group : NULL;
    bool event_ends = event_depth > 0 && --event_depth == 0;
    bool nonblocking = ended && ended->tasks[0].comm->nonblocking;
    if (ended)
        open_group = NULL;
    if (event_ends)
        events_change(group_event, 24);
    if (ended && !nonblocking)
        launch_group(ended);
    if (event_ends)
        events_stop(group_event);
    if (nonblocking && pthread_create(&launcher, NULL, launch_group, ended) != 0)
        abort();
    return nonblocking ? ncclInProgress : ncclSuccess;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t *asyncError)
{
    if (launcher)
        pthread_join(launcher, NULL);
    launcher = 0;
    return *asyncError = ncclSuccess;
}

static ncclResult_t issue(const char *function, size_t count, ncclDataType_t datatype, int peer,
                          ncclComm_t comm, cudaStream_t stream)
{
    task added = {comm, function, count, datatype, peer, stream, .number = 0};
    ncclGroupStart();
    if (!open_group)
        open_group = keep(sizeof *open_group);
    if (event_depth == 0)
        group_event = events_start_group(&added, depth);
    event_depth = event_depth ? event_depth + 1 : depth;
    if (open_group->count == MOST_TASKS)
        abort();
    added.group_handle = group_event;
    added.call_handle = events_call(&added);
    open_group->tasks[open_group->count++] = added;
    return ncclGroupEnd();
}

ncclResult_t ncclAllReduce(const void *sendbuff, void *recvbuff, size_t count,
                           ncclDataType_t datatype, ncclRedOp_t op, ncclComm_t comm,
                           cudaStream_t stream)
{
    return issue("AllReduce", count, datatype, 0, comm, stream);
}

ncclResult_t ncclAllGather(const void *sendbuff, void *recvbuff, size_t sendcount,
                           ncclDataType_t datatype, ncclComm_t comm, cudaStream_t stream)
{
    return issue("AllGather", sendcount, datatype, 0, comm, stream);
}

ncclResult_t ncclBroadcast(const void *sendbuff, void *recvbuff, size_t count,
                           ncclDataType_t datatype, int root, ncclComm_t comm, cudaStream_t stream)
{
    return issue("Broadcast", count, datatype, root, comm, stream);
}

ncclResult_t ncclSend(const void *sendbuff, size_t count, ncclDataType_t datatype, int peer,
                      ncclComm_t comm, cudaStream_t stream)
{
    return issue("Send", count, datatype, peer, comm, stream);
}

ncclResult_t ncclRecv(void *recvbuff, size_t count, ncclDataType_t datatype, int peer,
                      ncclComm_t comm, cudaStream_t stream)
{
    return issue("Recv", count, datatype, peer, comm, stream);
}

#if NCCL_VERSION_CODE >= NCCL_VERSION(2, 28, 0)
ncclResult_t ncclAlltoAll(const void *sendbuff, void *recvbuff, size_t count,
                          ncclDataType_t datatype, ncclComm_t comm, cudaStream_t stream)
{
    ncclGroupStart();
    for (int peer = 0; peer < comm->size; peer++) {
        issue("Send", count, datatype, peer, comm, stream);
        issue("Recv", count, datatype, peer, comm, stream);
    }
    return ncclGroupEnd();
}
#endif
