/* The stand-in NCCL's interface: communicators, groups, and a kernel for each plan. */
#include "tests/cuda/stand_in/nccl_parts.h"

#include <pthread.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

typedef struct {
    task_list work;
    void *handle;
} group;

static _Thread_local group *open_group;
static _Thread_local int depth;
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

static void launch_plan(task_list *work_list, void *group_handle)
{
    static struct CUfunc_st usual = {"_Z31ncclDevKernel_AllReduce_RING_LLv", peers_end_of},
                            symmetric = {"_Z27ncclSymkDevKernel_AllReducev", peers_end_of};
    const task *first = &work_list->tasks[0];
    CUlaunchConfig config = {.gridDimX = 2, .blockDimX = 96, .hStream = first->stream};
    if (is_bare(first) && number_in("STAND_IN_COPY_ENGINE", 0))
        return;
    plan *made = keep(sizeof *made);
    made->work = work_list;
    if (is_bare(first)) {
        cuLaunchKernelEx(&config, &symmetric, (void *[]){&made}, NULL);
        return;
    }
    first->comm->has_graphs |= first->stream->capturing != NULL;
    bool by_callback = first->comm->has_graphs && number_in("STAND_IN_NETWORK", 0);
    if (by_callback && first->stream->capturing && number_in("STAND_IN_NCCL", 28) < 26)
        cuGraphAddHostNode(&(CUgraphNode){0}, first->stream->capturing, NULL, 0,
                           &(CUDA_HOST_NODE_PARAMS){events_of_plan, made});
    else if (by_callback)
        cuLaunchHostFunc(first->stream, events_of_plan, made);
    void *launch = events_start_launch(first, group_handle);
    cuLaunchKernelEx(&config, &usual, (void *[]){&made}, NULL);
    events_stop(launch);
    if (!by_callback && !(first->stream->capturing && number_in("STAND_IN_NCCL", 28) < 27))
        events_of_plan(made);
}

/* One kernel for each communicator's tasks, and another for its bare ones. */
static void *launch_group(void *ended)
{
    group *whole = ended;
    task *end = whole->work.tasks + whole->work.count;
    for (task *first = whole->work.tasks; first < end; first++) {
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
        launch_plan(work_list, whole->handle);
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
    group *ended = open_group;
    if (--depth > 0 || !ended)
        return ncclSuccess;
    open_group = NULL;
    void *handle = ended->handle;
    events_change(handle, 24);
    bool nonblocking = ended->work.tasks[0].comm->nonblocking;
    if (!nonblocking)
        launch_group(ended);
    events_stop(handle);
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
    task added = {comm, function, count, datatype, peer, stream, NULL, 0};
    ncclGroupStart();
    if (!open_group) {
        open_group = keep(sizeof *open_group);
        open_group->handle = events_start_group(&added);
    }
    if (open_group->work.count == MOST_TASKS)
        abort();
    added.call_handle = events_call(&added, open_group->handle);
    open_group->work.tasks[open_group->work.count++] = added;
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
