/* An MPI + CUDA + NCCL job in which a fault can be planted on one rank:
 *
 *     mpiexec -n 8 gpuwrap gpu-job --fault slow-kernel --rank 5
 *
 * Each step loads its input, runs stencil_step, communicates, and runs apply_update. At the end
 * each rank says what it launched, for comparison with a profile. */
#include "examples/experiment.h"
#include "examples/kernels.h"

#include <math.h>
#include <mpi.h>
#include <nccl.h>
#include <stdio.h>

enum {
    NONE,
    SLOW_KERNEL,
    MORE_WORK,
    LATE_HOST,
    LATE_COPY,
    LARGE_MESSAGE
};
enum {
    BLOCKS = 8,
    MICROBATCHES = 4,
    INPUT_BYTES = 4096,
    LARGE_BYTES = 32 << 20
};

static const Choice faults[] = {
    [NONE] = {"none", "every rank is on time", NULL},
    [SLOW_KERNEL] = {"slow-kernel", "the same grid takes longer, as on a throttled GPU", NULL},
    [MORE_WORK] = {"more-work", "the grid is larger", NULL},
    [LATE_HOST] = {"late-host", "the host sleeps before it launches", NULL},
    [LATE_COPY] = {"late-copy", "far more input is copied to the GPU", NULL},
    [LARGE_MESSAGE] = {"large-message", "nobody is late, but all messages are of 32 MiB", NULL},
    {0},
};

static struct {
    cudaStream_t stream, side_stream;
    cudaEvent_t side_done;
    ncclComm_t world, pair, column;
    void *host_input, *input, *values;
    double large_copy_ms;
    long kernels, collectives, messages;
} job;

#define CUDA(call) check_cuda(call, #call)
#define NCCL(call) check_nccl(call, #call)

static void check_cuda(cudaError_t result, const char *call)
{
    if (result != cudaSuccess)
        give_up(call, cudaGetErrorString(result));
}

static void check_nccl(ncclResult_t result, const char *call)
{
    if (result != ncclSuccess)
        give_up(call, ncclGetErrorString(result));
}

static void launch(Kernel kernel, int blocks, double block_ms, cudaStream_t stream)
{
    CUDA(launch_kernel(kernel, blocks, block_ms, stream));
    job.kernels++;
}

static void copy_input(size_t bytes, cudaStream_t stream)
{
    CUDA(cudaMemcpyAsync(job.input, job.host_input, bytes, cudaMemcpyHostToDevice, stream));
}

static double time_large_copy(cudaStream_t stream)
{
    CUDA(cudaStreamSynchronize(stream));
    double begin = now_ms();
    copy_input(LARGE_BYTES, stream);
    CUDA(cudaStreamSynchronize(stream));
    return now_ms() - begin;
}

/* Copies for about `ms`, going by the speed of the first large copies. */
static void copy_for(double ms, cudaStream_t stream)
{
    if (job.large_copy_ms == 0)
        job.large_copy_ms = fmin(time_large_copy(stream), time_large_copy(stream));
    for (long i = lround(ms / job.large_copy_ms); i > 0; i--)
        copy_input(LARGE_BYTES, stream);
}

/* Where every rank's fault is planted. */
static void stencil(const Step *step, double work_ms, double delay_ms, cudaStream_t stream)
{
    int blocks = BLOCKS;
    double block_ms = work_ms / BLOCKS;
    if (step->fault == SLOW_KERNEL)
        block_ms += delay_ms / BLOCKS;
    else if (step->fault == MORE_WORK && block_ms > 0)
        blocks += (int)fmin(ceil(delay_ms / block_ms), 1024);
    else if (step->fault == LATE_HOST)
        sleep_ms(delay_ms);
    else if (step->fault == LATE_COPY)
        copy_for(delay_ms, stream);
    copy_input(INPUT_BYTES, stream);
    launch(STENCIL_STEP, blocks, block_ms, stream);
}

static void update(double work_ms)
{
    launch(APPLY_UPDATE, BLOCKS, work_ms / BLOCKS, job.stream);
}

static size_t floats(const Step *step)
{
    return (step->job_fault == LARGE_MESSAGE ? LARGE_BYTES : step->bytes) / sizeof(float);
}

static void allreduce(const Step *step, ncclComm_t comm, cudaStream_t stream)
{
    NCCL(ncclAllReduce(job.values, job.values, floats(step), ncclFloat, ncclSum, comm, stream));
    job.collectives++;
}

static void finish_step(const Step *step)
{
    update(0.1 * step->work_ms);
    CUDA(cudaStreamSynchronize(job.stream));
}

static void allreduce_step(const Step *step)
{
    stencil(step, 0.9 * step->work_ms, step->delay_ms, job.stream);
    allreduce(step, job.world, job.stream);
    finish_step(step);
}

/* A delay spreads from a rank to its pair, and from the pair to both columns: most ranks never
 * wait for the culprit directly. */
static void chain_step(const Step *step)
{
    if (!job.pair) {
        NCCL(ncclCommSplit(job.world, step->rank / 2, step->rank, &job.pair, NULL));
        NCCL(ncclCommSplit(job.world, step->rank % 2, step->rank, &job.column, NULL));
    }
    stencil(step, 0.7 * step->work_ms, step->delay_ms, job.stream);
    allreduce(step, job.pair, job.stream);
    update(0.1 * step->work_ms);
    allreduce(step, job.column, job.stream);
    update(0.1 * step->work_ms);
    allreduce(step, job.world, job.stream);
    finish_step(step);
}

/* Whoever is slow, it is the last stage that reaches the all-reduce last. */
static void pipeline_step(const Step *step)
{
    for (int i = 0; i < MICROBATCHES; i++) {
        if (step->rank > 0) {
            NCCL(ncclRecv(job.values, floats(step), ncclFloat, step->rank - 1, job.world,
                          job.stream));
            job.messages++;
        }
        stencil(step, 0.9 * step->work_ms / MICROBATCHES, step->delay_ms / MICROBATCHES,
                job.stream);
        if (step->rank < step->ranks - 1) {
            NCCL(ncclSend(job.values, floats(step), ncclFloat, step->rank + 1, job.world,
                          job.stream));
            job.messages++;
        }
    }
    allreduce(step, job.world, job.stream);
    finish_step(step);
}

/* The others wait for a late rank in NCCL, but while they compute: a short delay costs nothing. */
static void overlap_step(const Step *step)
{
    update(0.9 * step->work_ms);
    stencil(step, 0.1 * step->work_ms, step->delay_ms, job.side_stream);
    allreduce(step, job.world, job.side_stream);
    CUDA(cudaEventRecord(job.side_done, job.side_stream));
    CUDA(cudaStreamWaitEvent(job.stream, job.side_done, 0));
    finish_step(step);
}

static const Choice patterns[] = {
    {"allreduce", "compute, then an all-reduce", allreduce_step},
    {"chain", "all-reduces within pairs, within two columns, then over all ranks", chain_step},
    {"pipeline", "four microbatches sent from rank to rank, then an all-reduce", pipeline_step},
    {"overlap", "the fault and the all-reduce run beside a long kernel", overlap_step},
    {0},
};

static void start(int rank, int ranks)
{
    int devices;
    CUDA(cudaGetDeviceCount(&devices));
    CUDA(cudaSetDevice(rank % devices));
    CUDA(cudaStreamCreateWithFlags(&job.stream, cudaStreamNonBlocking));
    CUDA(cudaStreamCreateWithFlags(&job.side_stream, cudaStreamNonBlocking));
    CUDA(cudaEventCreateWithFlags(&job.side_done, cudaEventDisableTiming));
    CUDA(cudaMallocHost(&job.host_input, LARGE_BYTES));
    CUDA(cudaMalloc(&job.input, LARGE_BYTES));
    CUDA(cudaMalloc(&job.values, MAX_BYTES));
    CUDA(cudaMemsetAsync(job.values, 0, MAX_BYTES, job.stream));
    CUDA(cudaStreamSynchronize(job.stream));

    ncclUniqueId id;
    if (rank == 0)
        NCCL(ncclGetUniqueId(&id));
    MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, MPI_COMM_WORLD);
    NCCL(ncclCommInitRank(&job.world, ranks, id, rank));
}

static void finish(int rank)
{
    printf("rank %d launched %ld kernels, %ld collectives and %ld sends or receives\n", rank,
           job.kernels, job.collectives, job.messages);
    fflush(stdout);
    if (job.pair) {
        NCCL(ncclCommDestroy(job.pair));
        NCCL(ncclCommDestroy(job.column));
    }
    NCCL(ncclCommDestroy(job.world));
}

int main(int argc, char **argv)
{
    const Example example = {
        .summary = "An MPI + CUDA + NCCL job in which a fault can be planted on one rank.",
        .patterns = patterns,
        .faults = faults,
        .work_ms = 20,
        .delay_ms = 10,
        .start = start,
        .finish = finish,
    };
    return run_example(&example, argc, argv);
}
