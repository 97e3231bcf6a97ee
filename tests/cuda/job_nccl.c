/* cuda-job's steps on NCCL. Counts are of floats, but for `allreduce-bytes`. */
#include <dlfcn.h>
#include <nccl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/cuda/job.h"

static ncclComm_t comms[16];
static int comm_count;
static _Thread_local int chosen;
static char *window;

static void finish(ncclResult_t result)
{
    while (result == ncclInProgress)
        CHECK(ncclCommGetAsyncError(comms[chosen], &result));
    job_check((int)result, "NCCL");
}

static ncclUniqueId share_id(void)
{
    ncclUniqueId id;
    char path[4096];
    snprintf(path, sizeof path, "%s/id-%d", getenv("JOB_FOLDER"), comm_count);
    if (job_rank == 0) {
        FILE *file = fopen(path, "w");
        CHECK(!file || ncclGetUniqueId(&id) || fwrite(&id, sizeof id, 1, file) != 1 ||
              fclose(file));
    }
    for (bool whole = false; !whole; usleep(1000)) {
        FILE *file = fopen(path, "r");
        whole = file && fread(&id, sizeof id, 1, file) == 1;
        if (file)
            fclose(file);
    }
    return id;
}

/* A kernel can finish before NCCL's thread has sent its last data, and an exit then leaves the peer
 * waiting for ever. Some jobs have peers that are meant not to end, so this waits a second at most.
 */
void job_leave_peers(void)
{
    if (comm_count == 0 || job_size == 1)
        return;
    char path[4096];
    snprintf(path, sizeof path, "%s/ended", getenv("JOB_FOLDER"));
    FILE *file = fopen(path, "a");
    CHECK(!file || fputc('.', file) == EOF || fclose(file));
    struct stat ended;
    for (int i = 0; i < 1000 && stat(path, &ended) == 0 && ended.st_size < job_size; i++)
        usleep(1000);
}

/* A new communicator becomes the chosen one. */
static void create(bool alone, bool blocking)
{
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = blocking;
    job_stream();
    ncclUniqueId id;
    if (alone)
        CHECK(ncclGetUniqueId(&id));
    else
        id = share_id();
    chosen = comm_count++;
    finish(ncclCommInitRankConfig(&comms[chosen], alone ? 1 : job_size, id, alone ? 0 : job_rank,
                                  &config));
}

static void connect_devices(arguments given)
{
    job_stream();
    CHECK(ncclCommInitAll(&comms[comm_count], (int)given.numbers[0], NULL));
    comm_count += (int)given.numbers[0];
}

/* Of all ranks: in order for 1, and in reverse for -1. */
static void split(arguments given)
{
    chosen = comm_count++;
    finish(
        ncclCommSplit(comms[0], 0, (int)given.numbers[0] * (job_rank + 1), &comms[chosen], NULL));
}

static void end_group(void)
{
    finish(ncclGroupEnd());
}

static void use_window(arguments given)
{
    (void)given;
#if NCCL_VERSION_CODE >= NCCL_VERSION(2, 27, 0)
    /* Looked up, so that the job also loads with older releases. */
    __typeof__(ncclCommWindowRegister) *add = dlsym(RTLD_DEFAULT, "ncclCommWindowRegister");
    CHECK(ncclMemAlloc((void **)&window, JOB_MEMORY));
    finish(add(comms[chosen], window, JOB_MEMORY, &(ncclWindow_t){0}, NCCL_WIN_COLL_SYMMETRIC));
#endif
}

#define FROM (window ? window : job_memory())
#define TO (FROM + JOB_MEMORY / 2)
#define COUNT (size_t) given.numbers[0]
#define PEER (int)given.numbers[1]
#define ON comms[chosen], job_stream()

JOB_STEP(connect_all, create(false, true))
JOB_STEP(connect_nonblocking, create(false, false))
JOB_STEP(connect_alone, create(true, true))
JOB_STEP(choose, chosen = (int)given.numbers[0])
JOB_STEP(destroy, finish(ncclCommDestroy(comms[chosen])))
JOB_STEP(abort_chosen, finish(ncclCommAbort(comms[chosen])))
JOB_STEP(start_group, CHECK(ncclGroupStart()))
JOB_STEP(allreduce, finish(ncclAllReduce(FROM, TO, COUNT, ncclFloat32, ncclSum, ON)))
JOB_STEP(allreduce_bytes, finish(ncclAllReduce(FROM, TO, COUNT, ncclUint8, ncclSum, ON)))
JOB_STEP(allgather, finish(ncclAllGather(FROM, TO, COUNT, ncclFloat32, ON)))
JOB_STEP(broadcast, finish(ncclBroadcast(FROM, TO, COUNT, ncclFloat32, PEER, ON)))
JOB_STEP(send_to, finish(ncclSend(FROM, COUNT, ncclFloat32, PEER, ON)))
JOB_STEP(receive_from, finish(ncclRecv(TO, COUNT, ncclFloat32, PEER, ON)))

#if NCCL_VERSION_CODE >= NCCL_VERSION(2, 28, 0)
JOB_STEP(alltoall, finish(ncclAlltoAll(FROM, TO, COUNT, ncclFloat32, ON)))
#else /* the messages that it would make */
static void alltoall(arguments given)
{
    CHECK(ncclGroupStart());
    for (given.numbers[1] = 0; given.numbers[1] < job_size; given.numbers[1]++) {
        send_to(given);
        receive_from(given);
    }
    end_group();
}
#endif

const step nccl_steps[] = {
    {"connect", 0, connect_all, NULL},
    {"connect-nonblocking", 0, connect_nonblocking, NULL},
    {"connect-alone", 0, connect_alone, NULL},
    {"connect-devices", 1, connect_devices, NULL}, /* a communicator for each of N GPUs */
    {"split", 1, split, NULL},
    {"comm", 1, choose, NULL},       /* from 0, in the order of their making */
    {"window", 0, use_window, NULL}, /* from here on, buffers lie in a symmetric window */
    {"destroy", 0, destroy, NULL},
    {"abort", 0, abort_chosen, NULL},
    {"group", 0, start_group, end_group},
    {"allreduce", 1, allreduce, NULL},
    {"allreduce-bytes", 1, allreduce_bytes, NULL},
    {"allgather", 1, allgather, NULL},
    {"alltoall", 1, alltoall, NULL},
    {"broadcast", 2, broadcast, NULL}, /* count and root */
    {"send", 2, send_to, NULL},        /* count and peer */
    {"recv", 2, receive_from, NULL},
    {0},
};
