/* The workloads of bench/recording that are not PyTorch's.
 *
 *   gpu-load kernels N              replays N thousand empty kernels, and prints its resident
 *                                   kilobytes after each tenth
 *   gpu-load allreduce FILE PIPE    a worker (see workers.py) and one of two ranks, which meet in
 *                                   FILE. Asked for N, it gives the median seconds of N all-reduces
 *                                   of 4 KB: in the call, and until the stream is idle */
#include <nccl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "examples/kernels.h"

enum {
    GRAPH_KERNELS = 1000,
    BRANCHES = 8,
    FLOATS = 1024,
    MOST_ROUNDS = 100000,
};

#define CHECK(call) check((int)(call), #call)

static void check(int failure, const char *call)
{
    if (!failure)
        return;
    fprintf(stderr, "gpu-load: %s gave %d\n", call, failure);
    exit(1);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static FILE *open_file(const char *stem, const char *ending, const char *mode)
{
    char path[4096];
    snprintf(path, sizeof path, "%s%s", stem, ending);
    FILE *file = fopen(path, mode);
    check(!file, path);
    return file;
}

static void print_resident_size(void)
{
    FILE *status = open_file("/proc/self/status", "", "r");
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, "VmRSS:", 6) == 0)
            printf("%ld\n", strtol(line + 6, NULL, 10));
    fclose(status);
}

static cudaGraphExec_t make_graph(cudaStream_t stream)
{
    cudaStream_t branches[BRANCHES];
    cudaEvent_t fork, join;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    for (int i = 0; i < BRANCHES; i++)
        CHECK(cudaStreamCreate(&branches[i]));
    CHECK(cudaEventCreate(&fork));
    CHECK(cudaEventCreate(&join));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK(cudaEventRecord(fork, stream));
    for (int i = 0; i < BRANCHES; i++) {
        CHECK(cudaStreamWaitEvent(branches[i], fork, 0));
        for (int j = 0; j < GRAPH_KERNELS / BRANCHES; j++)
            CHECK(launch_kernel(STENCIL_STEP, 1, 0, branches[i]));
        CHECK(cudaEventRecord(join, branches[i]));
        CHECK(cudaStreamWaitEvent(stream, join, 0));
    }
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&executable, graph, 0));
    return executable;
}

static void replay_kernels(long replays, cudaStream_t stream)
{
    cudaGraphExec_t graph = make_graph(stream);
    for (long done = 1; done <= replays; done++) {
        CHECK(cudaGraphLaunch(graph, stream));
        CHECK(cudaStreamSynchronize(stream));
        if (done * 10 / replays > (done - 1) * 10 / replays)
            print_resident_size();
    }
}

static ncclComm_t meet(const char *path)
{
    const char *rank_text = getenv("RANK");
    int rank = rank_text && strcmp(rank_text, "1") == 0;
    ncclUniqueId id;
    FILE *file = open_file(path, "", "a+");
    if (rank == 0) {
        CHECK(ncclGetUniqueId(&id));
        CHECK(fwrite(&id, sizeof id, 1, file) != 1 || fflush(file));
    }
    for (int tries = 0; pread(fileno(file), &id, sizeof id, 0) != sizeof id; tries++) {
        check(tries == 6000, "waiting for rank 0");
        usleep(10000);
    }
    fclose(file);
    ncclComm_t comm;
    CHECK(ncclCommInitRank(&comm, 2, id, rank));
    return comm;
}

static int compare(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare);
    return values[count / 2];
}

static void serve_allreduces(const char *meeting, const char *pipe, cudaStream_t stream)
{
    static double in_call[MOST_ROUNDS], in_all[MOST_ROUNDS];
    FILE *requests = open_file(pipe, ".in", "r"), *answers = open_file(pipe, ".out", "w");
    void *values;
    CHECK(cudaMalloc(&values, FLOATS * sizeof(float)));
    ncclComm_t comm = meet(meeting);
    for (char line[64]; fgets(line, sizeof line, requests);) {
        size_t count = strtoul(line, NULL, 10);
        CHECK(count == 0 || count > MOST_ROUNDS);
        for (size_t i = 0; i < count; i++) {
            double start = now();
            CHECK(ncclAllReduce(values, values, FLOATS, ncclFloat, ncclSum, comm, stream));
            in_call[i] = now() - start;
            CHECK(cudaStreamSynchronize(stream));
            in_all[i] = now() - start;
        }
        fprintf(answers, "%g %g\n", median(in_call, count), median(in_all, count));
        fflush(answers);
    }
    fclose(requests);
    fclose(answers);
    CHECK(ncclCommDestroy(comm));
}

int main(int argc, char **argv)
{
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    if (argc == 3 && strcmp(argv[1], "kernels") == 0)
        replay_kernels(strtol(argv[2], NULL, 10), stream);
    else if (argc == 4 && strcmp(argv[1], "allreduce") == 0)
        serve_allreduces(argv[2], argv[3], stream);
    else
        check(1, "reading the command line");
    return 0;
}
